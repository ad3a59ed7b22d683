// Users' names and labels, shown so that different ones look different. They come from the broker with \\ for
// a backslash and \xNN for a byte that is not printable.
import { lockAddress, searchAddress } from "./address.js";
import { element, link } from "./dom.js";

const longestWhole = 80;
const headLength = 24;
const tailLength = 16;
const differencesShown = 3;

const hex = (byte) => `\\x${byte.toString(16).padStart(2, "0")}`;

// The broker passes on characters that look like a space, or like nothing. Here they become escapes too.
export const unmasked = (text) =>
  text.replace(/(?! )[\p{Z}\p{Cf}]/gu, (letter) => [...new TextEncoder().encode(letter)].map(hex).join(""));

// An escape counts as one letter.
export const lettersOf = (text) => unmasked(text).match(/\\x..|\\\\|./gsu) ?? [];

// A browser would drop outer spaces, and join a run of them.
export function visible(text) {
  return unmasked(text)
    .split(/(^ +| +$| {2,})/)
    .map((part, index) => (index % 2 ? [...part].map((space) => element("span", "space", space)) : part));
}

function firstDifference(letters, other) {
  const index = letters.findIndex((letter, at) => letter !== other[at]);
  return index < 0 ? letters.length : index;
}

// Returns a function that shortens a text. It keeps the start, the end, and the last few places at which the
// text parts from its neighbours.
export function abridger(neighbours = []) {
  const others = [...new Set(neighbours)].map(lettersOf);
  return (text) => {
    const letters = lettersOf(text);
    if (letters.length <= longestWhole) return text;
    const places = [...new Set(others.map((other) => firstDifference(letters, other)))]
      .filter((place) => place < letters.length)
      .sort((a, b) => b - a)
      .slice(0, differencesShown);
    const isKept = (at) =>
      at < headLength ||
      at >= letters.length - tailLength ||
      places.some((place) => Math.abs(at - place) < 8);
    return letters.map((letter, at) => (isKept(at) ? letter : isKept(at - 1) ? "…" : "")).join("");
  };
}

// This and the next return a function that gives the nodes for one of the texts.
export function shortener(neighbours) {
  const abridge = abridger(neighbours);
  return (text) => visible(abridge(text));
}

// Keeps each text whole, but stresses what lies between a long start and end that all of them share.
export function stresser(neighbours) {
  const all = [...new Set(neighbours)].map(lettersOf);
  const sharedLength = (lists) => Math.min(...lists.map((letters) => firstDifference(letters, lists[0])));
  const start = sharedLength(all);
  const end = sharedLength(all.map((letters) => letters.slice(start).reverse()));
  if (all.length < 2 || start + end < headLength) return visible;
  return (text) => {
    const letters = lettersOf(text);
    const part = (from, to) => visible(letters.slice(from, to).join(""));
    return [
      part(0, start),
      element("mark", "", part(start, letters.length - end)),
      part(letters.length - end),
    ];
  };
}

export const shortened = shortener();

const titled = (title, node) => Object.assign(node, { title });

export const lockLink = (name, write = shortened) =>
  titled(name, link(lockAddress(name), "name", write(name)));

export const labelLink = (label, write = shortened) =>
  label
    ? titled(label, link(searchAddress(label), "label", write(label)))
    : element("i", "label quiet", "no label");
