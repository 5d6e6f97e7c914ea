import { readFileSync } from "node:fs";
import type * as z from "zod";
import { messageOf, XalError } from "../../lib/errors";
import type { Session } from "../agent/types";
import { displayPath } from "../files";
import { REDACTED } from "../permissions/redactor";
import type { PluginHost } from "../plugins/types";
import { occurrences, patchBetween } from "./patch";
import { formatSize, isBinary, requireRegularFile, resolvePath, statIfPresent } from "./paths";
import { saveFile } from "./save";
import { addsRedactedLine, knowledgeOf, MAX_FILE_BYTES, markSeen } from "./seen";
import { viewOf } from "./splice";
import type { Tool } from "./types";

export interface Target {
  path: string;
  shown: string;
  cwd: string;
  /** Missing if there is no such file yet. */
  existing?: { bytes: Buffer; view: string; knowledge: ReturnType<typeof knowledgeOf> };
}

interface FileChanger<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** The file's new bytes. Throws if the change cannot be made. */
  change(input: Input, target: Target): Buffer;
}

const textOf = (bytes: Buffer) => (isBinary(bytes) ? "" : viewOf(bytes));
const markersIn = (text: string) => occurrences(text, REDACTED).length;

/** What `write` and `edit` share. Nothing is awaited between reading a file and saving it, so no change is lost. */
export function fileChangingTool<Input extends { path: string }>(
  host: PluginHost,
  { change, ...described }: FileChanger<Input>,
): Tool<Input> {
  function plan(input: Input, session: Session) {
    const { cwd } = session;
    const path = resolvePath(host, cwd, input.path);
    const shown = displayPath(cwd, path);
    const stats = statIfPresent(path);
    let existing: Target["existing"];
    if (stats) {
      requireRegularFile(stats, shown);
      if (stats.size > MAX_FILE_BYTES) {
        throw new XalError(`${shown} is over ${formatSize(MAX_FILE_BYTES)}. Change it with bash.`);
      }
      const bytes = readFileSync(path);
      existing = { bytes, view: textOf(bytes), knowledge: knowledgeOf(session, path, bytes) };
    }
    const bytes = change(input, { path, shown, cwd, existing });
    const [before, after] = [existing?.view ?? "", textOf(bytes)];
    // Redacted before the comparison, which would break up a secret of several lines.
    const [safeBefore, safeAfter] = [host.redactor.text(before), host.redactor.text(after)];
    const hiddenBefore = markersIn(safeBefore) - markersIn(before);
    const newMarkers = markersIn(after) - markersIn(before);
    if ((hiddenBefore > 0 && newMarkers > 0) || addsRedactedLine(session, before, after)) {
      throw new XalError(
        `${REDACTED} stands for a secret, which ${shown} would lose. Edit only the text around it, or copy it with bash.`,
      );
    }
    return { path, shown, stats, existing, bytes, newMarkers, compare: () => patchBetween(safeBefore, safeAfter) };
  }

  return {
    ...described,
    readOnly: false,
    subject: ({ path }, cwd) => ({ kind: "write", path: resolvePath(host, cwd, path) }),
    preview: async (input, { session }) => (await plan(input, session).compare()).patch,
    async run(input, { session }) {
      const { path, shown, stats, existing, bytes, newMarkers, compare } = plan(input, session);
      if (existing?.bytes.equals(bytes)) {
        return { output: `${shown} already has this text. Line ends are kept; convert them with bash.` };
      }
      try {
        saveFile(path, bytes, stats);
      } catch (error) {
        throw new XalError(`Could not write ${shown}: ${messageOf(error)}`, 500, { cause: error });
      }
      // An edit of a file that changed unseen must not license overwriting that change.
      if (!existing?.bytes.length || existing.knowledge === "current") markSeen(session, path, bytes);
      const diff = await compare();
      const lines = [existing ? `Changed ${shown} (+${diff.added} -${diff.removed})` : `Created ${shown}`];
      if (existing?.knowledge === "stale") lines.push("It also has other changes that you have not read.");
      if (newMarkers > 0) lines.push(`${REDACTED} was written as plain text. To copy a secret, use bash.`);
      return { output: lines.join("\n"), details: { kind: "diff", path: shown, ...diff, created: !existing } };
    },
  };
}
