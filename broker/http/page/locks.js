// The table of locks: each name, who holds it, and the queue behind it.
import { byId, count, duration, element, link, number, show } from "./text.js";

export const longWaitMs = 60_000;

const remark = (tone, ...words) => element("div", `remark ${tone}`, ...words);

const tag = (text) => text && element("span", "tag", text);

// What a hold or a wait has asked for, beyond the lock.
const jobFacts = (claim) => [
  claim.priority && `priority ${claim.priority}`,
  claim.newest,
  claim.once && `once for ${claim.once}`,
];

function holderRemarks(holder) {
  const trouble = holder.evicted ? "evicted" : holder.disconnected ? "disconnected"
    : holder.lease_left_ms ? "silent" : "";
  const facts = [
    holder.slots.length && `${holder.slots.length === 1 ? "slot" : "slots"} ${holder.slots.join(", ")}`,
    holder.detached && "detached",
    holder.adopted && "adopted",
    ...jobFacts(holder),
    holder.ttl_left_ms && `ends in ${duration(holder.ttl_left_ms)}`,
    holder.value && `value ${holder.value}`,
    byId("filter").value && `token ${holder.token}`, // It would be noise in a list of everything.
  ].filter(Boolean);
  return [
    trouble && remark("bad", trouble, holder.lease_left_ms && `: passes on in ${duration(holder.lease_left_ms)}`),
    holder.preempted && remark("warn", "preempted: it has been told to stop"),
    holder.waits_for && remark("warn", "is itself waiting for ", link(holder.waits_for)),
    holder.waits_for_nested && remark("warn", "a run inside it is waiting for ", link(holder.waits_for_nested)),
    facts.length && remark("quiet", facts.join(" · ")),
  ];
}

function holderLine(holder) {
  return element("li", holder.matches ? "found" : "",
    element("div", "line", link(holder.label), element("span", "age", duration(holder.age_ms))),
    holderRemarks(holder));
}

function waiterLine(waiter) {
  const facts = [
    waiter.throttle && "throttle",
    waiter.permits > 1 && `needs ${count(waiter.permits, "permit")}`,
    ...jobFacts(waiter),
  ].filter(Boolean);
  return element("li", waiter.matches ? "found" : "",
    element("div", "line",
      element("span", "place", number(waiter.place)),
      link(waiter.label),
      tag(waiter.shared && "shared"),
      element("span", waiter.age_ms >= longWaitMs ? "age warn" : "age", duration(waiter.age_ms))),
    facts.length && remark("quiet", facts.join(" · ")),
    waiter.disconnected && remark("bad", "disconnected"),
    waiter.waits_for && remark("warn", "also needs ", link(waiter.waits_for)),
    waiter.cycle.length && remark("bad", "cycle of nested runs: ",
      waiter.cycle.flatMap((name) => [link(name), " → "]), "this run"));
}

function claimsCell(claims, total, line, footnote) {
  const more = total - claims.length;
  return element("td", "", element("ul", "", claims.map(line),
    more > 0 && element("li", "quiet", `and ${number(more)} more`),
    footnote && element("li", "quiet", footnote)));
}

function kindOf(lock) {
  const limit = lock.pool_size || (lock.holders[0] ?? lock.waiters[0])?.limit;
  if (limit && (lock.permits_taken || !lock.holder_count))
    return `${number(lock.permits_taken)} of ${count(limit, "permit")}`;
  return lock.holders[0]?.shared ? `shared by ${number(lock.holder_count)}` : "";
}

function lockRow(lock) {
  const turn = lock.next_turn_ms && `next turn in ${duration(lock.next_turn_ms)}`;
  const sleepers = lock.sleeper_count && `${number(lock.sleeper_count)} asleep on a condition`;
  return element("tr", "",
    element("td", "", link(lock.name, "name"),
      tag(kindOf(lock)),
      tag(lock.rate && `rate ${lock.rate}`),
      tag(lock.max_waiters !== null && `at most ${count(lock.max_waiters, "waiter")}`),
      lock.waiter_count > 1 && element("span", "tag warn", `${number(lock.waiter_count)} waiting`)),
    claimsCell(lock.holders, lock.holder_count, holderLine, !lock.holder_count && "nobody"),
    claimsCell(lock.waiters, lock.waiter_count, waiterLine, [turn, sleepers].filter(Boolean).join(" · ")));
}

export function showNoLocks(why) {
  const cell = element("td", "empty", why);
  cell.colSpan = 3;
  show(byId("locks"), [element("tr", "", cell)]);
  byId("lock-count").textContent = "";
}

export function showLocks({ locks, matched }) {
  show(byId("locks"), locks.map(lockRow));
  const part = matched > locks.length ? `${locks.length} of ` : "";
  byId("lock-count").textContent = matched > 1 ? `${part}${number(matched)}, longest wait first` : "";
}
