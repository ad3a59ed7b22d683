import { fragment, readAddress } from "./address.js";
import { element, keyed, link } from "./dom.js";
import { number } from "./format.js";

// Links to the pages around this one, which has `shown` rows. `list` is the cursor's name in the address.
export function pager(list, { matched, skipped, previous, next }, shown) {
  if (previous === null && next === null) return null;
  const to = (words, cursor) =>
    cursor !== null &&
    keyed(words, link(fragment({ ...readAddress(), [list]: cursor }), words.toLowerCase(), words));
  const range = shown ? `${number(skipped + 1)}–${number(skipped + shown)}` : "Past the last";
  return element(
    "nav",
    "pager",
    element("span", "quiet", `${range} of ${number(matched)}`),
    to("First", previous ? "" : null),
    to("Previous", previous),
    to("Next", next),
  );
}
