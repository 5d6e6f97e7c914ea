import { parentPort, workerData } from "node:worker_threads";
import { type Excerpts, patchOf } from "./hunks";

parentPort?.postMessage(patchOf(workerData as Excerpts));
