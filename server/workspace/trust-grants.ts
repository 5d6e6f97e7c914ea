import { valueAt } from "../../lib/json";
import type { Json } from "../../lib/protocol/events";
import type { TrustItem, TrustKind } from "../../lib/protocol/trust";
import { digestOf } from "../permissions/project-store";
import { secretLikeValues } from "../permissions/secrets";

/** Something in a project's configuration that runs, connects or allows. `id` changes whenever its effect may. */
export interface Grant extends TrustItem {
  id: string;
}

/** Fields of a server that only tune or narrow it. Any other can change what runs. */
const HARMLESS_FIELDS = new Set(["timeoutMs", "enabled", "disabledTools", "rootMarkers"]);
const ENDPOINT_KEY = /(url|uri|endpoint|proxy|host)s?$/i;
const COMMAND_KEY = /^(commands?|cmd|args|env|exec|executable|shell|scripts?|hooks?)$|[a-z](Command|Hook|Script)s?$/;
const JUDGED_APART = new Set([
  "plugins",
  "permissions",
  "modes",
  "redaction",
  "pluginConfig.mcp.servers",
  "pluginConfig.lsp.servers",
]);

export function grantsOf(config: Json): Grant[] {
  return [
    ...serverGrants(config, "mcp", "MCP server"),
    ...serverGrants(config, "lsp", "Language server"),
    ...[valueAt(config, ["plugins"]) ?? []].flat().map((plugin) => grant("plugin", textOf(plugin))),
    ...stringsAt(config, ["permissions", "allow"]).map((rule) => grant("permission", "Allow", rule)),
    ...entriesOf(valueAt(config, ["modes"])).flatMap(([name, mode]) => [
      grant("permission", `Mode ${name}`, `built on ${textOf(valueAt(mode, ["base"]) ?? "normal")}`),
      ...stringsAt(mode, ["allow"]).map((rule) => grant("permission", `Allow in mode ${name}`, rule)),
    ]),
    ...leavesOf(config, []).flatMap(([path, value]) => {
      const kind = kindOfSetting(path);
      return kind === "setting" ? [] : [grant(kind, path.join("."), textOf(value))];
    }),
  ];
}

export const pluginsOf = (config: Json): string[] => stringsAt(config, ["plugins"]);

/** The `deny` and `ask` rules. Losing one is gaining a permission. */
export function restrictionsOf(config: Json): string[] {
  const modes = entriesOf(valueAt(config, ["modes"])).map(([name]) => ["modes", name]);
  return [["permissions"], ...modes].flatMap((owner) =>
    ["deny", "ask"].flatMap((list) =>
      stringsAt(config, [...owner, list]).map((rule) => `${list} ${rule}${owner[1] ? ` in mode ${owner[1]}` : ""}`),
    ),
  );
}

/** The rest of the configuration, which is shown but never asked about again. */
export function settingsOf(config: Json): TrustItem[] {
  return [
    ...restrictionsOf(config).map((detail): TrustItem => ({ kind: "setting", name: "Rule", detail })),
    ...leavesOf(config, [])
      .filter(([path]) => kindOfSetting(path) === "setting" && path[0] !== "$schema")
      .map(
        ([path, value]): TrustItem => ({
          kind: "setting",
          name: path.join("."),
          detail: hidesSecret(path.at(-1) ?? "", textOf(value)) ? "…" : textOf(value),
        }),
      ),
  ];
}

/** What a server's entry would run or reach. Values that look secret are left out. */
export function describeServer(server: Json): string {
  const at = (key: string) => valueAt(server, [key]);
  const line = [at("command") ?? [], at("args") ?? []]
    .flat()
    .map((word) => (/^\S+$/.test(textOf(word)) ? textOf(word) : JSON.stringify(word)));
  const others = entriesOf(server).flatMap(([key, value]) => {
    if (["command", "args", "url", "transport", "type"].includes(key) || HARMLESS_FIELDS.has(key)) return [];
    if (key !== "env" && key !== "headers" && key !== "oauth") return [`${key}: ${textOf(value)}`];
    const shown = entriesOf(value).map(([name, text]) =>
      hidesSecret(name, textOf(text)) ? `${name}=…` : `${name}=${textOf(text)}`,
    );
    return shown.length > 0 ? [`${key}: ${shown.join(", ")}`] : [];
  });
  return [line.join(" "), withoutSecrets(textOf(at("url") ?? "")), ...others].filter(Boolean).join("\n");
}

function withoutSecrets(url: string): string {
  return url
    .replace(/^(\w+:\/\/[^:/?#\\@]*:)[^/?#\\@]+@/, "$1…@")
    .replace(/(?<=[?&])([\w-]+)=([^&#]+)/g, (pair, name: string, value: string) =>
      hidesSecret(name, value) ? `${name}=…` : pair,
    );
}

function hidesSecret(name: string, value: string): boolean {
  return !/[$]\{|\s-|^-/.test(value) && secretLikeValues({ [name]: value }).length > 0;
}

function serverGrants(config: Json, plugin: string, label: string): Grant[] {
  return entriesOf(valueAt(config, ["pluginConfig", plugin, "servers"])).flatMap(([name, server]) => {
    const enabled = valueAt(server, ["enabled"]);
    const fields = entriesOf(server).filter(([key]) => !HARMLESS_FIELDS.has(key));
    // `enabled: true` alone switches on a server that the user defined and switched off.
    if (enabled === false || (fields.length === 0 && enabled !== true)) return [];
    const remote = valueAt(server, ["url"]) !== undefined && valueAt(server, ["command"]) === undefined;
    const item = grant(remote ? "endpoint" : "command", `${label} ${name}`, describeServer(server) || "enabled");
    return [{ ...item, id: digestOf(canonical([plugin, name, enabled ?? null, Object.fromEntries(fields)])) }];
  });
}

function kindOfSetting(path: string[]): TrustKind {
  if (path.join(".") === "defaults.mode") return "permission";
  if (path.some((key) => COMMAND_KEY.test(key))) return "command";
  return path.some((key) => ENDPOINT_KEY.test(key)) ? "endpoint" : "setting";
}

function leavesOf(value: Json, path: string[]): [string[], Json][] {
  if (JUDGED_APART.has(path.join("."))) return [];
  const isBranch = Array.isArray(value) ? value.some((item) => typeof item === "object") : typeof value === "object";
  return isBranch ? entriesOf(value).flatMap(([key, item]) => leavesOf(item, [...path, key])) : [[path, value]];
}

function grant(kind: TrustKind, name: string, detail?: string): Grant {
  return { kind, name, detail, id: digestOf(JSON.stringify([kind, name, detail])) };
}

export function entriesOf(value: Json | undefined): [string, Json][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

function stringsAt(data: Json, path: string[]): string[] {
  return [valueAt(data, path)].flat().filter((item) => typeof item === "string");
}

function textOf(value: Json): string {
  return typeof value === "string" ? value : canonical(value);
}

/** The same text whatever the order of keys. */
function canonical(value: Json): string {
  return JSON.stringify(value, (_, item: Json) =>
    typeof item === "object" && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}
