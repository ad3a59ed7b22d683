// What is true of a lock as a whole.
import { element, remark, tag } from "./dom.js";
import { count, duration, number } from "./format.js";
import { shortened, visible } from "./names.js";

function kindOf(lock) {
  const limit = lock.pool_size || lock.limit;
  if (limit && (lock.permits_taken || !lock.holder_count))
    return `${number(lock.permits_taken)} of ${count(limit, "permit")}`;
  return lock.shared && lock.holder_count && `shared by ${number(lock.holder_count)}`;
}

export const lockTags = (lock) => [
  tag(lock.pause && "paused", "warn"),
  tag(kindOf(lock)),
  tag(lock.rate && `rate ${lock.rate}`),
  tag(lock.max_waiters !== null && `at most ${count(lock.max_waiters, "waiter")}`),
  tag(lock.holder_count > 1 && lock.troubled_count && `${number(lock.troubled_count)} in trouble`, "bad"),
  tag(lock.waiter_count > 1 && `${number(lock.waiter_count)} waiting`, "warn"),
];

function forecastOf({ forecast: { ms, also_awaits }, permits_taken }) {
  if (also_awaits === "other_holders") return "passes on only when other holders have released it too";
  if (also_awaits === "pause") return "passes on only once it is resumed";
  const soonest = `${permits_taken ? "a permit " : ""}passes on in ${duration(ms)}`;
  if (also_awaits === "recovery") return `${soonest} at the earliest, since the broker is recovering`;
  return also_awaits ? `${soonest} at the earliest, since the first waiter also needs another lock` : soonest;
}

// When the queue will move, as far as that is known.
export const outlookRemarks = (lock) => [
  lock.forecast && remark("warn forecast", forecastOf(lock)),
  lock.next_turn_ms && remark("quiet", `next turn in ${duration(lock.next_turn_ms)}`),
  lock.missed_holders && remark("warn", "its older holders could not be read this time"),
];

export function describePause({ prefix, reason, label, key, age_ms }) {
  return [
    prefix
      ? ["Names that start with ", element("b", "", shortened(prefix)), " are paused"]
      : "All names are paused",
    reason && [": ", element("b", "", visible(reason))],
    ". By ",
    shortened(label),
    key && ` with the key ${key}`,
    `, ${duration(age_ms)} ago.`,
  ];
}

export const recoveryWarning =
  "The broker is recovering, and may not have heard from every holder and waiter yet.";
