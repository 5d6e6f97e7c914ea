import { parentPort } from "node:worker_threads";
import { type CopyJob, copyIntoSpool } from "./spool-frames";

parentPort?.once("message", (job: CopyJob) => {
  for (const copied of copyIntoSpool(job)) parentPort?.postMessage(copied);
});
