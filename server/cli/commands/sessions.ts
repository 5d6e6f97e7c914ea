import { realpathSync } from "node:fs";
import { Option } from "commander";
import type { Api } from "../../../lib/client";
import { XalError } from "../../../lib/errors";
import type { SessionSummary } from "../../../lib/protocol/session";
import type { Register } from "../context";
import { note, print, printable, printTable } from "../print";
import { defaultList } from "./default-list";
import { describeWarning } from "./warning";

const EVERY_SESSION = 100_000;

/** A session by its id, or by enough of the start of it. */
export async function findSession(api: Api, id: string): Promise<SessionSummary> {
  return api.call("GET /sessions/:id", { param: { id } }).catch(async (error: unknown) => {
    const all = await api.call("GET /sessions", { query: { limit: EVERY_SESSION } });
    const [only, ...others] = all.filter((session) => id.length >= 4 && session.id.startsWith(id));
    if (others.length > 0) throw new XalError(`Several sessions start with ${id}. Give more of the id.`);
    if (!only) throw error;
    return only;
  });
}

export const registerSessions: Register = (program, context) => {
  const sessions = program.command("sessions").description("list, export and delete sessions");

  defaultList(sessions)
    .description("list sessions, newest first")
    .option("--here", "only those of the current folder")
    .option("--search <words>", "only those with a message that holds all these words")
    .option("--json", "print them as JSON")
    .action(async ({ here, search, json }: { here?: boolean; search?: string; json?: boolean }) => {
      const api = await context.connect();
      const found = search
        ? (await api.call("GET /sessions/search", { query: { q: search } })).map((hit) => hit.session)
        : await api.call("GET /sessions", { query: { limit: EVERY_SESSION } });
      for (const problem of await api.call("GET /sessions/problems")) note(`Warning: ${describeWarning(problem)}`);
      const cwd = realpathSync.native(context.cwd);
      const listed = found.filter((session) => !here || session.cwd === cwd);
      if (json) return print(JSON.stringify(listed));
      if (listed.length === 0) return print(search || here ? "No session matches." : "No sessions.");
      const when = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "short" });
      printTable([
        ["ID", "UPDATED", "STATE", "FOLDER", "TITLE"],
        ...listed.map(({ id, updatedAt, status, cwd, title }) => [id, when.format(updatedAt), status, cwd, title]),
      ]);
    });

  sessions
    .command("export")
    .description("print a session")
    .argument("<id>", "its id, or the start of it")
    .addOption(new Option("--format <format>", "how to write it").choices(["markdown", "jsonl"]).default("markdown"))
    .action(async (wanted: string, { format }: { format: "markdown" | "jsonl" }) => {
      const api = await context.connect();
      const { id } = await findSession(api, wanted);
      const text = await api.call("GET /sessions/:id/export", { param: { id }, query: { format } });
      process.stdout.write(process.stdout.isTTY ? printable(text) : text);
    });

  sessions
    .command("delete")
    .description("delete sessions with their saved output and undo data")
    .argument("<id...>", "their ids, or the starts of them")
    .action(async (wanted: string[]) => {
      const api = await context.connect();
      for (const { id, title } of await Promise.all(wanted.map((each) => findSession(api, each)))) {
        await api.call("DELETE /sessions/:id", { param: { id } });
        print(`Deleted ${id}: ${printable(title)}`);
      }
    });
};
