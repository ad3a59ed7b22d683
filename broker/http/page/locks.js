// The table of locks: each name, who holds it, and the queue behind it.
import { byId, count, duration, element, link, number, show } from "./text.js";

export const longWaitMs = 60_000;

const remark = (tone, ...words) => element("div", `remark ${tone}`, ...words);

function holderRemarks(holder) {
  const trouble = holder.evicted ? "evicted" : holder.disconnected ? "disconnected"
    : holder.lease_left_ms ? "silent" : "";
  const facts = [
    holder.detached && "detached",
    holder.ttl_left_ms && `ends in ${duration(holder.ttl_left_ms)}`,
    holder.value && `value ${holder.value}`,
    byId("filter").value && `token ${holder.token}`, // It would be noise in a list of everything.
  ].filter(Boolean);
  return [
    trouble && remark("bad", trouble, holder.lease_left_ms && `: passes on in ${duration(holder.lease_left_ms)}`),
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
  return element("li", waiter.matches ? "found" : "",
    element("div", "line",
      element("span", "place", number(waiter.place)),
      link(waiter.label),
      waiter.shared && element("span", "tag", "shared"),
      element("span", waiter.age_ms >= longWaitMs ? "age warn" : "age", duration(waiter.age_ms))),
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
  const claim = lock.holders[0] ?? lock.waiters[0];
  if (claim?.limit) return `${number(lock.holder_count)} of ${count(claim.limit, "permit")}`;
  return lock.holders[0]?.shared ? `shared by ${number(lock.holder_count)}` : "";
}

function lockRow(lock) {
  const kind = kindOf(lock);
  const sleepers = lock.sleeper_count && `${number(lock.sleeper_count)} asleep on a condition`;
  return element("tr", "",
    element("td", "", link(lock.name, "name"),
      kind && element("span", "tag", kind),
      lock.waiter_count > 1 && element("span", "tag warn", `${number(lock.waiter_count)} waiting`)),
    claimsCell(lock.holders, lock.holder_count, holderLine, !lock.holder_count && "nobody"),
    claimsCell(lock.waiters, lock.waiter_count, waiterLine, sleepers));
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
