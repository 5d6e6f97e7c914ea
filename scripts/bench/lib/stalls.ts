import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import type { Sandbox } from "../../../testing/sandbox";
import { timed } from "./figures";

/** Of its main thread. Linux only: 0 elsewhere. */
const cpuMsOf = async (pid: number): Promise<number> =>
  Number.parseInt(await readFile(`/proc/${pid}/schedstat`, "utf8").catch(() => "0"), 10) / 1e6;

/** Times `work`, and the longest that another client waited meanwhile. That one has a thread, since `work` may hold this. */
export async function timedWithStalls(box: Sandbox, work: () => Promise<unknown>): Promise<Record<string, number>> {
  const { url, token, pid } = await box.server();
  const bystander = new Worker(new URL("bystander.mjs", import.meta.url), { workerData: { url, token }, execArgv: [] });
  async function longestWait(): Promise<number> {
    bystander.postMessage("");
    return (await once(bystander, "message"))[0];
  }
  try {
    await longestWait();
    const cpuBefore = await cpuMsOf(pid);
    const ms = await timed(work);
    return { ms, "others waited, ms": await longestWait(), "server CPU, ms": (await cpuMsOf(pid)) - cpuBefore };
  } finally {
    await bystander.terminate();
  }
}
