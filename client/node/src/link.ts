import { BatonError } from "./errors.js";
import { errorOf, fieldsOf, rowOf } from "./fields.js";
import { addon, type NativeLink, type Result } from "./native.js";

export type LossListener = (error: BatonError, cause: string) => void;

const openLinks = new Set<Link>();

// Otherwise the locks would stay taken until the session timed out.
process.once("exit", () => {
  for (const link of openLinks) {
    link.closeNow();
  }
});

function loseToClosing(lose: LossListener): void {
  lose(new BatonError("lost", "the hold was lost when its client was closed"), "lost");
}

/** Matches the native client's results with their calls. */
export class Link {
  #native: NativeLink | undefined;
  #lastTag = 0;
  readonly #calls = new Map<number, (result: Result) => void>();
  readonly #holds = new Map<number, LossListener>();
  #closing: Promise<void> | undefined;
  #closed = () => {};

  constructor(options: object) {
    const opened = addon.open(fieldsOf(options), (results) => this.#receive(results));
    if (Array.isArray(opened)) {
      throw errorOf(opened);
    }
    this.#native = opened;
    openLinks.add(this);
  }

  /** `take` runs before any later result is looked at, so that a hold is known before its loss is. */
  call<Value>(
    call: number,
    fields: object,
    take: (result: Result) => Value,
    signal?: AbortSignal,
  ): Promise<Value> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const native = this.#native;
      if (!native || this.#closing) {
        throw new BatonError("closed", "the client is closed");
      }
      const tag = ++this.#lastTag;
      const cancel = () => addon.cancel(native, tag);
      if (addon.submit(native, tag, call, fieldsOf(fields)) !== 0) {
        throw new BatonError("limit_exceeded", "this process has run out of memory or threads");
      }
      signal?.addEventListener("abort", cancel);
      this.#calls.set(tag, (result) => {
        signal?.removeEventListener("abort", cancel);
        if (result[1] === "ok") {
          resolve(take(result));
        } else {
          reject(result[1] === "cancelled" && signal?.aborted ? signal.reason : errorOf(result));
        }
      });
      if (this.#calls.size === 1) {
        addon.setBusy(native, 1);
      }
    });
  }

  #receive(results: Result[] | undefined): void {
    for (const result of results ?? []) {
      const tag = result[0];
      if (tag === 0) {
        const { hold, cause } = rowOf(result).fields;
        this.#holds.get(Number(hold))?.(errorOf(result), cause ?? "lost");
      } else {
        const settle = this.#calls.get(tag);
        this.#calls.delete(tag);
        settle?.(result);
      }
    }
    if (!results) {
      this.#finish();
    } else if (this.#native && this.#calls.size === 0) {
      addon.setBusy(this.#native, 0);
    }
  }

  #finish(): void {
    this.#native = undefined;
    openLinks.delete(this);
    this.#closed();
  }

  listen(hold: number, listener: LossListener): void {
    this.#holds.set(hold, listener);
    if (this.#closing) {
      loseToClosing(listener);
    }
  }

  forget(hold: number): void {
    this.#holds.delete(hold);
  }

  /** In milliseconds. */
  read(what: "remaining" | "grace", hold: number): number {
    return this.#native ? addon[what](this.#native, hold) / 1000 : 0;
  }

  drop(holdOrWatch: number): void {
    if (this.#native) {
      addon.drop(this.#native, holdOrWatch);
    }
  }

  close(): Promise<void> {
    if (!this.#closing) {
      this.#closing = new Promise((resolve) => {
        this.#closed = resolve;
      });
      // The holders must know before anyone else can have their locks.
      this.#holds.forEach(loseToClosing);
      addon.close(this.#native as NativeLink);
    }
    return this.#closing;
  }

  closeNow(): void {
    addon.closeNow(this.#native as NativeLink);
  }
}
