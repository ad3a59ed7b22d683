// One hold, wait or sleeper, as an item of a list. `extra` goes under it.
import { element, facts, keyed, remark, tag } from "./dom.js";
import { count, duration, number } from "./format.js";
import { labelLink, lockLink, shortened } from "./names.js";

export const longWaitMs = 60_000;

const troublesOf = (hold) =>
  ["revoked", "evicted", "disconnected", "silent"].filter((trouble) => hold[trouble]);

export const isTroubled = (hold) => troublesOf(hold).length > 0 || hold.preempted;

// What a hold or a wait has asked for, beyond the lock.
const jobFacts = (claim) => [
  claim.priority && `priority ${claim.priority}`,
  claim.newest,
  claim.once && ["once for ", shortened(claim.once)],
];

function endOf({ ends_ms, ends_with_minimum }) {
  return ends_ms && `${ends_with_minimum ? "its minimum hold" : "its hold"} ends in ${duration(ends_ms)}`;
}

function troubleOf(hold) {
  if (hold.over && !hold.ends_with_minimum)
    return remark("warn", "over: it goes once the group has recorded that");
  const troubles = troublesOf(hold).join(" and ");
  return (
    troubles &&
    remark("bad", `${troubles}: ${endOf(hold)}`, hold.revoked && !hold.detached && " at the latest")
  );
}

function item(key, claim, line, ...rest) {
  return keyed(key, element("li", claim.matches ? "found" : "", element("div", "line", line), rest));
}

export function holderItem(hold, { write, showsToken, extra }) {
  const line = [labelLink(hold.label, write), element("span", "age", duration(hold.age_ms))];
  return item(
    hold.token,
    hold,
    line,
    troubleOf(hold),
    hold.preempted && remark("warn", "preempted: it has been told to stop"),
    hold.waits_for && remark("warn", "is itself waiting for ", lockLink(hold.waits_for)),
    hold.waits_for_nested &&
      remark("warn", "a run inside it is waiting for ", lockLink(hold.waits_for_nested)),
    facts(
      hold.slots.length && [hold.slots.length === 1 ? "slot " : "slots ", shortened(hold.slots.join(", "))],
      hold.has_handle && "detached",
      hold.detached && !hold.has_handle && !hold.over && "its holder has gone",
      hold.adopted && "adopted",
      ...jobFacts(hold),
      !hold.over && !troublesOf(hold).length && endOf(hold),
      hold.value && ["value ", shortened(hold.value)],
      showsToken && `token ${hold.token}`,
    ),
    extra?.(hold),
  );
}

export function waiterItem(wait, { write, extra }) {
  const line = [
    element("span", "place", number(wait.place)),
    labelLink(wait.label, write),
    tag(wait.shared && "shared"),
    element("span", wait.age_ms >= longWaitMs ? "age warn" : "age", duration(wait.age_ms)),
  ];
  return item(
    wait.label,
    wait,
    line,
    facts(
      wait.throttle && "throttle",
      wait.permits > 1 && `needs ${count(wait.permits, "permit")}`,
      ...jobFacts(wait),
    ),
    wait.disconnected && remark("bad", "disconnected"),
    wait.waits_for && remark("warn", "also needs ", lockLink(wait.waits_for)),
    wait.cycle.length &&
      remark(
        "bad",
        "cycle of nested runs: ",
        wait.cycle.map((name) => [lockLink(name), " → "]),
        "this run",
      ),
    extra?.(wait),
  );
}

export function sleeperItem(sleeper, { write, extra }) {
  const line = [labelLink(sleeper.label, write), element("span", "age", duration(sleeper.age_ms))];
  return item(
    `asleep ${sleeper.label}`,
    sleeper,
    line,
    remark("quiet", "asleep on the condition ", element("b", "", shortened(sleeper.condition))),
    sleeper.disconnected && remark("bad", "disconnected"),
    extra?.(sleeper),
  );
}
