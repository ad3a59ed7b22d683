// What a page shows is kept in its address, as #SUBJECT&option=value, so that it can be sent to someone. The
// subject is the overview's filter, or a lock's name.
import { byId } from "./dom.js";

const typingPauseMs = 150;

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function readAddress() {
  const [subject, ...options] = location.hash.slice(1).split("&");
  return { ...Object.fromEntries(new URLSearchParams(options.join("&"))), subject: decoded(subject) };
}

// Those that are empty are left out.
export const parameters = (values) =>
  new URLSearchParams(Object.entries(values).filter(([, value]) => value));

export function fragment({ subject, ...options }) {
  const rest = parameters(options).toString();
  return `#${encodeURIComponent(subject.toWellFormed())}${rest && `&${rest}`}`;
}

export const lockAddress = (name, filter) => `lock${fragment({ subject: name, filter })}`;
export const searchAddress = (text) => `./${fragment({ subject: text })}`;

// Keeps the filter's box and one field of the address alike. `addressFor` gives the address for a new filter.
export function bindFilter(field, addressFor, onChange) {
  const box = byId("filter");
  const fill = () => {
    box.value = readAddress()[field] ?? "";
  };
  let typing;
  fill();
  box.addEventListener("input", () => {
    history.replaceState(null, "", fragment(addressFor(box.value)));
    clearTimeout(typing);
    typing = setTimeout(onChange, typingPauseMs);
  });
  addEventListener("hashchange", () => {
    fill();
    onChange();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    box.select();
  });
}

// A link that stays on this page changes one section. Put the focus there, as if a new page had opened.
export function focusAfterLinks(sectionFor) {
  addEventListener("click", (event) => {
    const followed = event.target.closest("a");
    if (followed?.pathname !== location.pathname || followed.host !== location.host) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    const section = sectionFor(followed);
    section.focus({ preventScroll: true });
    section.scrollIntoView();
    section.querySelector(".claims")?.scrollTo(0, 0);
  });
}
