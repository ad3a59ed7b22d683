// Asks the broker one question again and again, and knows how old its answer is.
import { parameters } from "./address.js";

const refreshMs = 1000;

// A broker that has gone silent closes nothing, so only the time since its last answer shows it.
const staleAfterMs = 2200;

class Refusal extends Error {}

async function fetchJson(path, values, signal) {
  // The page's own address may have a password in it, which fetch refuses.
  const url = new URL(`${path}?${parameters(values)}`, location.origin + location.pathname);
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Refusal((await response.text()).trim());
  return response.json();
}

export class Feed {
  static all = [];
  static isPaused = false;

  answer = null;
  answeredAt = Date.now();
  failure = "";
  #timer;
  #request;

  // `question` gives the parameters. A request is given up after `patienceMs`.
  constructor({ path, question = () => ({}), patienceMs = 35_000, onChange }) {
    Object.assign(this, { path, question, patienceMs, onChange });
    Feed.all.push(this);
    this.ask();
  }

  static setPaused(isPaused) {
    Feed.isPaused = isPaused;
    for (const feed of Feed.all) isPaused ? feed.#stop() : feed.ask();
  }

  get isStale() {
    return Boolean(this.failure) || Date.now() - this.answeredAt > staleAfterMs;
  }

  async ask() {
    this.#stop();
    const request = new AbortController();
    this.#request = request;
    this.#timer = setTimeout(() => request.abort(), this.patienceMs);
    const outcome = await fetchJson(this.path, this.question(), request.signal).then(
      (answer) => ({ answer, answeredAt: Date.now(), failure: "" }),
      (error) => ({ failure: error instanceof Refusal ? error.message : "cannot reach the broker" }),
    );
    if (this.#request !== request) return;
    this.#stop();
    if (!Feed.isPaused && !document.hidden) this.#timer = setTimeout(() => this.ask(), refreshMs);
    Object.assign(this, outcome);
    this.onChange();
  }

  // For a new question, whose answer the old one must not be taken for.
  restart() {
    Object.assign(this, { answer: null, answeredAt: Date.now(), failure: "" });
    this.ask();
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#request?.abort();
    this.#request = null;
  }
}

document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !Feed.isPaused) for (const feed of Feed.all) feed.ask();
});
