import * as z from "zod";
import type { Config, ConfigLayer } from "../../workspace/types";

export const SERVERS_PATH = ["pluginConfig", "mcp", "servers"];
export const DEFAULT_TIMEOUT_MS = 30_000;
export const SERVER_NAME = /^[a-z][a-z0-9_-]*$/;
/** Lets a project's file name the project root without naming one machine's path. */
export const ROOT_VARIABLE = "XAL_PROJECT_ROOT";
export const ROOT_REFERENCE = `\${${ROOT_VARIABLE}}`;

const text = z.string().min(1, "must not be empty");

export const commonFields = {
  enabled: z.boolean().optional().describe("False keeps the server from connecting. Default: true."),
  timeoutMs: z
    .int()
    .positive()
    .max(86_400_000)
    .optional()
    .describe("How long connecting, listing or a silent call may take. Default: 30000."),
  disabledTools: z.array(z.string()).optional().describe("The server's own names of tools that the model never sees."),
};

export const stdioFields = {
  command: text.describe("stdio: the program to start."),
  args: z.array(z.string()).optional().describe("stdio: its arguments."),
  cwd: text.optional().describe("stdio: its directory, relative to where Xal starts."),
  env: z.record(z.string(), z.string()).optional().describe("stdio: variables to set on top of Xal's environment."),
};

export const oauthFields = {
  grant: z
    .enum(["authorization_code", "client_credentials"])
    .optional()
    .describe("client_credentials gets tokens without a user. Default: authorization_code, in the browser."),
  clientId: text.optional().describe("For a server that does not register clients by itself."),
  clientSecret: text.optional().describe("That client's secret, best given as ${NAME}."),
  privateKey: text
    .optional()
    .describe("client_credentials: a PKCS #8 key in PEM, in place of the secret. Best given as ${NAME}."),
  algorithm: text.optional().describe("What that key signs with. Default: RS256."),
  callbackPort: z.int().min(1).max(65535).optional().describe("Fixes the port of http://127.0.0.1:PORT/callback."),
  scope: text.optional().describe("Scopes to ask for, separated by spaces. Default: what the server names."),
};

export const httpFields = {
  url: text.describe("http: the server's address."),
  headers: z.record(z.string(), z.string()).optional().describe("http: headers for every request."),
  oauth: z.strictObject(oauthFields).optional().describe("http: settings for signing in. Most servers need none."),
};

const stdioServer = z.object({ transport: z.literal("stdio"), ...stdioFields, ...commonFields });
const httpServer = z.object({ transport: z.literal("http"), ...httpFields, ...commonFields });

type StdioDefinition = z.infer<typeof stdioServer>;
export type HttpDefinition = z.infer<typeof httpServer>;
export type Definition = StdioDefinition | HttpDefinition;

/** Every field is optional here, because a project's file may override a single one. */
const serverFields = z
  .strictObject({
    transport: z.enum(["stdio", "http"]).describe("stdio starts a command; http contacts a URL."),
    ...stdioFields,
    ...httpFields,
    ...commonFields,
  })
  .partial();

export const mcpConfig = z
  .strictObject({ servers: z.record(z.string(), serverFields).optional().describe("MCP servers, by name.") })
  .optional();

export interface ConfiguredServer {
  name: string;
  definition: Definition;
  /** Missing for a server that is used in this launch only. */
  layer?: ConfigLayer;
}

export function configuredServers(config: Config): ConfiguredServer[] {
  const servers = config.section(["pluginConfig", "mcp"], mcpConfig)?.servers ?? {};
  return Object.entries(servers).flatMap(([name, fields]) => {
    const path = [...SERVERS_PATH, name];
    if (!SERVER_NAME.test(name)) {
      throw config.error(
        path,
        "a server's name must begin with a lower-case letter and hold only lower-case letters, numbers, hyphens and underscores. Rename it.",
      );
    }
    // A project may switch off a server that only some of its users have.
    if (!fields.transport && fields.enabled === false) return [];
    if (!fields.transport) throw config.error(path, 'add "transport": "stdio" or "http".');

    const isStdio = fields.transport === "stdio";
    const required = isStdio ? "command" : "url";
    if (!fields[required])
      throw config.error(path, `a server with transport ${fields.transport} needs "${required}". Add it.`);
    const rank = (field: string) =>
      config.layers.findIndex(({ scope }) => scope === config.sourceOf([...path, field])?.scope);
    const stray = Object.keys(isStdio ? httpFields : stdioFields).find((field) => rank(field) >= rank("transport"));
    if (stray) throw config.error([...path, stray], `it does not apply to transport ${fields.transport}. Remove it.`);

    // A project's command means the same files from whichever of its folders Xal starts.
    const cwd = fields.cwd ?? (config.sourceOf([...path, "command"])?.scope === "project" ? ROOT_REFERENCE : undefined);
    return {
      name,
      definition: (isStdio ? stdioServer : httpServer).parse({ ...fields, cwd }),
      layer: config.sourceOf(path),
    };
  });
}
