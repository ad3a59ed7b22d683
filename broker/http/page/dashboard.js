// The overview.
import { bindFilter, focusAfterLinks, readAddress } from "./address.js";
import { drawChart } from "./chart.js";
import { longWaitMs } from "./claims.js";
import { byId, element, folded, show } from "./dom.js";
import { Feed, fetchJson } from "./feed.js";
import { count, duration, number } from "./format.js";
import { watchBroker, watchLag } from "./header.js";
import { describePause } from "./lock-facts.js";
import { showLocks } from "./lock-table.js";
import { showSideLists } from "./side-lists.js";

const pausesUnfolded = 3;

function figuresOf({ holds, waits, sessions, longest_wait_ms: longest }) {
  const figure = (name, value, tone = "") =>
    element("div", "", element("dt", "", name), element("dd", tone, value));
  return [
    figure("Held", number(holds)),
    figure("Waiting", number(waits)),
    figure("Sessions", number(sessions)),
    figure("Longest wait", longest ? duration(longest) : "none", longest >= longWaitMs ? "warn" : ""),
  ];
}

function showCharts({ grants, queued_grants, waits }) {
  drawChart("grants", [
    { name: "in all", tone: "blue", values: grants },
    { name: "after a wait", tone: "amber", values: queued_grants },
  ]);
  drawChart("waits", [{ name: "now", tone: "amber", values: waits }]);
}

function showPauses(pauses) {
  const notices = pauses.map((pause) => element("p", "notice", describePause(pause)));
  const rest = notices.splice(pausesUnfolded);
  show("pauses", notices, rest.length && folded(count(rest.length, "more pause"), rest));
}

const showTable = () => showLocks(locks.answer, vitals.answer, readAddress().subject);

const vitals = watchBroker((answer) => {
  const isPrimary = answer.role === "primary";
  document.title = `Baton ${answer.address}`;
  // A standby counts nothing, and its zeros would be taken for the group's.
  document.body.classList.toggle("leads", isPrimary);
  show("figures", isPrimary && figuresOf(answer));
  if (isPrimary) showCharts(answer.history);
  showPauses(answer.pauses);
  showSideLists(answer);
  if (locks.answer?.is_primary === false) showTable();
});

const locks = new Feed({
  load: (signal) =>
    fetchJson("api/locks", { filter: readAddress().subject, locks: readAddress().locks }, signal),
  onChange: showTable,
});

watchLag("lock-lag", locks);
bindFilter(
  "subject",
  (subject) => ({ subject }),
  () => locks.restart(),
);
focusAfterLinks(() => byId("lock-section"));
