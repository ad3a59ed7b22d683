// The commands that would act on what the page shows. The page itself changes nothing.
import { element, remark } from "./dom.js";
import { lettersOf } from "./names.js";

// Each kind of letter has a form that is inert in every POSIX shell. A command substitution would drop a
// newline, so that stands for itself.
function pieceOf(letter) {
  if (letter === "\\\\") return { form: "bare", text: "\\\\" };
  if (letter === "'") return { form: "bare", text: "\\'" };
  if (letter === "\\x0a") return { form: "quoted", text: "\n" };
  if (!letter.startsWith("\\x")) return { form: "quoted", text: letter };
  return { form: "printed", text: `\\${Number.parseInt(letter.slice(2), 16).toString(8).padStart(3, "0")}` };
}

const wrappers = { bare: ["", ""], quoted: ["'", "'"], printed: [`"$(printf '`, `')"`] };

function shellWord(text) {
  if (/^[\w./:,-][\w./:,@=+-]*$/.test(text)) return text;
  const pieces = lettersOf(text).map(pieceOf);
  const wrapped = pieces.map(({ form, text }, at) => {
    const [open, close] = wrappers[form];
    return (pieces[at - 1]?.form === form ? "" : open) + text + (pieces[at + 1]?.form === form ? "" : close);
  });
  return wrapped.join("") || "''";
}

function commandBox(verb, subject, options, group, effect, key = "an admin's key") {
  if ([subject, ...options].some((word) => lettersOf(word).includes("\\x00")))
    return remark("quiet", "A command line cannot hold a zero byte, so this needs one of Baton's libraries.");
  const flags = [...options, "--broker", group.brokers.join(",")];
  const words = subject.startsWith("-") ? [...flags, "--", subject] : [subject, ...flags];
  const keys = group.hasKeys && ` It needs ${key} in BATON_KEY, and BATON_BROKER_KEY.`;
  return element(
    "div",
    "command",
    element("code", "", ["baton", verb, ...words].map(shellWord).join(" ")),
    element("button", "copy", "Copy"),
    remark("quiet", effect, keys),
  );
}

// A hold that is outside any session has nobody to tell, so only force can end it early.
export function revokeHold(name, { token, detached }, group) {
  const effect = detached
    ? "Frees this hold alone, at once, even if its job is still running."
    : "Tells this holder alone to stop. The hold passes on when it has, or when its lease ends.";
  return commandBox("revoke", name, ["--token", `${token}`, ...(detached ? ["--force"] : [])], group, effect);
}

export function revokeWait(name, { label }, group) {
  if (!label) return remark("quiet", "A wait is chosen by its label, and this one has none.");
  const options = label.startsWith("-") ? [`--waiter=${label}`] : ["--waiter", label];
  return commandBox("revoke", name, options, group, "Ends every wait for this lock that has this label.");
}

export const resume = ({ prefix }, group) =>
  commandBox("resume", prefix, [], group, "Ends this pause, for every name under it.");

export const listHistory = (name, group) =>
  commandBox(
    "history",
    name,
    [],
    group,
    "Lists what all members have recorded, for every name that starts like this.",
    "a key",
  );

// The clipboard's own interface is missing from a page that is not on localhost and has no TLS.
addEventListener("click", ({ target }) => {
  if (!target.matches(".copy")) return;
  getSelection().selectAllChildren(target.previousSibling);
  document.execCommand("copy");
});
