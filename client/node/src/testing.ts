/// <reference lib="esnext.disposable" preserve="true" />
import { errorOf, fieldsOf } from "./fields.js";
import { addon, type NativeBroker } from "./native.js";

export interface TestBrokerOptions {
  /** A path, or a name to look for in PATH. The default is batond. */
  program?: string;
  /** Further flags, such as ["--max-ttl", "1m"]. */
  arguments?: readonly string[];
}

/** A real broker for one test, on a free loopback port. It dies with this process, however that ends. */
export class TestBroker implements Disposable {
  readonly address: string;
  /** For staging an outage with SIGSTOP or SIGKILL. */
  readonly pid: number;
  #native: NativeBroker | undefined;

  /** Returns once the broker takes connections. */
  constructor(options: TestBrokerOptions = {}) {
    const started = addon.startBroker(fieldsOf({ program: options.program, argument: options.arguments }));
    if (Array.isArray(started)) {
      throw errorOf(started);
    }
    this.#native = started.broker;
    this.address = started.address;
    this.pid = started.pid;
  }

  /** Kills it, and removes its data folder. Safe to repeat. */
  stop(): void {
    if (this.#native) {
      addon.stopBroker(this.#native);
    }
    this.#native = undefined;
  }

  [Symbol.dispose](): void {
    this.stop();
  }
}
