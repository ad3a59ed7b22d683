import { type BatonError, hasCode } from "./errors.js";
import { type Row, rowOf } from "./fields.js";
import type { Link } from "./link.js";
import { Call, type Result } from "./native.js";
import type { Duration, WaitOptions } from "./options.js";

/** A hold that belongs to no process. Whoever knows its handle can renew, release or adopt it. */
export interface DetachedHold {
  handle: string;
  token: number;
  slots: string[];
}

/** @internal */
export function detachedOf(result: Result): DetachedHold {
  const { fields, slots } = rowOf(result);
  return { handle: fields.handle ?? "", token: Number(fields.token), slots };
}

/** @internal */
export function nothing(): void {}

/** One hold on one name. `await using` releases it. */
export class Lock implements AsyncDisposable {
  readonly name: string;
  readonly #link: Link;
  readonly #hold: number;
  #token: number;
  #slots: string[];
  #isOver = false;
  #loss: { error: BatonError; cause: string } | undefined;
  #controller: AbortController | undefined;

  /** @internal */
  constructor(link: Link, { fields, slots }: Row) {
    this.name = fields.name ?? "";
    this.#link = link;
    this.#hold = Number(fields.hold);
    this.#token = Number(fields.token);
    this.#slots = slots;
    link.listen(this.#hold, (error, cause) => {
      this.#loss ??= { error, cause };
      this.#controller?.abort(error);
    });
  }

  /** Greater than that of every earlier conflicting hold. Give it to the resource that you write to. */
  get token(): number {
    return this.#token;
  }

  /** Which of its pool's numbers or items a hold of permits has. */
  get slots(): readonly string[] {
    return this.#slots;
  }

  /** It goes by the clock, so it is right even while the event loop is blocked. It is false during `wait`. */
  get held(): boolean {
    return this.remaining > 0;
  }

  /** Milliseconds for which nobody else can get the lock, even if no broker answers again. */
  get remaining(): number {
    return this.#link.read("remaining", this.#hold);
  }

  /** Aborted when the hold is lost, and not when it is released. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#loss) {
      this.#controller.abort(this.#loss.error);
    }
    return this.#controller.signal;
  }

  /** Whether it was lost to a newer claim, which is waiting for its release. */
  get preempted(): boolean {
    return this.#loss?.cause === "preempted";
  }

  /** Whether an operator ended it. It then keeps others out for `grace` more milliseconds. */
  get revoked(): boolean {
    return this.#loss?.cause === "revoked";
  }

  get grace(): number {
    return this.#link.read("grace", this.#hold);
  }

  /** Makes the hold end `ttl` from now, or without one, its last TTL from now. */
  renew(ttl?: Duration): Promise<void> {
    return this.#link.call(Call.renew, { hold: this.#hold, ttl }, nothing);
  }

  /** Rejects as `lost` if the hold had been lost, since its work may have overlapped another's. Safe to repeat. */
  async release(): Promise<void> {
    if (this.#isOver) {
      return;
    }
    this.#end();
    try {
      await this.#link.call(Call.release, { hold: this.#hold }, nothing);
    } catch (error) {
      if (hasCode(error, "closed")) {
        throw this.#loss?.error ?? error;
      }
      // It was held to the end. With no broker to tell, it passes on when the lease ends.
      if (!hasCode(error, "unavailable")) {
        throw error;
      }
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }

  /** Lets readers in, and keeps the token. */
  downgrade(): Promise<void> {
    return this.#link.call(Call.downgrade, { hold: this.#hold }, nothing);
  }

  /** Makes a shared hold exclusive, with a new token, if it is the only one. It never waits. */
  tryUpgrade(): Promise<boolean> {
    return this.#link.call(Call.tryUpgrade, { hold: this.#hold }, (result) => this.#update(result));
  }

  /**
   * Releases, sleeps until notified, and acquires again with a new token. It gives false after the timeout or
   * an abort, but only once it has the lock again. It may wake without a notify, so test in a loop.
   */
  wait(condition: string, options: WaitOptions = {}): Promise<boolean> {
    if (options.signal?.aborted && this.held) {
      return Promise.resolve(false);
    }
    const fields = { ...options, hold: this.#hold, condition };
    return this.#link.call(Call.wait, fields, (result) => this.#update(result), options.signal);
  }

  notifyOne(condition: string): Promise<void> {
    return this.#link.call(Call.notify, { hold: this.#hold, condition }, nothing);
  }

  notifyAll(condition: string): Promise<void> {
    return this.#link.call(Call.notify, { hold: this.#hold, condition, all: true }, nothing);
  }

  /** Hands the hold to a new handle without freeing the lock. This object then holds nothing. */
  detach(ttl: Duration): Promise<DetachedHold> {
    return this.#link.call(Call.detach, { hold: this.#hold, ttl }, (result) => {
      this.#end();
      return detachedOf(result);
    });
  }

  /** @internal */
  markDone(): Promise<void> {
    return this.#link.call(Call.markDone, { hold: this.#hold }, nothing);
  }

  #update(result: Result): boolean {
    const { fields, slots } = rowOf(result);
    this.#token = Number(fields.token);
    this.#slots = slots;
    return fields.yes === "true";
  }

  #end(): void {
    this.#isOver = true;
    this.#link.forget(this.#hold);
  }
}
