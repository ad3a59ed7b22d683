// The top of every page: which broker this is, how it is, and whether the page is up to date.
import { byId, element, show } from "./dom.js";
import { Feed, fetchJson } from "./feed.js";
import { clock } from "./format.js";

const checkEveryMs = 200;
const vitalsPatienceMs = 5000;

function stateOf({ role, recovering, in_sync, unready, notes }) {
  if (role !== "primary" && !in_sync) return ["warn", "Standby, not in sync"];
  if (recovering) return ["warn", "Recovering"];
  const name = role === "primary" ? "Primary" : "Standby";
  if (unready) return ["bad", `${name}, not ready`];
  if (role !== "primary") return ["good", "Standby, in sync"];
  return notes.length ? ["warn", "Primary, with warnings"] : ["good", "Primary"];
}

// The tone, the state, and why the page is out of date if it is.
function freshnessOf(vitals) {
  const since = clock(vitals.answeredAt);
  if (Feed.isPaused) return ["quiet", "Paused", `Updates are paused. This is how things stood at ${since}.`];
  if (!vitals.isStale) return vitals.answer ? stateOf(vitals.answer) : ["quiet", "Connecting"];
  return [
    "bad",
    "No answer",
    `Out of date: no answer since ${since}${vitals.failure && ` (${vitals.failure})`}.`,
  ];
}

function showFreshness(vitals) {
  const [tone, state, why] = freshnessOf(vitals);
  byId("state").className = `state ${tone}`;
  show("state", state);
  show("freshness", why && element("p", tone, why));
  document.body.classList.toggle("stale", tone === "bad" && Boolean(why));
}

// One list can lag or fail while the broker answers. `id` is where to say so.
export function watchLag(id, feed) {
  setInterval(() => {
    const lags = feed.isStale && !Feed.isPaused && !document.body.classList.contains("stale");
    const age = feed.answer ? `This list is from ${clock(feed.answeredAt)}` : "There is no list yet";
    show(id, lags && element("p", "notice", `${age}: ${feed.failure || "the broker is still reading"}.`));
  }, checkEveryMs);
}

// Returns the feed of the broker's vitals, which calls `onAnswer` with each.
export function watchBroker(onAnswer) {
  let wasCutOff = false;
  const vitals = new Feed({
    load: (signal) => fetchJson("api/vitals", {}, signal),
    patienceMs: vitalsPatienceMs,
    onChange() {
      showFreshness(vitals);
      // The other requests may be stuck on connections that died in the outage.
      if (wasCutOff && !vitals.failure) for (const feed of Feed.all) if (feed !== vitals) feed.ask();
      wasCutOff = Boolean(vitals.failure);
      if (vitals.failure) return;
      const { address, epoch, version, notes } = vitals.answer;
      show("identity", `${address} · epoch ${epoch} · version ${version}`);
      show(
        "notes",
        notes.map((note) => element("li", "notice", note)),
      );
      onAnswer(vitals.answer);
    },
  });
  setInterval(() => showFreshness(vitals), checkEveryMs);
  byId("pause").addEventListener("click", () => {
    Feed.setPaused(!Feed.isPaused);
    show("pause", Feed.isPaused ? "Resume" : "Pause");
    byId("pause").setAttribute("aria-pressed", Feed.isPaused);
    showFreshness(vitals);
  });
  return vitals;
}
