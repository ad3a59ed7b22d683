import { createRequire } from "node:module";
import type { ErrorCode } from "./errors.js";

/** Each field's name and value in turn. */
export type Fields = string[];
export type Result = [tag: number, code: ErrorCode | "ok", ...fields: Fields];

export type NativeLink = { readonly kind: "link" };
export type NativeBroker = { readonly kind: "broker" };

interface Addon {
  open(options: Fields, receive: (results?: Result[]) => void): NativeLink | Result;
  submit(link: NativeLink, tag: number, call: number, fields: Fields): number;
  cancel(link: NativeLink, tag: number): void;
  remaining(link: NativeLink, hold: number): number;
  grace(link: NativeLink, hold: number): number;
  drop(link: NativeLink, holdOrWatch: number): void;
  setBusy(link: NativeLink, calls: number): void;
  close(link: NativeLink): void;
  closeNow(link: NativeLink): void;
  startBroker(options: Fields): { broker: NativeBroker; address: string; pid: number } | Result;
  stopBroker(broker: NativeBroker): void;
}

export const addon: Addon = createRequire(import.meta.url)("./baton.node");

/** The numbers of `enum baton_call`. */
export const Call = {
  connect: 1,
  acquire: 2,
  renew: 3,
  release: 4,
  downgrade: 5,
  tryUpgrade: 6,
  wait: 7,
  notify: 8,
  markDone: 9,
  acquireDetached: 10,
  renewDetached: 11,
  releaseDetached: 12,
  adopt: 13,
  detach: 14,
  throttle: 15,
  define: 16,
  undefine: 17,
  check: 18,
  inspect: 19,
  watch: 20,
  next: 21,
} as const;
