import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { XalError } from "../../../lib/errors";
import { expandVariables, variablesIn } from "../../workspace/expand";
import { steadyVariables } from "../../workspace/steady-variables";
import type { Env } from "../../workspace/types";
import type { PluginHost } from "../types";
import { type Definition, ROOT_VARIABLE } from "./config";

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

function mapValues(record: Record<string, string> | undefined, change: (text: string) => string) {
  return record && Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** Applies `change` to every text in which variables expand. */
export function mapTexts(definition: Definition, change: (text: string) => string): Definition {
  if (definition.transport === "stdio") {
    const { command, args, cwd, env } = definition;
    return {
      ...definition,
      command: change(command),
      args: args?.map(change),
      cwd: cwd && change(cwd),
      env: mapValues(env, change),
    };
  }
  const { url, headers, oauth } = definition;
  return {
    ...definition,
    url: change(url),
    headers: mapValues(headers, change),
    oauth: oauth && {
      ...oauth,
      clientId: oauth.clientId && change(oauth.clientId),
      clientSecret: oauth.clientSecret && change(oauth.clientSecret),
      privateKey: oauth.privateKey && change(oauth.privateKey),
    },
  };
}

export function variablesOf(definition: Definition): string[] {
  const names = new Set<string>();
  mapTexts(definition, (text) => {
    for (const name of variablesIn(text)) names.add(name);
    return text;
  });
  return [...names];
}

/** A command's variables, or a URL's headers. */
export function valuesOf(definition: Definition): Record<string, string> {
  return (definition.transport === "stdio" ? definition.env : definition.headers) ?? {};
}

/** The URL, or the command line with the quotes that show where each argument ends. */
export function targetOf(definition: Definition): string {
  if (definition.transport === "http") return definition.url;
  return [definition.command, ...(definition.args ?? [])]
    .map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)))
    .join(" ");
}

/** Expands the variables and gives every secret among them to the redactor. Throws if the server cannot start so. */
export function resolveDefinition(definition: Definition, { launch, root, redactor }: PluginHost): Definition {
  const env: Env = { ...launch.env, [ROOT_VARIABLE]: root };
  const resolved = mapTexts(definition, (text) => expandVariables(text, env));

  redactor.addSecretLike(valuesOf(resolved));
  for (const name of variablesOf(definition)) redactor.addSecretLike({ [name]: env[name] ?? "" });
  // In "Authorization: Bearer ${X}", X alone is the secret, whatever it is called.
  for (const [key, value] of Object.entries(valuesOf(definition))) {
    for (const name of variablesIn(value)) redactor.addSecretLike({ [key]: env[name] ?? "" });
  }

  if (resolved.transport === "stdio") return { ...resolved, cwd: resolve(launch.cwd, resolved.cwd ?? ".") };
  const { grant, clientId, clientSecret, privateKey } = resolved.oauth ?? {};
  redactor.add([clientSecret, privateKey].flatMap((secret) => secret || []));
  if (grant === "client_credentials" && !(clientId && (clientSecret || privateKey))) {
    throw new XalError("Client credentials need oauth.clientId, and oauth.clientSecret or oauth.privateKey.");
  }
  const url = URL.canParse(resolved.url) ? new URL(resolved.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new XalError("Its url is not an http:// or https:// address.");
  if (url.username || url.password) throw new XalError("Its url holds a password. Use an Authorization header.");
  redactor.addSecretLike({ url: url.href });
  return resolved;
}

/** Equal for launches that can use one connection. */
export function sharingKey(name: string, resolved: Definition, env: Env): string {
  return `mcp:${digestOf([name, resolved, steadyVariables(env)])}`;
}
