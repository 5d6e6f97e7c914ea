import type { BuiltRequest, Session, Turn } from "../../agent/types";
import type { Model } from "../../providers/types";
import type { PluginHost } from "../types";
import type { Settings } from "./config";
import type { Cycles } from "./cycles";
import type { Gauge, Reading } from "./gauge";

/** What the parts of this plugin share within a workspace. */
export interface Service {
  host: PluginHost;
  settings: Settings;
  gauge: Gauge;
  cycles: WeakMap<Turn, Cycles>;
}

/** A session's next request and its size, from outside a turn. */
export async function inspect(
  { host, gauge }: Service,
  session: Session,
): Promise<{ model?: Model; request: BuiltRequest; reading: Reading }> {
  await session.loadHistory();
  const chosen = host.models.choose(session.state().model);
  const model = chosen && (await host.models.describe(chosen));
  const request = host.sessions.buildRequest(session);
  return { model, request, reading: gauge.read(session, request, model) };
}
