// What only Node has. The contract covers the locks themselves.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { getEventListeners, once } from "node:events";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { type AcquireOptions, Client, type ClientOptions } from "baton-client";
import { TestBroker } from "baton-client/testing";

const broker = new TestBroker();
after(() => broker.stop());

function connect(options: ClientOptions = {}) {
  return new Client({ brokers: [broker.address], ...options });
}

async function eventually(condition: () => Promise<boolean>) {
  while (!(await condition())) {
    await setTimeout(5);
  }
}

function block(milliseconds: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

const prelude = `const { Client } = await import(${JSON.stringify(import.meta.resolve("baton-client"))});
  const client = new Client({ brokers: "${broker.address}", sessionTimeout: "1m" });`;

test("await using releases, whether or not its block throws", async () => {
  await using client = connect();
  await assert.rejects(async () => {
    await using locks = await client.acquireAll(["a", "b"]);
    throw new RangeError(locks[1].name);
  }, RangeError);
  {
    await using lock = await client.acquire("a", { timeout: 0 });
    assert.equal(lock.held, true);
  }
  assert.equal(await client.withLock("a", { timeout: 0 }, (lock) => lock.name), "a");
  await assert.rejects(
    client.withLock("b", { ttl: 20 }, () => client.acquire("b")),
    { code: "lost" },
  );
});

test("a release ends a wait on a condition, and closing tells holders first", async () => {
  await using client = connect();
  const sleeper = await client.acquire("queue");
  assert.equal(await sleeper.wait("filled", { signal: AbortSignal.abort() }), false);
  await Promise.all([assert.rejects(sleeper.wait("filled"), { code: "lost" }), sleeper.release()]);

  const lock = await client.acquire("queue");
  await lock.notifyAll("filled");
  assert.deepEqual((await client.inspect("queue")).waiters, []);
  void client.close();
  assert.equal(lock.signal.aborted, true);
});

test("a blocked event loop keeps its lock, and still sees a TTL end", async () => {
  await using client = connect({ sessionTimeout: "1s" });
  await using lock = await client.acquire("blocked");
  const brief = await client.acquire("brief", { ttl: "100ms" });
  const asked = client.check("blocked", lock.token);
  block(2500);
  assert.deepEqual([lock.held, brief.held, await asked], [true, false, true]);
  assert.equal(await client.check("blocked", lock.token), true);
});

test("an abort rejects with its reason, and leaves no listener behind", async () => {
  await using client = connect();
  const controller = new AbortController();
  await using lock = await client.acquire("aborted", { signal: controller.signal });
  assert.equal(getEventListeners(controller.signal, "abort").length, 0);
  await assert.rejects(client.acquire("aborted", { signal: AbortSignal.timeout(10) }), {
    name: "TimeoutError",
  });
  const watching = client.watch("aborted", { signal: controller.signal });
  await watching.next();
  const change = watching.next();
  controller.abort(new RangeError());
  await assert.rejects(change, RangeError);
  await assert.rejects(client.acquire("free", { signal: controller.signal }), RangeError);
  assert.equal(lock.held && !lock.signal.aborted, true);
});

test("closing ends the waits and loses the holds", async () => {
  const client = connect();
  const lock = await client.acquire("closed");
  const wait = assert.rejects(client.acquire("closed"), { code: "closed" });
  await Promise.all([client.close(), client.close(), wait]);
  assert.deepEqual([lock.held, lock.signal.reason.code], [false, "lost"]);
  await assert.rejects(lock.release(), { code: "lost" });
  await assert.rejects(client.acquire("closed"), { code: "closed" });
});

test("slips are refused with their cause", async () => {
  await using client = connect();
  const slips: [object, RegExp][] = [
    [{ timout: 5 }, /'timout' is not an option/],
    [{ ttl: "5 minutes" }, /ttl: .* is not a duration/],
    [{ ttl: Number.NaN }, /ttl: .* is not a duration/],
    [{ limit: 1.5 }, /limit: .* whole number/],
    [{ value: {} }, /value must be a string/],
  ];
  for (const [options, message] of slips) {
    await assert.rejects(client.acquire("slip", options as AcquireOptions), {
      code: "invalid_argument",
      message,
    });
  }
  assert.throws(() => connect({ sessionTimeout: 5 }), { code: "invalid_argument" });
  assert.throws(() => new TestBroker({ program: "/no/such/batond" }), /Put batond in PATH/);
  const name = "zero \0 and ünïcode";
  assert.equal(await client.withLock(name, (lock) => lock.name), name);
});

test("five thousand waits take their turns in order", async () => {
  await using client = connect();
  const order: number[] = [];
  const places = [...Array(5000).keys()];
  await Promise.all(places.map((place) => client.withLock("crowd", () => order.push(place))));
  assert.deepEqual(order, places);
});

test("a process lives while it waits, and no longer, and its end frees its locks", async () => {
  await using client = connect();
  await client.acquire("exit", { ttl: "500ms" });
  const script = `${prelude} client.acquire("exit").then(() => console.log("granted"));`;
  const child = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    encoding: "utf8",
    timeout: 30_000,
  });
  assert.deepEqual([child.status, child.stdout], [0, "granted\n"]);
  await client.acquire("exit", { timeout: "20s" });
});

test("workers take turns, and one that is terminated frees its lock", async () => {
  await using client = connect();
  const start = (code: string, workerData?: unknown) =>
    new Worker(new URL(`data:text/javascript,${encodeURIComponent(prelude + code)}`), { workerData });
  const count = new Int32Array(new SharedArrayBuffer(4));
  const add = `const { workerData: count } = await import("node:worker_threads");
    for (let turn = 0; turn < 200; turn++) {
      await client.withLock("count", async () => {
        const seen = count[0];
        await new Promise(setImmediate);
        count[0] = seen + 1;
      });
    }`;
  await Promise.all([1, 2, 3].map(() => once(start(add, count), "exit")));
  assert.equal(count[0], 600);

  const stuck = start(`await client.acquire("stuck"); await client.acquire("stuck");`);
  await eventually(async () => (await client.inspect("stuck")).waiters.length === 1);
  await stuck.terminate();
  await client.acquire("stuck", { timeout: "20s" });
});
