// The overview's lists of members, contended names and incidents.
import { element, keyed, link, remark, show } from "./dom.js";
import { count, duration } from "./format.js";
import { dashboardOf } from "./members.js";
import { abridger, labelLink, lockLink, shortener } from "./names.js";

const incidentsShown = 12;
const longestDetail = 300;
const incidentTitles = {
  session_expired: "Session expired",
  ttl_expired: "TTL ran out",
  deadlock: "Deadlock broken",
  eviction: "Holder evicted",
  revocation: "Revoked",
  failover: "Took over as primary",
};

function lagOf({ lag }) {
  return lag && (lag.changes ? `${count(lag.changes, "change")} and ${duration(lag.ms)} behind` : "no lag");
}

function memberItem({ address, role, in_sync }, url, words) {
  const tone = role === "unreachable" ? "bad" : role === "primary" || in_sync ? "good" : "warn";
  const state = role !== "standby" ? role : in_sync ? "standby, in sync" : "standby, not in sync";
  return element(
    "li",
    "",
    element(
      "div",
      "line",
      element("span", `dot ${tone}`),
      url ? link(url, "way", address) : element("span", "label", address),
      element("span", "age", state),
    ),
    words && remark("quiet", words),
  );
}

function contendedItem({ name, waits, waited_ms }, longestMs, shorten) {
  const bar = Object.assign(element("meter"), { value: (waited_ms / longestMs).toFixed(2) });
  const figures = element(
    "span",
    "age",
    element("span", "quiet", `${count(waits, "wait")} · `),
    duration(waited_ms),
  );
  return keyed(name, element("li", "", element("div", "line", lockLink(name, shorten), figures), bar));
}

function incidentItem({ kind, age_ms, label, name, detail }, shorten) {
  const words = detail.replace(/^deadlock: /, "").replace(/"(?:[^"\\]|\\.)*"?/g, abridger());
  const brief = remark("quiet", words.length > longestDetail ? `${words.slice(0, longestDetail)}…` : words);
  return keyed(
    `${kind} ${name}`,
    element(
      "li",
      "",
      element(
        "div",
        "line",
        element("b", "", incidentTitles[kind]),
        element("span", "age quiet", `${duration(age_ms)} ago`),
      ),
      name && remark("", labelLink(label, shorten), " on ", lockLink(name, shorten)),
      detail && Object.assign(brief, { title: detail }),
    ),
  );
}

const showList = (id, items, ifEmpty) => show(id, items.length ? items : element("li", "quiet", ifEmpty));

export function showSideLists(vitals) {
  const { peers, contended, role } = vitals;
  const incidents = vitals.incidents.slice(0, incidentsShown);
  const shorten = shortener([...contended, ...incidents].flatMap(({ name, label }) => [name, label ?? ""]));
  show(
    "group",
    memberItem(vitals, null, peers.length ? "this broker" : "a lone broker, with no standby"),
    peers.map((peer) => memberItem(peer, dashboardOf(peer, vitals)?.url, lagOf(peer))),
  );
  showList(
    "contended",
    contended.map((one) => contendedItem(one, contended[0].waited_ms, shorten)),
    "No wait has ended lately.",
  );
  showList(
    "incidents",
    incidents.map((one) => incidentItem(one, shorten)),
    role === "primary"
      ? "No expiries, deadlocks, evictions, revocations or failovers."
      : "The primary has its own list.",
  );
}
