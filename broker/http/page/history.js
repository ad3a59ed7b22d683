// Reads a lock's history, and works out what was in each waiter's way. Times are microseconds since 1970.
import { fetchJson } from "./feed.js";

const rowsPerPage = 40;
const mostRequests = 300;
const mostEntries = 20_000;

// The broker writes in batches, so its entries are in order of their ends only to within this.
const disorderUs = 250_000;

// The holders and the history are read at different moments, and may disagree about a younger hold.
const settledUs = 1_000_000;

export const startOf = (entry) => entry.began_us - Math.max(entry.waited_us, 0);
export const endOf = (entry) => entry.began_us + entry.lasted_us;

const newestFirst = (entries) => entries.toSorted((a, b) => b.began_us - a.began_us);

// Every entry that ended after `horizon` has been read. A page never parts entries of the same moment.
function pageOf(entries, horizon) {
  const known = entries.filter((entry) => entry.began_us >= horizon);
  const from = known.length > rowsPerPage ? known[rowsPerPage - 1].began_us : horizon;
  return { from, rows: known.filter((entry) => entry.began_us >= from) };
}

// The history has a hold only once it has ended, so those of this moment are added. A grant is recorded as
// well, and counts only if nothing more is known of its hold.
function merged(entries, holders, until) {
  const ended = new Set(entries.filter(({ kind }) => kind === "hold").map(({ token }) => token));
  const held = holders
    .filter((hold) => !ended.has(hold.token))
    .map((hold) => ({ ...hold, kind: "holding", began_us: hold.granted_us, lasted_us: hold.age_ms * 1000 }));
  const known = new Set([...ended, ...held.map(({ token }) => token)]);
  const grants = new Map(entries.filter(({ kind }) => kind === "grant").map((grant) => [grant.token, grant]));
  // A hold that began under another primary has lost its wait, unless this member saw the grant.
  const withWait = (entry) =>
    entry.waited_us < 0 ? { ...entry, waited_us: grants.get(entry.token)?.waited_us ?? 0 } : entry;
  const unended = [...held, ...[...grants.values()].filter(({ token }) => !known.has(token))];
  return newestFirst(
    [
      ...entries.filter(({ kind }) => kind !== "grant"),
      ...unended.filter(({ began_us }) => began_us <= until),
    ].map(withWait),
  );
}

// Reads back until it has a page of rows, and all that happened while they waited.
export async function loadHistory({ subject: name, filter, until }, signal) {
  const holders = (await fetchJson("api/lock", { name, filter }, signal)).locks[0]?.holders ?? [];
  const last = Number(until) || Infinity;
  const read = [];
  let horizon = last;
  for (let requests = 1, cursor = 0; ; requests++) {
    const answer = await fetchJson("api/history", { name, filter, until, cursor }, signal);
    read.push(...answer.entries);
    cursor = answer.cursor;
    horizon = cursor ? Math.min(horizon, answer.read_back_to_us + disorderUs) : 0;
    const entries = merged(read, holders, Math.min(last, answer.now_us - settledUs));
    const { from, rows } = pageOf(entries, horizon);
    const isEnough = from > horizon && (filter || rows.every((row) => startOf(row) >= horizon));
    if (!cursor || isEnough || requests === mostRequests || read.length >= mostEntries)
      return { entries, rows, horizon, from, filter, isLatest: !until };
  }
}

// The holders during a wait, by label and with the longest first, and what else happened in that time.
export function obstaclesTo(row, entries) {
  const [from, to] = [startOf(row), row.began_us];
  const heldFor = new Map();
  const events = [];
  for (const entry of entries) {
    const overlap = Math.min(endOf(entry), to) - Math.max(entry.began_us, from);
    if (entry === row || overlap < 0) continue;
    if (entry.kind === "action" || entry.kind === "gap") events.push(entry);
    else if (overlap > 0) heldFor.set(entry.label, (heldFor.get(entry.label) ?? 0) + overlap);
  }
  return { holders: [...heldFor].sort((a, b) => b[1] - a[1]), events };
}

// The pause that a resume ended, if it has been read.
export const pauseBefore = (resume, entries) =>
  entries.find(
    ({ action, name, began_us }) => action === "pause" && name === resume.name && began_us <= resume.began_us,
  );
