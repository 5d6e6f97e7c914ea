// Asks a server for its status over and over, and answers each message with the longest wait since the one before.
import { Agent, get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";

const options = { agent: new Agent({ keepAlive: true }), headers: { authorization: `Bearer ${workerData.token}` } };
let wanted = false;
let longest = 0;
parentPort.on("message", () => {
  wanted = true;
});

for (; ; await sleep(5)) {
  const askedAt = performance.now();
  await new Promise((resolve) =>
    get(`${workerData.url}/api/status`, options, (reply) => reply.resume().on("end", resolve)),
  );
  longest = Math.max(longest, performance.now() - askedAt);
  if (!wanted) continue;
  parentPort.postMessage(longest);
  [wanted, longest] = [false, 0];
}
