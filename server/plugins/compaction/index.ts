import type { Session, Turn } from "../../agent/types";
import type { Plugin } from "../types";
import { readSettings } from "./config";
import { createGauge } from "./gauge";
import { recallTool } from "./recall-tool";
import type { Service } from "./service";

export const compactionPlugin: Plugin = (host) => {
  const settings = readSettings(host.config);
  const gauge = createGauge(settings);
  const service: Service = { host, settings, gauge, cycles: new WeakMap() };
  const recall = [recallTool];
  // A compaction or an undo makes a new history, so the log is asked once for each.
  const compacted = new WeakMap<object, boolean>();

  function wasCompacted(session: Session): boolean {
    const known = compacted.get(session.history) ?? session.events({ types: ["compacted"], last: 1 }).length > 0;
    compacted.set(session.history, known);
    return known;
  }

  async function beforeRequest(turn: Turn): Promise<void> {
    const model = await turn.model();
    let reading = gauge.read(turn.session, turn.buildRequest(), model);
    if (reading.limit && reading.tokens >= reading.limit.tokens)
      reading = await (await import("./automatic")).makeRoom(service, turn, model, reading);
    gauge.noteSent(turn.session, reading);
  }

  return {
    tools: (session) => (wasCompacted(session) ? recall : []),
    commands: () => [
      {
        name: "compact",
        description: "Summarise the conversation to free context",
        argumentHint: "[focus]",
        async run({ rest, session }) {
          await session.loadHistory();
          if (session.history.length === 0) return { type: "message", text: "There is nothing to compact yet." };
          const run = async (turn: Turn) => (await import("./compact")).compact(service, turn, "manual", rest.trim());
          return { type: "work", run };
        },
      },
      {
        name: "compaction-limit",
        description: "Show or set the size at which this model's context is compacted",
        argumentHint: "[tokens | percent% | off]",
        run: async ({ rest, session }) => ({
          type: "message",
          text: await (await import("./limit-command")).changeLimit(service, session, rest.trim()),
        }),
      },
    ],
    hooks: {
      beforeRequest,
      overflow: async (turn) => (await import("./automatic")).recoverFromOverflow(service, turn),
    },
    routes: async () => (await import("./routes")).compactionRoutes(service),
  };
};
