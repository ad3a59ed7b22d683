// Asks the broker one question again and again, and knows how old its answer is.
import { parameters } from "./address.js";

const refreshMs = 1000;

// A broker that has gone silent closes nothing, so only the time since its last answer shows it.
const staleAfterMs = 2200;

class Refusal extends Error {}

export async function fetchJson(path, values, signal) {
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

  // `load` is given an abort signal, which fires after `patienceMs`. A costly question has a `restFactor`: the
  // next one waits that many times as long as the last one took.
  constructor({ load, patienceMs = 35_000, restFactor = 0, onChange }) {
    Object.assign(this, { load, patienceMs, restFactor, onChange });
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
    const askedAt = Date.now();
    const outcome = await this.load(request.signal).then(
      (answer) => ({ answer, answeredAt: Date.now(), failure: "" }),
      (error) => ({ failure: error instanceof Refusal ? error.message : "cannot reach the broker" }),
    );
    if (this.#request !== request) return;
    this.#stop();
    const restMs = Math.max(refreshMs, outcome.failure ? 0 : this.restFactor * (Date.now() - askedAt));
    if (!Feed.isPaused && !document.hidden) this.#timer = setTimeout(() => this.ask(), restMs);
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
