// Between objects and the C API's named fields.
import { BatonError } from "./errors.js";
import type { Fields, Result } from "./native.js";

const durations = new Set([
  "timeout",
  "ttl",
  "minHold",
  "poll",
  "oncePer",
  "remember",
  "sessionTimeout",
  "connectTimeout",
]);

function textOf(name: string, value: unknown): string {
  if (typeof value === "string") {
    return value;
  }
  if (typeof value === "number" && durations.has(name)) {
    return `${value.toFixed(3)}ms`;
  }
  if (typeof value === "number" || typeof value === "boolean") {
    return String(value);
  }
  throw new BatonError(
    "invalid_argument",
    `${name} must be a string, a number or a boolean, not ${value === null ? "null" : typeof value}`,
  );
}

/** The library knows every option, and refuses the rest. An array gives a field for each item. */
export function fieldsOf(options: object): Fields {
  const fields: Fields = [];
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || name === "signal" || (name === "timeout" && value === Infinity)) {
      continue;
    }
    const field = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    for (const item of Array.isArray(value) ? value : [value]) {
      fields.push(field, textOf(name, item));
    }
  }
  return fields;
}

export interface Row {
  slots: string[];
  fields: Record<string, string>;
}

/** A result is one row, unless it has fields that each begin another. */
export function rowsOf(result: Result, ...openers: string[]): Row[] {
  const rows: Row[] = openers.length === 0 ? [{ slots: [], fields: {} }] : [];
  for (let index = 2; index < result.length; index += 2) {
    const name = result[index] as string;
    const value = result[index + 1] as string;
    if (openers.includes(name)) {
      rows.push({ slots: [], fields: {} });
    }
    const row = rows.at(-1);
    if (name === "slot") {
      row?.slots.push(value);
    } else if (row) {
      row.fields[name] = value;
    }
  }
  return rows;
}

export function rowOf(result: Result): Row {
  return rowsOf(result)[0] as Row;
}

export function saysYes(result: Result): boolean {
  return rowOf(result).fields.yes === "true";
}

export function errorOf(result: Result): BatonError {
  const code = result[1];
  return new BatonError(code === "ok" ? "protocol" : code, rowOf(result).fields.message ?? code);
}
