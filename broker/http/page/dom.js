// Everything reaches the page as a text node, never as markup, so a name cannot be anything but text.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter(Boolean);

// Children that are false, zero or empty are left out.
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...present(children));
  return node;
}

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...present(children));
  return node;
}

export const link = (href, className, ...children) =>
  Object.assign(element("a", className, children), { href });
export const remark = (tone, ...words) => element("div", `remark ${tone}`, words);
export const tag = (text, tone = "") => text && element("span", `tag ${tone}`, text);
export const joined = (parts, between) =>
  parts.filter(Boolean).map((part, index) => [index && between, part]);
export const facts = (...all) => all.some(Boolean) && remark("quiet", joined(all, " · "));
export const folded = (summary, ...children) =>
  element("details", "", element("summary", "", summary), children);

// Says what a node stands for, so that show() knows it again after it has moved.
export function keyed(key, node) {
  node.dataset.key = key;
  return node;
}

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? node.href ?? ""}`;

function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType === Node.TEXT_NODE) {
    old.data = fresh.data;
    return;
  }
  // Only the viewer opens and closes things.
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  updateChildren(old, [...fresh.childNodes]);
}

function updateChildren(parent, children) {
  const unused = new Map();
  for (const old of parent.childNodes) unused.set(identity(old), [...(unused.get(identity(old)) ?? []), old]);
  const nodes = children.map((fresh) => {
    const old = unused.get(identity(fresh))?.shift();
    if (old) update(old, fresh);
    return old ?? fresh;
  });
  for (const old of [...unused.values()].flat()) old.remove();
  nodes.forEach((node, index) => {
    const occupant = parent.childNodes[index] ?? null;
    if (occupant !== node) parent.insertBefore(node, occupant);
  });
}

// Keeps the nodes that are still wanted, so that a selection, the focus or a click survives a refresh. If the
// focus was on something that has gone, it moves to the section around that.
export function show(id, ...children) {
  const focused = document.activeElement;
  const section = focused.closest("section");
  updateChildren(byId(id), [...element("div", "", children).childNodes]);
  if (document.activeElement !== focused)
    (focused.isConnected ? focused : section)?.focus({ preventScroll: true });
}
