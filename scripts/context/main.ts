// Replays a numeric fixture under a compaction policy, makes such a fixture, or compares live runs.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Command, InvalidArgumentError, Option } from "commander";
import type { SessionSettings } from "../../lib/protocol/requests";
import { THINKING_LEVELS } from "../../lib/protocol/session";
import { print, printTable } from "../../server/cli/print";
import { writeAtomically } from "../../server/files";
import { CHECKOUT } from "../../testing/sandbox";
import { callerFolder, callerServer, fail } from "../caller";
import { readJson } from "../read-json";
import { compare, continuationsOf, type Finding, type Gates, liveResultSchema } from "./compare";
import { addTotals, fixtureSchema, formatFixture, NO_TOTALS, type Totals } from "./fixture";
import { generateFixture } from "./generate";
import { runLive } from "./live";
import { POLICIES, type PolicyName, replay, replayAll } from "./replay";
import { SCENARIOS } from "./scenarios";

interface Options extends Gates, SessionSettings {
  fixture?: string;
  policy?: PolicyName;
  json?: boolean;
  generate?: boolean;
  profiler?: string;
  sessions?: string;
  contextWindow?: number;
  output?: string;
  live?: boolean;
  scenario?: string[];
  runs: number;
  baseline?: string;
  candidate?: string;
}

const FIXTURE = join(CHECKOUT, "scripts/fixtures/context-efficiency-v1.json");

const path = (typed: string): string => resolve(callerFolder(), typed);
const readResult = (file: string) => readJson(file, liveResultSchema, "a live result");

function ratio(typed: string): number {
  if (!(Number(typed) > 0 && Number.isFinite(Number(typed)))) throw new InvalidArgumentError("Give a number above 0.");
  return Number(typed);
}

function count(typed: string): number {
  const value = ratio(typed.replace(/[,_](?=\d{3})/g, ""));
  if (!Number.isSafeInteger(value)) throw new InvalidArgumentError("Give a whole number.");
  return value;
}

function showReplay({ fixture: file, policy, contextWindow, json }: Options): void {
  const recorded = readJson(file ?? FIXTURE, fixtureSchema, "a fixture");
  if (!isDeepStrictEqual(replayAll(recorded, "legacy"), recorded.legacyBaseline))
    throw new Error(
      "The fixture's events no longer give its legacy baseline. Generate it again rather than editing it.",
    );
  const fixture = { ...recorded, contextWindow: contextWindow ?? recorded.contextWindow };
  const results = (policy ? [policy] : (["legacy", "current"] as const)).map((name) => ({
    policy: name,
    ...replayAll(fixture, name),
    workloads: fixture.workloads.map((workload) => ({ name: workload.name, ...replay(workload, fixture, name) })),
  }));
  const baseline = replayAll(fixture, "legacy");
  const observed = recorded.workloads.map((workload) => workload.observed).reduce(addTotals, NO_TOTALS);
  if (json) {
    print(JSON.stringify({ contextWindow: fixture.contextWindow, baseline, observed, results }, null, 2));
    return;
  }

  const cells = ({ requests, compactions, largestRequest, inputTokens }: Totals): string[] =>
    [requests, compactions, largestRequest, inputTokens].map((value) => value.toLocaleString("en"));
  print(`Estimated tokens, in a window of ${fixture.contextWindow.toLocaleString("en")}\n`);
  printTable([
    ["POLICY", "WORKLOAD", "REQUESTS", "COMPACTIONS", "LARGEST", "INPUT TOKENS", "OF LEGACY"],
    ...results.flatMap((result) => [
      ...result.workloads.map((workload) => [result.policy, workload.name, ...cells(workload)]),
      [result.policy, "all", ...cells(result), `${((100 * result.inputTokens) / baseline.inputTokens).toFixed(1)}%`],
    ]),
    ["as recorded", "all", ...cells(observed)],
  ]);
}

function generate({ profiler, sessions, contextWindow, output }: Options): void {
  if (!profiler || !sessions || !contextWindow || !output)
    throw new Error("--generate needs --profiler, --sessions, --context-window and --output.");
  const fixture = generateFixture({ profiler, sessions, contextWindow });
  writeAtomically(output, formatFixture(fixture), 0o644);
  print(`Wrote ${output}. Workloads: ${fixture.workloads.length}.`);
}

function judge(findings: Finding[]): void {
  for (const { text, passed } of findings)
    print(`${passed === undefined ? "note" : passed ? "ok  " : "FAIL"}  ${text}`);
  if (findings.some(({ passed }) => passed === false)) process.exitCode = 1;
}

async function live(options: Options): Promise<void> {
  const { output, provider, connection, model, thinking, runs, scenario: names } = options;
  if (!output) throw new Error("--live needs --output, for its result.");
  if (!existsSync(dirname(output))) throw new Error(`The folder ${dirname(output)} does not exist.`);
  const baseline = options.baseline ? readResult(options.baseline) : undefined;
  const settings = { provider, connection, model, thinking };
  const result = await runLive(await callerServer(), { settings, runs, names, baseline });
  writeAtomically(output, `${JSON.stringify(result, null, 2)}\n`, 0o644);
  judge(baseline ? compare(baseline, result, options) : continuationsOf(result));
}

async function main(options: Options): Promise<void> {
  const { baseline, candidate } = options;
  if (options.generate) generate(options);
  else if (options.live) await live(options);
  else if (baseline && candidate) judge(compare(readResult(baseline), readResult(candidate), options));
  else if (baseline || candidate) throw new Error("Give --baseline with either --live or --candidate.");
  else if (options.profiler || options.sessions || options.output) throw new Error("Add --generate or --live.");
  else showReplay(options);
}

await new Command("npm run benchmark:context --")
  .description("Measures the input tokens that compaction policies send.")
  .optionsGroup("Replay:")
  .option("--fixture <file>", "default: the committed one", path)
  .addOption(new Option("--policy <name>", "default: both").choices(Object.keys(POLICIES)))
  .option("--context-window <tokens>", "default: the fixture's", count)
  .option("--json", "print the figures as JSON")
  .optionsGroup("Making a fixture:")
  .addOption(new Option("--generate", "also needs --context-window").conflicts(["live", "fixture", "baseline"]))
  .option("--profiler <folder>", "profiles from --profile", path)
  .option("--sessions <folder>", "their sessions: a Xal home, or JSONL exports", path)
  .option("--output <file>", "where the fixture or the live result goes", path)
  .optionsGroup("Live runs, which spend real tokens:")
  .addOption(new Option("--live", "run the scenarios").conflicts(["fixture", "policy", "candidate", "contextWindow"]))
  .option("--provider <id>")
  .option("--connection <name>")
  .option("--model <id>")
  .addOption(new Option("--thinking <level>").choices(THINKING_LEVELS))
  .addOption(new Option("--scenario <name...>", "default: all").choices(SCENARIOS.map(({ name }) => name)))
  .option("--runs <count>", "of each scenario", count, 3)
  .option("--baseline <file>", "an earlier live result to compare with", path)
  .option("--candidate <file>", "a saved result to compare, instead of running", path)
  .option("--max-input-ratio <ratio>", "of summed input tokens to the baseline's", ratio, 1.05)
  .option("--max-latency-ratio <ratio>", "of each scenario's time to the baseline's", ratio, 1.25)
  .showHelpAfterError()
  .action(main)
  .parseAsync()
  .catch(fail);
