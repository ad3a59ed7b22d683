// The overview's table: each name, who holds it, and the queue behind it.
import { lockAddress } from "./address.js";
import { holderItem, sleeperItem, waiterItem } from "./claims.js";
import { element, keyed, link, show } from "./dom.js";
import { number } from "./format.js";
import { lockTags, outlookRemarks, recoveryWarning } from "./lock-facts.js";
import { wayToPrimary } from "./members.js";
import { lockLink, shortened, shortener } from "./names.js";
import { pager } from "./pager.js";

function claimList(lock, claims, total, itemOf, filter) {
  const shorten = shortener(claims.map((claim) => claim.label));
  const more = total - claims.length;
  // The lock's own page keeps the filter if there may be further matches.
  const address = lockAddress(lock.name, claims.at(-1)?.matches && filter);
  return (
    claims.length &&
    element(
      "ul",
      "",
      // Tokens would be noise in a list of everything.
      claims.map((claim) => itemOf(claim, { write: shorten, showsToken: Boolean(filter) })),
      more > 0 && element("li", "", link(address, "more", `and ${number(more)} more`)),
    )
  );
}

// A narrow screen has no columns, so each cell carries its heading.
function cell(heading, ...children) {
  const node = element("td", "", children);
  return node.hasChildNodes() ? element("td", "", element("h3", "", heading), children) : node;
}

function lockRow(lock, shorten, filter) {
  const holders = claimList(lock, lock.holders, lock.holder_count, holderItem, filter);
  return keyed(
    lock.name,
    element(
      "tr",
      "",
      element("td", "", lockLink(lock.name, shorten), element("div", "tags", lockTags(lock))),
      cell("Held by", holders || element("span", "quiet", "nobody")),
      cell(
        "Queue",
        outlookRemarks(lock),
        claimList(lock, lock.waiters, lock.waiter_count, waiterItem, filter),
        claimList(lock, lock.sleepers, lock.sleeper_count, sleeperItem, filter),
      ),
    ),
  );
}

function whyEmpty(list, vitals, filter) {
  if (!list.is_primary) return wayToPrimary(vitals);
  if (list.recovering) return recoveryWarning;
  if (list.matched) return "The locks on this page have been released.";
  return filter ? "No lock that is in use matches the filter." : "No lock is held.";
}

export function showLocks(list, vitals, filter) {
  const locks = list?.locks ?? [];
  const shorten = shortener(locks.map((lock) => lock.name));
  const empty = list && !locks.length && element("td", "empty", whyEmpty(list, vitals, filter));
  show(
    "locks",
    locks.map((lock) => lockRow(lock, shorten, filter)),
    empty && element("tr", "", Object.assign(empty, { colSpan: 3 })),
  );
  const order = filter ? "best match first" : "longest wait first";
  show("lock-count", list?.matched > 1 && `${number(list.matched)}, ${order}`);
  // A lock that is free is in no list, but it has a history.
  const name = filter.trim();
  const isListed = locks.some((lock) => lock.name === name);
  show(
    "by-name",
    list &&
      name &&
      !isListed &&
      link(lockAddress(name), "way", "Open the history of a lock named ", shortened(name)),
  );
  show("lock-pages", list && pager("locks", list.paging, locks.length));
}
