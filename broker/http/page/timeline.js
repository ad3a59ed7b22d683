// A lock's history, newest first. Rows that are close in time share an axis.
import { fragment, readAddress } from "./address.js";
import { listHistory } from "./commands.js";
import { element, facts, folded, joined, keyed, link, remark, show, svg } from "./dom.js";
import { clock, count, duration } from "./format.js";
import { endOf, obstaclesTo, pauseBefore, startOf } from "./history.js";
import { dashboardOf, groupOf } from "./members.js";
import { labelLink, shortened, shortener } from "./names.js";

const holdersNamed = 3;
const mostRows = 200; // A page runs over when many holds began at one moment.
const notedWaitUs = 10_000;
const longestLullUs = 60_000_000;

// A present hold's start is worked out from its age, so it differs a little each time.
const clockSlackUs = 100_000;

const endings = {
  released: "released",
  expired: "its session expired",
  ttl: "its TTL ran out",
  evicted: "evicted",
  revoked: "revoked",
  preempted: "preempted",
};

const span = (us) => duration(us / 1000);
const moment = (us) => clock(us / 1000);
const upTo = (until, filter) => fragment({ subject: readAddress().subject, filter, until });

function delayBy(event, entries) {
  if (event.kind === "gap") return "the history has a gap in that time";
  if (event.action === "failover") return `a failover at ${moment(event.began_us)}`;
  if (event.action !== "resume") return null;
  const reason = pauseBefore(event, entries)?.detail;
  return [`paused until ${moment(event.began_us)}`, reason && [": ", element("b", "", shortened(reason))]];
}

function whyItWaited(row, history, write) {
  const granted = row.began_us + (row.kind === "holding" ? clockSlackUs : 0);
  // A filter hides the other holders.
  if (history.filter) return remark("", link(upTo(granted), "way", "Who was in its way?"));
  const { holders, events } = obstaclesTo(row, history.entries);
  const named = holders
    .slice(0, holdersNamed)
    .map(([label, us]) => [labelLink(label, write), ` for ${span(us)}`]);
  const more = holders.length - named.length;
  const reasons = [
    named.length && ["behind ", joined(named, ", "), more && ` and ${count(more, "other")}`],
    ...events
      .map((event) => delayBy(event, history.entries))
      .filter(Boolean)
      .slice(0, holdersNamed),
    startOf(row) < history.horizon && "only the end of that wait was read",
  ];
  const none =
    "no hold of this lock is recorded in that time: it may have waited for a rate, or for another lock";
  return reasons.some(Boolean) ? remark("warn why", joined(reasons, " · ")) : remark("quiet why", none);
}

function factsOf(row) {
  const outcomes = {
    hold: `held ${span(row.lasted_us)}`,
    holding: `has held it for ${span(row.lasted_us)}`,
    grant: "its holder and its end are not recorded here",
  };
  const ending = element("span", row.ended === "released" ? "" : "bad", endings[row.ended] ?? "ended");
  return facts(
    row.waited_us >= notedWaitUs && element("b", "warn", `waited ${span(row.waited_us)}`),
    outcomes[row.kind],
    row.kind === "hold" && ending,
    row.shared && "shared",
    row.slots.length && ["slot ", shortened(row.slots.join(", "))],
    `token ${row.token}`,
  );
}

function describe(row, history, write) {
  const line = (...words) => element("div", "line", element("time", "", moment(row.began_us)), words);
  if (row.kind === "gap")
    return [line(element("b", "warn", "gap")), remark("quiet", `until ${moment(endOf(row))}: ${row.detail}`)];
  if (row.kind === "action") {
    const actor = row.label && ["by ", shortened(row.label), row.key && ` with the key ${row.key}`];
    return [line(element("b", "", row.action)), facts(row.detail, actor)];
  }
  return [
    line(row.kind === "grant" ? "a grant" : labelLink(row.label, write)),
    factsOf(row),
    row.waited_us >= notedWaitUs && whyItWaited(row, history, write),
  ];
}

function barsOf(row, { from, to }) {
  const percent = (us) => (100 * us) / Math.max(to - from, 1);
  const bar = (tone, start, end) =>
    svg("rect", {
      class: tone,
      x: `${Math.min(percent(start - from), 99.5).toFixed(1)}%`,
      width: `${Math.max(percent(end - start), 0.5).toFixed(1)}%`,
      height: "100%",
    });
  const tone = row.kind === "action" ? "" : row.kind === "hold" && row.ended !== "released" ? "bad" : "blue";
  return svg(
    "svg",
    { "aria-hidden": true },
    row.waited_us > 0 && bar("amber", startOf(row), row.began_us),
    bar(tone, row.began_us, endOf(row)),
  );
}

// A gap can span weeks, so it has no bar and no say in the axis.
function spellsOf(rows) {
  const spells = [];
  for (const row of rows) {
    const [from, to] = row.kind === "gap" ? [row.began_us, row.began_us] : [startOf(row), endOf(row)];
    const last = spells.at(-1);
    if (!last || last.from - to > longestLullUs) spells.push({ from, to, rows: [row] });
    else Object.assign(last, { from: Math.min(last.from, from), to: Math.max(last.to, to) }).rows.push(row);
  }
  return spells;
}

function spellList(history) {
  const rows = history.rows.slice(0, mostRows);
  if (!rows.length)
    return element("p", "quiet", history.filter ? "No recorded label matches." : "Nothing is recorded.");
  const write = shortener(rows.map((row) => row.label));
  return spellsOf(rows).map((spell) => {
    const items = spell.rows.map((row) => {
      const words = element("div", "", describe(row, history, write));
      const bars = row.kind !== "gap" && barsOf(row, spell);
      return keyed(row.token || row.began_us, element("li", `event ${row.kind}`, words, bars));
    });
    const ends = [spell.from, spell.to].map((end) => element("span", "", moment(end)));
    return element("div", "spell", element("div", "axis", ends), element("ul", "", items));
  });
}

function leftOut({ rows }) {
  const more = rows.length - mostRows;
  return (
    more > 0 && remark("quiet", `and ${count(more, "other")} at that moment: filter by a label to find one`)
  );
}

function pagerOf({ from, isLatest, filter }) {
  if (!from && isLatest) return null;
  const latest = !isLatest && keyed("latest", link(upTo("", filter), "latest", "Latest"));
  const earlier = from && keyed("earlier", link(upTo(from - 1, filter), "earlier", "Earlier"));
  return element(
    "nav",
    "pager",
    element("span", "quiet", from && `Back to ${moment(from)}`),
    latest,
    earlier,
  );
}

function otherMembers(vitals) {
  if (!vitals.peers.length) return null;
  const members = vitals.peers.map((peer) => {
    const url = dashboardOf(peer, vitals)?.url;
    return url ? link(url, "way", peer.address) : peer.address;
  });
  return [
    remark(
      "quiet",
      "A member records only what happens while it is primary. See also ",
      joined(members, ", "),
    ),
    folded("Command to list the whole group's history", listHistory(readAddress().subject, groupOf(vitals))),
  ];
}

export function showTimeline({ answer, answeredAt, failure }, vitals) {
  show("history-age", answer ? `as of ${clock(answeredAt)}` : !failure && "reading");
  show(
    "timeline",
    failure && element("p", "notice", `This broker gives no history: ${failure}.`),
    otherMembers(vitals),
    answer && [spellList(answer), leftOut(answer), pagerOf(answer)],
  );
}
