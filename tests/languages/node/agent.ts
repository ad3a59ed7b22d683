// The Node agent. agents.py describes its commands.
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { BatonError, Client, type Holder, type Lock } from "baton-client";

type Fields = Record<string, string>;
type Verb = (fields: Fields, id: string, signal: AbortSignal) => unknown;

const client = new Client();
const locks: Record<string, Lock[]> = {};
const watches: Record<string, AsyncGenerator<Holder[]>> = {};
const controllers: Record<string, AbortController> = {};

function optionsIn({ name: _, min_hold, limit, permits, priority, ...rest }: Fields) {
  const number = (text?: string) => (text === undefined ? undefined : Number(text));
  const flags = Object.entries(rest).map(([key, value]) => [key, value === "true" ? true : value]);
  return {
    ...Object.fromEntries(flags),
    minHold: min_hold,
    limit: number(limit),
    permits: number(permits),
    priority: number(priority),
  };
}

function keep(id: string, ...taken: (Lock | null)[]) {
  if (!taken[0]) {
    throw new BatonError("busy", "");
  }
  locks[id] = taken as Lock[];
  return { token: taken[0].token, slots: taken[0].slots };
}

const verbs: Record<string, Verb> = {
  acquire: async (fields, id, signal) => {
    const options = { ...optionsIn(fields), signal };
    const names = fields.name.split(",");
    return names.length > 1
      ? keep(id, ...(await client.acquireAll(names, options)))
      : keep(id, await client.acquire(fields.name, options));
  },
  try: async (fields, id) => keep(id, await client.tryAcquire(fields.name, optionsIn(fields))),
  cancel: ({ call }) => controllers[call].abort(new Error("cancelled")),
  release: async ({ lock }) => void (await Promise.all(locks[lock].map((one) => one.release()))),
  held: ({ lock }) => ({ yes: locks[lock][0].held }),
  await_loss: async ({ lock }) => {
    const [hold] = locks[lock];
    if (!hold.signal.aborted) {
      await once(hold.signal, "abort");
    }
    return {
      cause: hold.revoked ? "revoked" : hold.preempted ? "preempted" : "lost",
      has_grace: hold.grace > 0,
    };
  },
  renew: ({ lock, ttl }) => locks[lock][0].renew(ttl),
  downgrade: ({ lock }) => locks[lock][0].downgrade(),
  upgrade: async ({ lock }) => ({ yes: await locks[lock][0].tryUpgrade(), token: locks[lock][0].token }),
  wait: async ({ lock, condition, timeout }) => ({
    yes: await locks[lock][0].wait(condition, { timeout }),
    token: locks[lock][0].token,
  }),
  notify: ({ lock, condition }) => locks[lock][0].notifyOne(condition),
  once: async ({ name, key, fail }) => ({
    yes: await client.once(name, { key }, () => fail && Promise.reject(new Error("job_failed"))),
  }),
  define: ({ name, rate }) => client.define(name, { rate }),
  throttle: ({ name }) => client.throttle(name),
  acquire_detached: ({ name, ttl }) => client.acquireDetached(name, { ttl }),
  renew_detached: ({ handle, ttl }) => client.renewDetached(handle, ttl),
  release_detached: ({ handle }) => client.releaseDetached(handle),
  detach: ({ lock, ttl }) => locks[lock][0].detach(ttl),
  adopt: async ({ handle }, id) => keep(id, await client.adopt(handle)),
  check: async ({ name, token }) => ({ yes: await client.check(name, Number(token)) }),
  watch: ({ name }, id) => {
    watches[id] = client.watch(name);
  },
  next: async ({ watch }) => ({
    values: (await watches[watch].next()).value.map((holder: Holder) => holder.value),
  }),
  add: async ({ file }) => writeFile(file, String(Number(await readFile(file, "utf8")) + 1)),
};

async function obey(line: string) {
  const [id, verb, ...words] = line.split(" ");
  controllers[id] = new AbortController();
  try {
    const answer = await verbs[verb](
      Object.fromEntries(words.map((word) => word.split("="))),
      id,
      controllers[id].signal,
    );
    console.log(id, "ok", ...Object.entries(answer ?? {}).map(([key, value]) => `${key}=${value}`));
  } catch (error) {
    console.log(id, "error", error instanceof BatonError ? error.code : (error as Error).message);
  }
}

await client.connect();
for await (const line of createInterface({ input: process.stdin })) {
  void obey(line);
}
// It leaves the client open, since the end of the process must free its locks too.
process.exit();
