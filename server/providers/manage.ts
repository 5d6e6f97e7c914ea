import { messageOf, XalError } from "../../lib/errors";
import { valueAt } from "../../lib/json";
import type { Connected, ConnectionCheck, ConnectionInfo, ModelInfo, ModelList } from "../../lib/protocol/connections";
import type { PluginHost } from "../plugins/types";
import { listModels } from "./catalog";
import { revoke } from "./chatgpt/tokens";
import { modelDefaultsOf } from "./config";
import type { ConnectRequest } from "./connect-request";
import {
  type Connection,
  chooseModel,
  connectionNamed,
  defaultConnection,
  lacksKey,
  resolveConnection,
} from "./connections";
import { askJson } from "./endpoint";
import type { Providers } from "./index";
import { presetOf } from "./presets";
import type { SavedConnection } from "./store";
import { ModelError } from "./types";

export function describeConnections(providers: Providers, host: PluginHost): ConnectionInfo[] {
  const all = providers.connectionsFor(host.launch.env);
  const defaults = modelDefaultsOf(host.config);
  const usual = defaultConnection(all, defaults);
  return all.map((connection) => {
    const info = infoOf(connection, connection === usual);
    return info.isDefault ? { ...info, model: defaults.model ?? info.model } : info;
  });
}

function infoOf(
  { name, preset, baseUrl, saved, apiKey, keyVariable, model }: Connection,
  isDefault: boolean,
): ConnectionInfo {
  return {
    name,
    provider: preset.id,
    baseUrl,
    saved: saved !== undefined,
    credential: keyVariable ? "variable" : apiKey ? "saved" : saved?.tokens ? "signed-in" : "none",
    account: saved?.tokens?.email,
    keyVariable,
    model,
    contextWindow: saved?.contextWindow,
    chat: preset.api !== undefined,
    isDefault,
  };
}

export function listAllModels(providers: Providers, host: PluginHost, only?: string): Promise<ModelList[]> {
  const { env } = host.launch;
  const all = providers.connectionsFor(env);
  const asked = only === undefined ? all : [connectionNamed(all, only)];
  return Promise.all(
    asked
      .filter(({ preset }) => preset.api)
      .map(async (connection) => {
        const { name, preset, model, saved } = connection;
        const list: ModelList = { connection: name, provider: preset.id, models: [] };
        try {
          list.models = await listModels(providers.endpointOf(connection, env));
        } catch (error) {
          list.error = host.redactor.text(messageOf(error));
          if (error instanceof ModelError && error.detail.kind === "unavailable") list.unreachable = true;
        }
        if (lacks(list.models, saved?.model)) list.unlisted = saved?.model;
        const own = saved?.model ?? (list.error && model);
        const listed = list.models.find(({ id }) => id === own);
        if (listed) listed.contextWindow = saved?.contextWindow ?? listed.contextWindow;
        else if (own) list.models.unshift({ id: own, contextWindow: saved?.contextWindow });
        return list;
      }),
  );
}

/** The connection that a request describes. One that it replaces lends what is left out, if it is to the same place. */
export function draftOf(
  providers: Providers,
  host: PluginHost,
  request: ConnectRequest,
): Connection & { saved: SavedConnection } {
  const { env } = host.launch;
  const preset = presetOf(request.provider);
  if (request.apiKey && preset.auth === "sign-in") throw new XalError(`${preset.label} takes a sign-in, not a key.`);
  const wanted = request.name ?? preset.id;
  const earlier = providers.store.list().find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (earlier && earlier.provider !== preset.id) {
    throw new XalError(
      `"${earlier.name}" is already a connection to ${earlier.provider}. Choose another name, or remove it first.`,
      409,
    );
  }
  const name = earlier?.name ?? wanted;
  const address = request.baseUrl ?? earlier?.baseUrl;
  const { baseUrl } = resolveConnection(preset, env, { name, provider: preset.id, baseUrl: address });
  const kept = earlier?.baseUrl === baseUrl ? earlier : undefined;
  const apiKey = request.apiKey ?? kept?.apiKey;
  const model = request.model ?? kept?.model;
  if (apiKey) host.redactor.add([apiKey]);
  const saved = {
    ...kept,
    name,
    provider: preset.id,
    // A saved key stays with the address that it was given for, whatever a later launch's variables say.
    baseUrl: apiKey || address || preset.auth !== "key" ? baseUrl : undefined,
    apiKey,
    model,
    contextWindow: request.contextWindow ?? (model === kept?.model ? kept?.contextWindow : undefined),
  };
  return { ...resolveConnection(preset, env, saved), saved };
}

/** Throws if the key is refused. */
export async function checkConnection(
  providers: Providers,
  host: PluginHost,
  request: ConnectRequest,
): Promise<ConnectionCheck> {
  const connection = draftOf(providers, host, request);
  const { preset, baseUrl } = connection;
  if (lacksKey(connection))
    throw new XalError(`${preset.label} needs an API key. Give one, or set ${preset.keyVariables?.[0]}.`, 422);
  if (!preset.api) return { models: [] };
  const endpoint = providers.endpointOf(connection, host.launch.env);
  try {
    // OpenRouter lists its models to anyone, so the list says nothing of the key.
    if (preset.id === "openrouter")
      await askJson(endpoint, `${baseUrl}/key`, AbortSignal.timeout(10_000)).catch(throwIfRefused);
    const models = await listModels(endpoint);
    const usual = models.find(({ id }) => id === connection.model);
    return { models, suggested: (usual ?? models[0])?.id };
  } catch (error) {
    const problem = host.redactor.text(messageOf(error));
    if (isRefusedKey(error)) throw new XalError(problem.replace(/, and save it with .*/, "."), 422);
    return { models: [], suggested: connection.model, problem };
  }
}

// A 403 is no proof: restricted keys may call models without being allowed to list them.
function isRefusedKey(error: unknown): boolean {
  return error instanceof ModelError && error.detail.kind === "auth" && !error.message.includes("answered 403");
}

function throwIfRefused(error: unknown): void {
  if (isRefusedKey(error)) throw error;
}

export async function addConnection(
  providers: Providers,
  host: PluginHost,
  request: ConnectRequest,
): Promise<Connected> {
  const { models, suggested, problem } = await checkConnection(providers, host, request);
  const { saved, preset } = draftOf(providers, host, request);
  const model = saved.model ?? suggested;
  if (preset.api && !model) {
    const why = problem ?? `${preset.label} lists no models.`;
    throw new XalError(`${why} To save the connection anyway, name its model.`, 422);
  }
  providers.store.save({ ...saved, model });
  if (preset.api && model) await saveDefault(host, saved.name, model);
  return {
    connection: infoOf(resolveConnection(preset, host.launch.env, { ...saved, model }), preset.api !== undefined),
    warning: problem ?? (lacks(models, model) ? `${saved.name} does not list the model "${model}".` : undefined),
  };
}

/** Returns a warning if a sign-in could not be ended at the provider too. */
export async function removeConnection(
  providers: Providers,
  host: PluginHost,
  name: string,
): Promise<string | undefined> {
  const connection = connectionNamed(providers.connectionsFor(host.launch.env), name);
  if (!connection.saved) {
    throw new XalError(`"${name}" is not saved: it comes from ${connection.keyVariable}. Unset that variable.`, 409);
  }
  providers.store.remove(connection.name);
  const own = host.config.layers.find(({ scope }) => scope === "user")?.data;
  if (valueAt(own, ["defaults", "connection"]) === connection.name) await saveDefault(host);
  const { tokens } = connection.saved;
  return tokens && revoke(providers.endpointOf(connection, host.launch.env), tokens);
}

export async function makeDefault(providers: Providers, host: PluginHost, connection: string, model?: string) {
  const ref = chooseModel(providers.connectionsFor(host.launch.env), {}, { connection, model });
  await saveDefault(host, ref?.connection, ref?.model);
}

async function saveDefault(host: PluginHost, connection?: string, model?: string): Promise<void> {
  await host.editConfig("user", [
    { path: ["defaults", "connection"], value: connection },
    { path: ["defaults", "model"], value: model },
  ]);
  host.changed("connections");
}

function lacks(models: ModelInfo[], model: string | undefined): boolean {
  return models.length > 0 && !models.some(({ id }) => id === model || id === `${model}:latest`);
}
