/** Milliseconds, or text such as "250ms", "5s" or "1h30m". */
export type Duration = number | string;

/** What is left out comes from the BATON_* variables, or else has its default. */
export interface ClientOptions {
  /** The members of one group. */
  brokers?: string | readonly string[];
  /** In place of `brokers`: an odd number of independent brokers or groups. */
  majority?: readonly string[];
  /** How long the broker keeps this client's holds after its last heartbeat. */
  sessionTimeout?: Duration;
  /** How long a call may go without a broker's answer. */
  connectTimeout?: Duration;
  /** Shown to operators. */
  label?: string;
  /** Frees the holds as soon as the connection closes. This can give a lock two holders. */
  releaseOnDisconnect?: boolean;
  /** This client's .key file, and the brokers' .pub files. */
  key?: string;
  brokerKeys?: string | readonly string[];
}

export interface WaitOptions {
  /** The longest wait. By default it waits for ever, and with 0 it tries once. */
  timeout?: Duration;
  /** Ends the wait. It has no effect once the lock is granted. */
  signal?: AbortSignal;
}

export interface ThrottleOptions extends WaitOptions {
  /** At most so many grants of the name in any such span, as in "100/1m". */
  rate?: string;
  /** From -100 to 100. A higher one goes ahead in the queue. */
  priority?: number;
}

export interface AcquireOptions extends ThrottleOptions {
  /** Holds it together with other readers. */
  shared?: boolean;
  /** Makes the name a semaphore with this many permits. */
  limit?: number;
  /** Takes this many permits, of the name's definition or of `limit`. */
  permits?: number;
  /** The hold ends this long after its grant or renewal, even if its holder is alive. */
  ttl?: Duration;
  /** The lock stays taken this long after the grant, even if it is released. */
  minHold?: Duration;
  /** Tries at this interval, give or take the fraction `jitter`, and never joins the queue. */
  poll?: Duration;
  jitter?: number;
  /** Shown to watchers while it is held. */
  value?: string;
  /** Acquires of this client that have the same owner re-enter each other's holds. */
  owner?: string;
  /** Ends the earlier waits that have this or `preempt`. */
  supersede?: boolean;
  /** The same, and such a holder loses its hold. */
  preempt?: boolean;
}

/** It needs a key, a period, or both. */
export interface OnceOptions extends AcquireOptions {
  key?: string;
  /** Periods count from 1970 UTC. */
  oncePer?: Duration;
  /** For how long a success is kept. The default is 7 days. */
  remember?: Duration;
}

export interface Definition {
  limit?: number;
  items?: readonly string[];
  rate?: string;
  maxWaiters?: number;
}
