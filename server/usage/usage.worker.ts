import { parentPort, workerData } from "node:worker_threads";
import { scan } from "./scan";
import { tablesOf } from "./tally";

const REPORT_EVERY_BYTES = 1_000_000;

let unreported = 0;
const result = await scan(workerData, (bytes) => {
  unreported += bytes;
  if (unreported < REPORT_EVERY_BYTES) return;
  parentPort?.postMessage(unreported);
  unreported = 0;
});

const tables = tablesOf(result.tally);
for (const table of tables) table.rows = undefined;
const arrays = [result.tally.ids.slots, result.tally.ids.owners, ...tables.map((table) => table.cells)];
parentPort?.postMessage(result, [...new Set(arrays.map((array) => array.buffer as ArrayBuffer))]);
