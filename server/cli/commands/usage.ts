import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "../../../lib/client";
import { XalError } from "../../../lib/errors";
import { parseUsageArguments } from "../../../lib/usage/arguments";
import type { Register } from "../context";
import { print } from "../print";

const SENT_MS = 2;
const PROGRESS_EVERY_MS = 250;

/** Shows how far a long reading has come, until the result is called. */
function showProgress(api: Api): () => void {
  let stopped = false;
  const timer = setInterval(async () => {
    // A lost server is reported by the reading itself.
    const progress = await api.call("GET /usage/progress").catch(() => undefined);
    if (stopped || !progress?.total) return;
    process.stderr.write(`\rReading the ledger: ${Math.floor((100 * progress.done) / progress.total)}%`);
  }, PROGRESS_EVERY_MS);
  return () => {
    stopped = true;
    clearInterval(timer);
    process.stderr.write("\r\x1b[K");
  };
}

export const registerUsage: Register = (program, context) => {
  const command = program
    .command("usage")
    .description("show token usage and estimated cost")
    .argument("[view]", "daily, weekly or cumulative")
    .argument("[provider]", "a provider's id or alias, such as anthropic, openai, openai-api or chatgpt")
    .option("--uncached", "leave cache reads out of the chart and totals")
    .option("--json", "print the figures as JSON");

  async function show({ json, uncached }: { json?: boolean; uncached?: boolean }): Promise<void> {
    const { view, provider } = parseUsageArguments(command.args);
    const api = await context.connect();
    const stopProgress = process.stderr.isTTY ? showProgress(api) : undefined;
    const reading = api.call("GET /usage", { query: { timeZone: context.timeZone, provider } }).finally(stopProgress);
    if (json) return print(JSON.stringify(await reading, null, 2));
    // Its number formats are slow to make, so it loads while the server works.
    const [report, { renderUsage }] = await Promise.all([reading, sleep(SENT_MS).then(() => import("./usage-text"))]);
    const { isTTY, columns } = process.stdout;
    const color = Boolean(isTTY) && process.stdout.hasColors(256, context.env);
    const metric = uncached ? "uncached" : "total";
    print(renderUsage(report, { view, metric, columns: columns || 80, color }));
  }

  command.action(() =>
    show(command.opts()).catch((error: unknown) => {
      if (error instanceof XalError && error.status === 400) command.error(error.message, { exitCode: 2 });
      throw error;
    }),
  );
};
