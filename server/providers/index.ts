import type { ModelRef } from "../../lib/protocol/session";
import { createHttpClient, type HttpClient } from "../net/client";
import { networkSettingsOf } from "../net/settings";
import type { Redactor } from "../permissions/types";
import type { Profiler } from "../profiler/types";
import type { Ledger } from "../usage/ledger";
import type { Config, Env } from "../workspace/types";
import { callModel } from "./call";
import { createCallIds } from "./call-ids";
import type { AccessTokens } from "./chatgpt/tokens";
import { modelCallsSchema, modelDefaultsOf } from "./config";
import { type Connection, chooseModel, connectionNamed, resolveConnections } from "./connections";
import type { Endpoint } from "./endpoint";
import { createRemedies, type Remedies } from "./remedies";
import { type ConnectionStore, createConnectionStore } from "./store";
import type { Models } from "./types";
import type { Limits } from "./windows";
import { loadWire } from "./wires";
import { canDeferTools } from "./wires/generations";
import type { Wire } from "./wires/types";

export interface Providers {
  readonly store: ConnectionStore;
  /** The saved connections and those that this environment's key variables imply. */
  connectionsFor(env: Env): Connection[];
  endpointOf(connection: Connection, env: Env): Endpoint;
  modelsFor(options: { launch?: object; env: Env; config: Config; timeZone?: string; profiler?: Profiler }): Models;
  close(): void;
}

/** What has been learnt of one model at one address. It outlives launches. */
interface ModelState {
  wire?: Wire;
  remedies: Remedies;
  limits?: { value: Limits; until: number };
}

interface ProvidersOptions {
  home: string;
  redactor: Redactor;
  ledger: Ledger;
  changed(topic: string): void;
}

export function createProviders({ home, redactor, ledger, changed }: ProvidersOptions): Providers {
  const clients = new Map<string, HttpClient>();
  const states = new Map<string, ModelState>();
  let accessTokens: Promise<AccessTokens> | undefined;
  const assignCallIds = createCallIds();
  const store = createConnectionStore(home, redactor, () => changed("connections"));

  function connectionsFor(env: Env): Connection[] {
    const connections = resolveConnections(store.list(), env);
    redactor.add(connections.flatMap(({ apiKey }) => apiKey ?? []));
    return connections;
  }

  function endpointOf(connection: Connection, env: Env): Endpoint {
    const settings = networkSettingsOf(env);
    const key = JSON.stringify(settings);
    const client = clients.get(key) ?? createHttpClient(settings);
    clients.set(key, client);
    if (connection.preset.auth !== "sign-in") return { connection, client };
    accessTokens ??= import("./chatgpt/tokens").then(({ createAccessTokens }) => createAccessTokens(store));
    const loading = accessTokens;
    return { connection, client, accessToken: async (refused) => (await loading)({ connection, client }, refused) };
  }

  function stateOf({ name, preset, baseUrl, saved }: Connection, model: string): ModelState {
    const key = [name, preset.id, baseUrl, saved?.model, saved?.contextWindow, model].join("\n");
    const state = states.get(key) ?? { remedies: createRemedies() };
    states.set(key, state);
    return state;
  }

  function modelsFor({ launch = {}, env, config, timeZone, profiler }: Parameters<Providers["modelsFor"]>[0]): Models {
    const defaults = modelDefaultsOf(config);
    const settings = config.section(["modelCalls"], modelCallsSchema);
    const writer = ledger.writerFor(launch);
    let saved = store.list();
    let connections = connectionsFor(env);

    function current(): Connection[] {
      const latest = store.list();
      if (latest !== saved) [saved, connections] = [latest, connectionsFor(env)];
      return connections;
    }

    function reach(ref: ModelRef): { endpoint: Endpoint; state: ModelState } {
      const connection = connectionNamed(current(), ref.connection);
      return { endpoint: endpointOf(connection, env), state: stateOf(connection, ref.model) };
    }

    return {
      choose: (choice = {}) => chooseModel(current(), defaults, choice),
      service(provider) {
        const found = current().find(({ preset }) => preset.id === provider && !preset.api);
        return found && { baseUrl: found.baseUrl, apiKey: found.apiKey };
      },
      async describe(ref) {
        const { endpoint, state } = reach(ref);
        if (!state.limits || Date.now() >= state.limits.until) {
          const { limits, freshMs } = await (await import("./windows")).findLimits(endpoint, ref.model);
          state.limits = { value: limits, until: Date.now() + freshMs };
        }
        const { preset, name } = endpoint.connection;
        const defersTools = canDeferTools(preset.api, ref.model) && !state.remedies.refused.has("deferral");
        return { provider: preset.id, connection: name, model: ref.model, defersTools, ...state.limits.value };
      },
      fastVariant: (model) => ({ model, thinking: thinksUnasked(model) ? "low" : undefined }),
      async call(call) {
        const { endpoint, state } = reach(call.model);
        state.wire ??= await loadWire(endpoint.connection.preset.api ?? "chat", call.model);
        const { wire, remedies } = state;
        const context = { endpoint, wire, remedies, settings, timeZone, ledger: writer, redactor, profiler };
        const reply = await callModel(context, call);
        assignCallIds(call.session.id, call.request.history, reply.parts);
        return reply;
      },
    };
  }

  return {
    store,
    connectionsFor,
    endpointOf,
    modelsFor,
    close() {
      for (const client of clients.values()) client.close();
    },
  };
}

/** For any other model, asking for low effort would switch thinking on, or be refused. */
function thinksUnasked({ model }: ModelRef): boolean {
  return /(^|\/)(gpt-([5-9]|oss)|o\d|gemini-(2\.5|[3-9])|claude-[a-z]+-[5-9])/.test(model);
}
