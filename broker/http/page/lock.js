// The page of one lock.
import { bindFilter, focusAfterLinks, readAddress } from "./address.js";
import { holderItem, isTroubled, sleeperItem, waiterItem } from "./claims.js";
import { resume, revokeHold, revokeWait } from "./commands.js";
import { byId, element, remark, show } from "./dom.js";
import { Feed } from "./feed.js";
import { number } from "./format.js";
import { watchBroker, watchLag } from "./header.js";
import { describePause, lockTags, outlookRemarks, recoveryWarning } from "./lock-facts.js";
import { groupOf, wayToPrimary } from "./members.js";
import { stresser, visible } from "./names.js";
import { pager } from "./pager.js";

const folded = (verb, command) =>
  element("details", "", element("summary", "", `Command to ${verb}`), command);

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
      folded("resume", resume(lock.pause, group)),
    ],
    outlookRemarks(lock),
    recovering && remark("warn", recoveryWarning),
  );
  const forHold = (hold) => {
    const command = revokeHold(lock.name, hold, group);
    return isTroubled(hold) && !hold.revoked ? command : folded("revoke", command);
  };
  const forWait = (wait) => folded("revoke", revokeWait(lock.name, wait, group));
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

const vitals = watchBroker(() => claims.answer && showPage());

const claims = new Feed({
  path: "api/lock",
  question() {
    const { subject, filter, holders, waiters, sleepers } = readAddress();
    return { name: subject, filter, holders, waiters, sleepers };
  },
  onChange: showPage,
});

watchLag("lock-lag", claims);
bindFilter(
  "filter",
  (filter) => ({ subject: readAddress().subject, filter }),
  () => claims.restart(),
);
focusAfterLinks((followed) =>
  followed.closest(".pager") ? followed.closest("section") : byId("lock-section"),
);
