/// <reference lib="esnext.disposable" preserve="true" />
export { Client, type Locks, type Work } from "./client.js";
export { BatonError, type ErrorCode } from "./errors.js";
export type { Holder, LockInfo, Waiter } from "./info.js";
export type { DetachedHold, Lock } from "./lock.js";
export type * from "./options.js";
