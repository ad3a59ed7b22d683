// Usage: node against_redlock.js BROKER REDIS_PORT SECONDS ROUNDS
// Each caller takes and releases a name of its own, and waits for both answers.
import { Client } from "baton-client";
import Redis from "ioredis";
import Redlock from "redlock";

const [broker, redisPort, seconds, rounds] = process.argv.slice(2);

async function rateOf(callers, cycle) {
  const start = performance.now();
  const end = start + seconds * 1000;
  let cycles = 0;
  const work = async (name) => {
    for (; performance.now() < end; cycles++) {
      await cycle(name);
    }
  };
  await Promise.all(Array.from({ length: callers }, (_, caller) => work(`bench/${caller}`)));
  return (cycles * 1000) / (performance.now() - start);
}

const client = new Client({ brokers: broker });
const systems = { baton: async (name) => (await client.acquire(name)).release() };
// Pipelining helps a crowd and hinders a lone caller, so redlock is given the better of the two.
const connections = [false, true].map(
  (enableAutoPipelining) => new Redis(Number(redisPort), "127.0.0.1", { enableAutoPipelining }),
);
for (const redis of connections) {
  const redlock = new Redlock([redis]);
  systems[redis.options.enableAutoPipelining ? "pipelined" : "redlock"] = async (name) =>
    (await redlock.acquire([name], 30_000)).release();
}

for (const callers of [1, 1000]) {
  const rates = { baton: [], redlock: [], pipelined: [] };
  // The first round only warms up the compiler.
  for (let round = 0; round <= rounds; round++) {
    for (const [name, cycle] of Object.entries(systems)) {
      rates[name].push(await rateOf(callers, cycle));
    }
  }
  const [baton, ...peers] = Object.values(rates).map(
    (all) => all.slice(1).sort((a, b) => a - b)[Math.floor(rounds / 2)],
  );
  const peer = Math.max(...peers);
  console.log(
    `Node, ${callers} in flight: ${Math.round(baton)}/s, redlock ${Math.round(peer)}/s, ${(baton / peer).toFixed(2)}x`,
  );
}
await client.close();
for (const redis of connections) {
  redis.disconnect();
}
