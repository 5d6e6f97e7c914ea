import { join } from "node:path";
import { type Sandbox, XAL_BIN } from "../../../testing/sandbox";
import { call, SCRIPTED_MODEL as MODEL, type Reply } from "../../../testing/scripted-model";
import type { BenchOptions } from "../lib/figures";

const WINDOW = 100_000_000;

export interface McpServer {
  command: string;
  args: string[];
}

/** How to point an agent at the scripted model, run it headless without approvals, and call its tools. */
export interface Entrant {
  /** The program and its first arguments. */
  command(options: BenchOptions): string[];
  /** Returns variables for its runs. */
  configure(box: Sandbox, mcp?: McpServer): Promise<Record<string, string>>;
  headless: string[];
  /** Runs between the unmeasured run and the measured one. */
  cool?(box: Sandbox): Promise<unknown>;
  shell(command: string): Reply;
  read(path: string): Reply;
  edit(path: string, old: string, next: string): Reply;
}

const installed =
  (name: string) =>
  ({ peers = "" }: BenchOptions) => [join(peers, "node_modules", ".bin", name)];

const xal: Entrant = {
  command: () => [process.execPath, XAL_BIN],
  async configure(box, mcp) {
    if (mcp)
      box.write(join(box.home, "config.json"), {
        pluginConfig: { mcp: { servers: { bench: { transport: "stdio", ...mcp } } } },
      });
    await box.xal([
      "connect",
      "openai-compatible",
      "bench",
      "--base-url",
      box.model.url,
      "--model",
      MODEL,
      "--context-window",
      `${WINDOW}`,
    ]);
    return {};
  },
  headless: ["run", "--mode", "yolo", "--format", "jsonl"],
  shell: (command) => call("bash", { command }),
  read: (path) => call("read", { path }),
  edit: (path, old, next) => call("edit", { path, old, new: next }),
};

export const opencode: Entrant = {
  command: installed("opencode"),
  async configure({ userHome, model, write }, mcp) {
    const inSettings = (name: string): string => join(userHome, ".config", "opencode", name);
    const bench = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: model.url, apiKey: "none" },
      models: { [MODEL]: { tool_call: true, limit: { context: WINDOW, output: 32_000 } } },
    };
    write(inSettings("opencode.json"), {
      provider: { bench },
      enabled_providers: ["bench"],
      model: `bench/${MODEL}`,
      permission: "allow",
      share: "disabled",
      mcp: mcp && { bench: { type: "local", command: [mcp.command, ...mcp.args] } },
    });
    // Unless its plugin package looks installed, every start tries to fetch it.
    const manifest = { dependencies: { "@opencode-ai/plugin": "*" } };
    write(inSettings("package.json"), manifest);
    write(inSettings("package-lock.json"), { lockfileVersion: 3, packages: { "": manifest } });
    write(inSettings("node_modules/.empty"), "");
    return Object.fromEntries(
      ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map((name) => [
        `OPENCODE_DISABLE_${name}`,
        "1",
      ]),
    );
  },
  headless: ["run", "--format", "json"],
  shell: (command) => call("bash", { command, description: "Benchmark step" }),
  read: (path) => call("read", { filePath: path }),
  edit: (path, old, next) => call("edit", { filePath: path, oldString: old, newString: next }),
};

const pi: Entrant = {
  ...xal,
  command: (options) => [options.node ?? process.execPath, ...installed("pi")(options)],
  async configure({ userHome, model, write }, mcp) {
    const bench = {
      api: "openai-completions",
      baseUrl: model.url,
      apiKey: "none",
      models: [{ id: MODEL, contextWindow: WINDOW, maxTokens: 32_000 }],
    };
    write(join(userHome, ".pi/agent/models.json"), { providers: { bench } });
    if (mcp) write(join(userHome, ".pi/agent/mcp.json"), { mcpServers: { bench: mcp } });
    return { PI_TELEMETRY: "0", PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1" };
  },
  headless: ["--mode", "json", "--provider", "bench", "--model", MODEL, "--print"],
  edit: (path, old, next) => call("edit", { path, edits: [{ oldText: old, newText: next }] }),
};

const CODEX_ONLINE =
  "apps plugins remote_plugin daemon_updates in_app_updates model_catalog_lookup api_key_model_discovery";
const codexShell = (cmd: string): Reply => call("exec_command", { cmd });

const codex: Entrant = {
  command: installed("codex"),
  async configure({ userHome, model, write }, mcp) {
    const settings = {
      model: MODEL,
      model_provider: "bench",
      model_context_window: WINDOW,
      "model_providers.bench.name": "bench",
      "model_providers.bench.base_url": model.url,
      "model_providers.bench.wire_api": "responses",
      "otel.metrics_exporter": "none",
      ...Object.fromEntries(
        [
          "check_for_update_on_startup",
          "analytics.enabled",
          "feedback.enabled",
          ...CODEX_ONLINE.split(" ").map((name) => `features.${name}`),
        ].map((key) => [key, false]),
      ),
      ...(mcp && { "mcp_servers.bench.command": mcp.command, "mcp_servers.bench.args": mcp.args }),
    };
    write(
      join(userHome, ".codex/config.toml"),
      Object.entries(settings)
        .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
        .join(""),
    );
    return {};
  },
  headless: ["exec", "--dangerously-bypass-approvals-and-sandbox", "--json"],
  shell: codexShell,
  read: (path) => codexShell(`cat ${path}`),
  edit: (path, old, next) =>
    codexShell(
      [
        "apply_patch <<'END'",
        "*** Begin Patch",
        `*** Update File: ${path}`,
        "@@",
        `-${old}`,
        `+${next}`,
        "*** End Patch",
        "END",
      ].join("\n"),
    ),
};

export const OURS: Record<string, Entrant> = { xal, "xal-cold": { ...xal, cool: (box) => box.xal(["stop"]) } };
export const PEERS: Record<string, Entrant> = { opencode, pi, codex };
