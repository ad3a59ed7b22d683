import { drawChart } from "./chart.js";
import { longWaitMs, showLocks, showNoLocks } from "./locks.js";
import { byId, count, duration, element, link, number, show } from "./text.js";

const refreshMs = 1000;
const incidentsShown = 12;
const incidentTitles = {
  session_expired: "Session expired",
  ttl_expired: "TTL ran out",
  deadlock: "Deadlock broken",
  eviction: "Holder evicted",
  failover: "Took over as primary",
};

let paused = false;
let vitals = null;

function showState(tone, text) {
  byId("state").className = `state ${tone}`;
  byId("state").textContent = text;
}

function stateOf({ role, recovering, in_sync, notes }) {
  if (role !== "primary") return in_sync ? ["good", "Standby, in sync"] : ["warn", "Standby, not in sync"];
  if (recovering) return ["warn", "Recovering"];
  return notes.length ? ["warn", "Primary, with warnings"] : ["good", "Primary"];
}

function showFigures({ holds, waits, sessions, longest_wait_ms: longest }) {
  const figure = (name, value, tone = "") =>
    element("div", "", element("dt", "", name), element("dd", tone, value));
  show(byId("figures"), [
    figure("Held", number(holds)),
    figure("Waiting", number(waits)),
    figure("Sessions", number(sessions)),
    figure("Longest wait", longest ? duration(longest) : "none", longest >= longWaitMs ? "warn" : ""),
  ]);
}

function showCharts({ grants, queued_grants, waits }) {
  drawChart(byId("grants-chart"), byId("grants-legend"), [
    { name: "in all", tone: "blue", values: grants },
    { name: "after a wait", tone: "amber", values: queued_grants },
  ]);
  drawChart(byId("waits-chart"), byId("waits-legend"), [{ name: "now", tone: "amber", values: waits }]);
}

function memberLine({ address, role, in_sync, lag }, remark) {
  const tone = role === "unreachable" ? "bad" : role === "primary" || in_sync ? "good" : "warn";
  const words = role !== "standby" ? role : in_sync ? "standby, in sync" : "standby, not in sync";
  const behind = lag && (lag.changes ? `${count(lag.changes, "change")} and ${duration(lag.ms)} behind` : "no lag");
  return element("li", "",
    element("div", "line", element("span", `dot ${tone}`), element("span", "", address), element("span", "age", words)),
    (remark || behind) && element("div", "remark quiet", remark || behind));
}

function contendedLine({ name, waits, waited_ms }, _, [first]) {
  const bar = element("meter");
  bar.value = (waited_ms / first.waited_ms).toFixed(2);
  const figures = element("span", "age", element("span", "quiet", `${count(waits, "wait")} · `), duration(waited_ms));
  return element("li", "", element("div", "line", link(name), figures), bar);
}

function incidentLine({ kind, age_ms, label, name, detail }) {
  return element("li", "",
    element("div", "line",
      element("b", "", incidentTitles[kind]), element("span", "age quiet", `${duration(age_ms)} ago`)),
    name && element("div", "remark", link(label), " on ", link(name)),
    detail && element("div", "remark quiet", detail.replace(/^deadlock: /, "")));
}

function showList(id, lines, ifEmpty) {
  show(byId(id), lines.length ? lines : [element("li", "quiet", ifEmpty)]);
}

function showVitals(fresh) {
  vitals = fresh;
  const { address, epoch, version, peers } = fresh;
  document.body.classList.remove("stale");
  document.title = `Baton ${address}`;
  byId("identity").textContent = `${address} · epoch ${epoch} · version ${version}`;
  showState(...stateOf(fresh));
  show(byId("notes"), fresh.notes.map((note) => element("li", "", note)));
  showFigures(fresh);
  showCharts(fresh.history);
  const self = memberLine(fresh, peers.length ? "this broker" : "a lone broker, with no standby");
  showList("group", [self, ...peers.map((peer) => memberLine(peer))]);
  showList("contended", fresh.contended.map(contendedLine), "No wait has ended lately.");
  showList("incidents", fresh.incidents.slice(0, incidentsShown).map(incidentLine),
    "No expiries, deadlocks, evictions or failovers.");
}

function showSilence(error) {
  document.body.classList.add("stale");
  showState("bad", "No answer");
  show(byId("notes"), [element("li", "bad", `What you see is out of date: ${error.message}`)]);
}

function showLockList(list) {
  if (list.locks.length) return showLocks(list);
  if (vitals?.role === "standby") {
    const primary = vitals.peers.find((peer) => peer.role === "primary");
    return showNoLocks(`This broker is a standby. ${primary
      ? `The locks are on the dashboard of the primary, ${primary.address}.` : "It hears no primary."}`);
  }
  showNoLocks(byId("filter").value ? "No lock or label matches the filter." : "No lock is held.");
}

async function ask(path, signal) {
  // The page's own address may have a password in it, which fetch refuses.
  const url = new URL(path, location.origin + location.pathname);
  const response = await fetch(url, { signal }).catch(() => Promise.reject(new Error("cannot reach the broker")));
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Asks again a while after each answer, unless nobody is looking. Returns a way to ask at once.
function keepAsking(path, onAnswer, onFailure) {
  let timer, request;
  const askNow = async () => {
    clearTimeout(timer);
    request?.abort();
    const { signal } = (request = new AbortController());
    await ask(path(), signal).then(onAnswer, (error) => signal.aborted || onFailure(error));
    if (!signal.aborted) timer = setTimeout(askIfSeen, refreshMs);
  };
  const askIfSeen = () => (paused || document.hidden ? (timer = setTimeout(askIfSeen, refreshMs)) : askNow());
  askNow();
  return askNow;
}

function filterInAddress() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

const filter = byId("filter");
filter.value = filterInAddress();
keepAsking(() => "api/vitals", showVitals, showSilence);
const askForLocks = keepAsking(() => `api/locks?filter=${encodeURIComponent(filter.value)}`, showLockList,
  (error) => document.body.classList.contains("stale") || (byId("lock-count").textContent = error.message));

let typing;
filter.addEventListener("input", () => {
  history.replaceState(null, "", "#" + encodeURIComponent(filter.value));
  clearTimeout(typing);
  typing = setTimeout(askForLocks, 150);
});
addEventListener("hashchange", () => {
  filter.value = filterInAddress();
  filter.scrollIntoView({ block: "nearest" });
  askForLocks();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === filter) return;
  event.preventDefault();
  filter.select();
});
byId("pause").addEventListener("click", ({ target }) => {
  paused = !paused;
  target.textContent = paused ? "Resume" : "Pause";
  target.setAttribute("aria-pressed", paused);
});
