import { type Row, rowsOf } from "./fields.js";
import type { Result } from "./native.js";

/** Labels and values are other clients' text: escape them before you show them. */
export interface Waiter {
  label: string;
  shared: boolean;
  /** Milliseconds since it began to wait, or to hold. */
  age: number;
}

export interface Holder extends Waiter {
  token: number;
  value: string;
  slots: string[];
}

export interface LockInfo {
  holders: Holder[];
  /** In queue order. */
  waiters: Waiter[];
}

function waiterOf({ fields }: Row): Waiter {
  return {
    label: fields.holder ?? fields.waiter ?? "",
    shared: fields.shared === "true",
    age: Number(fields.age_ms),
  };
}

function holderOf(row: Row): Holder {
  return {
    ...waiterOf(row),
    token: Number(row.fields.token),
    value: row.fields.value ?? "",
    slots: row.slots,
  };
}

/** @internal */
export function infoOf(result: Result): LockInfo {
  const rows = rowsOf(result, "holder", "waiter");
  return {
    holders: rows.filter((row) => "holder" in row.fields).map(holderOf),
    waiters: rows.filter((row) => "waiter" in row.fields).map(waiterOf),
  };
}
