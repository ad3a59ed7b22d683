// Everything reaches the page as a text node, never as markup, so a name cannot be anything but text.

export const byId = (id) => document.getElementById(id);

// Children that are false, zero or empty are left out.
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter(Boolean));
  return node;
}

// Keeps the children that are unchanged, so that a selection, the focus or a click survives a refresh.
export function show(parent, children) {
  children.forEach((fresh, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(fresh);
    else if (old.isEqualNode(fresh)) return;
    else if (old.cloneNode().isEqualNode(fresh.cloneNode())) show(old, [...fresh.childNodes]);
    else old.replaceWith(fresh);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

// A name or a label, as a link to the filter for it.
export function link(text, className = "") {
  const node = element("a", className, text || "no label");
  node.href = "#" + encodeURIComponent(text);
  node.title = text;
  return node;
}

export const number = (value) => value.toLocaleString("en");
export const short = (value) => value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function duration(ms) {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  const pair = (large, unit, small, lesser) => `${large}${unit}${small ? ` ${small}${lesser}` : ""}`;
  if (seconds < 1) return `${Math.floor(ms)}ms`;
  if (minutes < 1) return `${seconds}s`;
  if (hours < 1) return pair(minutes, "m", seconds % 60, "s");
  return hours < 48 ? pair(hours, "h", minutes % 60, "m") : pair(Math.floor(hours / 24), "d", hours % 24, "h");
}
