// The page of one lock.
import { bindFilter, focusAfterLinks, fragment, readAddress } from "./address.js";
import { holderItem, isTroubled, sleeperItem, waiterItem } from "./claims.js";
import { resume, revokeHold, revokeWait } from "./commands.js";
import { byId, element, folded, remark, show } from "./dom.js";
import { Feed, fetchJson } from "./feed.js";
import { number } from "./format.js";
import { watchBroker, watchLag } from "./header.js";
import { loadHistory } from "./history.js";
import { describePause, lockTags, outlookRemarks, recoveryWarning } from "./lock-facts.js";
import { groupOf, wayToPrimary } from "./members.js";
import { stresser, visible } from "./names.js";
import { pager } from "./pager.js";
import { showTimeline } from "./timeline.js";

function showClaims(list, lock, total, itemOf, extra) {
  const [claims, paging] = [lock[list], lock[`${list}_paging`]];
  const write = stresser(claims.map((claim) => claim.label));
  const items = claims.map((claim) => itemOf(claim, { write, showsToken: true, extra }));
  const isFiltered = paging.matched !== total && readAddress().filter;
  show(
    list,
    items.length ? items : !paging.matched && element("li", "quiet", total ? "no label matches" : "nobody"),
  );
  show(
    `${list}-count`,
    isFiltered ? `${number(paging.matched)} of ${number(total)} match` : total && number(total),
  );
  show(`${list}-pages`, pager(list, paging, claims.length));
}

function poolOf({ items }) {
  const slot = ({ item, free }) =>
    element("li", free ? "tag good" : "tag", visible(item), free ? " free" : " held");
  return items.length && element("ul", "tags pool", items.map(slot));
}

function showLock(lock, recovering, group) {
  show(
    "facts",
    element("div", "tags", lockTags(lock)),
    poolOf(lock),
    lock.pause && [
      element("p", "notice", describePause(lock.pause)),
      folded("Command to resume", resume(lock.pause, group)),
    ],
    outlookRemarks(lock),
    recovering && remark("warn", recoveryWarning),
  );
  const forHold = (hold) => {
    const command = revokeHold(lock.name, hold, group);
    return isTroubled(hold) && !hold.revoked ? command : folded("Command to revoke", command);
  };
  const forWait = (wait) => folded("Command to revoke", revokeWait(lock.name, wait, group));
  showClaims("holders", lock, lock.holder_count, holderItem, (hold) => !hold.over && forHold(hold));
  showClaims("waiters", lock, lock.waiter_count, waiterItem, forWait);
  showClaims("sleepers", lock, lock.sleeper_count, sleeperItem, forWait);
  byId("sleeper-section").hidden = !lock.sleeper_count;
}

function showPage() {
  const { subject } = readAddress();
  document.title = `${subject} · Baton`;
  show("name", visible(subject));
  const list = vitals.answer && claims.answer;
  const lock = list?.locks[0];
  byId("claims").hidden = !lock;
  if (lock) showLock(lock, list.recovering, groupOf(vitals.answer));
  else show("facts", list && element("p", "", wayToPrimary(vitals.answer)));
}

const showPast = () => vitals.answer && showTimeline(past, vitals.answer);

const vitals = watchBroker(() => {
  if (claims.answer) showPage();
  showPast();
});

const claims = new Feed({
  load(signal) {
    const { subject, filter, holders, waiters, sleepers } = readAddress();
    return fetchJson("api/lock", { name: subject, filter, holders, waiters, sleepers }, signal);
  },
  onChange: showPage,
});

const past = new Feed({
  load: (signal) => loadHistory(readAddress(), signal),
  restFactor: 20,
  onChange: showPast,
});

// The box has a local time, and the address has microseconds since 1970.
function fillUntil() {
  const moment = new Date(readAddress().until / 1000);
  byId("until").valueAsNumber = Math.floor(moment / 60_000 - moment.getTimezoneOffset()) * 60_000;
}

function restart() {
  if (document.activeElement !== byId("until")) fillUntil();
  claims.restart();
  past.restart();
}

fillUntil();
byId("until").addEventListener("change", ({ target }) => {
  const until = Math.max(0, new Date(target.value) * 1000);
  history.replaceState(null, "", fragment({ ...readAddress(), until }));
  past.restart();
});
watchLag("lock-lag", claims);
bindFilter(
  "filter",
  (filter) => ({ subject: readAddress().subject, until: readAddress().until, filter }),
  restart,
);
focusAfterLinks((followed) =>
  followed.matches(".name") ? byId("lock-section") : followed.closest("section"),
);
