import { BatonError, hasCode } from "./errors.js";
import { rowOf, rowsOf, saysYes } from "./fields.js";
import { type Holder, infoOf, type LockInfo } from "./info.js";
import { Link } from "./link.js";
import { type DetachedHold, detachedOf, Lock, nothing } from "./lock.js";
import { Call } from "./native.js";
import type {
  AcquireOptions,
  ClientOptions,
  Definition,
  Duration,
  OnceOptions,
  ThrottleOptions,
} from "./options.js";

export type Work<Value> = (lock: Lock) => Value | PromiseLike<Value>;

/** The locks of several names, in the order given. `await using` releases them all. */
export type Locks = Lock[] & AsyncDisposable;

function listOf(items: string | readonly string[] | undefined): string | undefined {
  return typeof items === "object" ? items.join(",") : items;
}

async function releaseAll(locks: Lock[]): Promise<void> {
  await Promise.all(locks.map((lock) => lock.release()));
}

// If the work fails, its error matters more than the release's.
async function under<Value>(lock: Lock, work: Work<Value>): Promise<Value> {
  let value: Value;
  try {
    value = await work(lock);
  } catch (error) {
    await lock.release().catch(nothing);
    throw error;
  }
  await lock.release();
  return value;
}

/**
 * One session with one group of brokers. It connects on first use, and reconnects by itself. Its heartbeats
 * come from a native thread. It keeps the process alive only while a call is under way.
 */
export class Client implements AsyncDisposable {
  readonly #link: Link;

  constructor(options: ClientOptions = {}) {
    this.#link = new Link({
      ...options,
      brokers: listOf(options.brokers),
      brokerKeys: listOf(options.brokerKeys),
    });
  }

  /** Opens the session now, so that a wrong address or key shows at once. */
  connect(): Promise<void> {
    return this.#link.call(Call.connect, {}, nothing);
  }

  /** Ends the session. Calls under way reject as `closed`, and holds are lost. Safe to repeat. */
  close(): Promise<void> {
    return this.#link.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Waits for its turn. Nothing re-enters unless it names an `owner`. */
  acquire(name: string, options: AcquireOptions = {}): Promise<Lock> {
    if (typeof name !== "string") {
      return Promise.reject(
        new BatonError("invalid_argument", "a name must be a string. For several, use acquireAll"),
      );
    }
    return this.#link.call(
      Call.acquire,
      { ...options, name },
      (result) => new Lock(this.#link, rowOf(result)),
      options.signal,
    );
  }

  /** Gives null if the lock is busy. */
  async tryAcquire(name: string, options: AcquireOptions = {}): Promise<Lock | null> {
    try {
      return await this.acquire(name, { ...options, timeout: 0 });
    } catch (error) {
      if (hasCode(error, "busy")) {
        return null;
      }
      throw error;
    }
  }

  /** Takes all the names or none, so two of these cannot deadlock. */
  async acquireAll(names: readonly string[], options: AcquireOptions = {}): Promise<Locks> {
    const locks = await this.#link.call(
      Call.acquire,
      { ...options, name: names },
      (result) => rowsOf(result, "hold").map((row) => new Lock(this.#link, row)),
      options.signal,
    );
    return Object.assign(locks, { [Symbol.asyncDispose]: () => releaseAll(locks) });
  }

  /** Runs `work` under the lock, and gives its value. It rejects as `lost` if the hold did not last. */
  withLock<Value>(name: string, work: Work<Value>): Promise<Value>;
  withLock<Value>(name: string, options: AcquireOptions, work: Work<Value>): Promise<Value>;
  async withLock<Value>(
    name: string,
    ...rest: [Work<Value>] | [AcquireOptions, Work<Value>]
  ): Promise<Value> {
    const [options, work] = rest.length === 1 ? [{}, rest[0]] : rest;
    return under(await this.acquire(name, options), work);
  }

  /** Runs `work` under the lock, unless it has succeeded for this key or period. Gives whether it ran. */
  async once(name: string, { key, ...options }: OnceOptions, work: Work<unknown>): Promise<boolean> {
    if (key === undefined && options.oncePer === undefined) {
      throw new BatonError("invalid_argument", "running once needs a key or a period: give key or oncePer");
    }
    const terms = { ...options, once: key };
    let lock: Lock;
    try {
      lock = await this.acquire(name, terms);
    } catch (error) {
      if (hasCode(error, "already_done")) {
        return false;
      }
      throw error;
    }
    return under(lock, async () => {
      await work(lock);
      await lock.markDone();
      return true;
    });
  }

  /** Waits for a turn under the name's rate, or `rate`, and holds nothing. */
  throttle(name: string, options: ThrottleOptions = {}): Promise<void> {
    return this.#link.call(Call.throttle, { ...options, name }, nothing, options.signal);
  }

  /** Takes a hold that outlives this process, until its TTL or a release by its handle. */
  acquireDetached(name: string, options: AcquireOptions & { ttl: Duration }): Promise<DetachedHold> {
    return this.#link.call(Call.acquireDetached, { ...options, name }, detachedOf, options.signal);
  }

  renewDetached(handle: string, ttl?: Duration): Promise<void> {
    return this.#link.call(Call.renewDetached, { handle, ttl }, nothing);
  }

  releaseDetached(handle: string): Promise<void> {
    return this.#link.call(Call.releaseDetached, { handle }, nothing);
  }

  /** Moves a detached hold into this session, with its token and slots. */
  adopt(handle: string): Promise<Lock> {
    return this.#link.call(Call.adopt, { handle }, (result) => new Lock(this.#link, rowOf(result)));
  }

  /** Replaces the name's definition, even while it is in use. */
  define(name: string, definition: Definition): Promise<void> {
    return this.#link.call(Call.define, { ...definition, name }, nothing);
  }

  /** Gives whether it was defined. */
  undefine(name: string): Promise<boolean> {
    return this.#link.call(Call.undefine, { name }, saysYes);
  }

  /** Asks the broker whether `token` holds `name` now. */
  check(name: string, token: number): Promise<boolean> {
    return this.#link.call(Call.check, { name, token }, saysYes);
  }

  inspect(name: string): Promise<LockInfo> {
    return this.#link.call(Call.inspect, { name }, infoOf);
  }

  /** Yields the name's holders now, and after each change. None means that it is free. */
  async *watch(name: string, { signal }: { signal?: AbortSignal } = {}): AsyncGenerator<Holder[], never> {
    const watch = await this.#link.call(
      Call.watch,
      { name },
      (result) => Number(rowOf(result).fields.watch),
      signal,
    );
    try {
      for (;;) {
        const change = await this.#link.call(Call.next, { watch }, (result) => result, signal);
        signal?.throwIfAborted();
        yield infoOf(change).holders;
      }
    } finally {
      this.#link.drop(watch);
    }
  }
}
