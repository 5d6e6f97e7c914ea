import { InvalidArgumentError } from "commander";
import type { Api } from "../../../lib/client";
import { XalError } from "../../../lib/errors";
import {
  CHATGPT_USAGE_URL,
  type Connected,
  describeCredential,
  type ProviderInfo,
  type SignIn,
} from "../../../lib/protocol/connections";
import { formatTokens } from "../../../lib/tokens";
import { openBrowser } from "../browser";
import type { CliContext, Register } from "../context";
import { note, oneLine, print, printTable } from "../print";

interface ConnectOptions {
  baseUrl?: string;
  model?: string;
  contextWindow?: number;
  apiKeyEnv?: string;
  open: boolean;
}

const CONNECT_HELP = `
Providers:
  anthropic, openai, google, openrouter, deepseek, xai   need a key
  chatgpt                                                signs in to your ChatGPT plan
  ollama, lmstudio, llamacpp                             run on this machine
  openai-compatible                                      any other server, with --base-url
  typesafe                                               a key for compaction; no chat models

The key comes from --api-key-env, standard input or a hidden prompt. Without one, the provider's usual
variable (such as ANTHROPIC_API_KEY) is read at each launch.

Examples:
  xal connect anthropic
  xal connect openai work < key.txt
  xal connect openai-compatible local --base-url http://127.0.0.1:8000/v1 --model qwen3 --context-window 32768`;

export const registerConnections: Register = (program, context) => {
  program
    .command("connect")
    .description("connect a model provider and make it the default")
    .argument("<provider>", "see the list below")
    .argument("[name]", "a name for the connection (default: the provider's)")
    .option("--base-url <url>", "the server's address")
    .option("--model <model>", "the model to use by default")
    .option("--context-window <tokens>", "that model's window, where the provider does not say", parseTokens)
    .option("--api-key-env <variable>", "save the key that this environment variable holds")
    .option("--no-open", "print the sign-in address without opening a browser")
    .addHelpText("after", CONNECT_HELP)
    .showHelpAfterError(CONNECT_HELP)
    .action((provider: string, name: string | undefined, options: ConnectOptions) =>
      connect(context, provider, name, options),
    );

  program
    .command("connections")
    .description("list the connections; * marks the default")
    .option("--json", "print JSON")
    .action(({ json }: { json?: boolean }) =>
      context.inWorkspace(async (api, { id }) => {
        const all = await api.call("GET /workspaces/:id/connections", { param: { id } });
        if (json) return print(JSON.stringify(all));
        if (all.length === 0) return print("No connections. Add one with `xal connect PROVIDER`.");
        printTable(
          all.map((each) => [
            each.isDefault ? "*" : "",
            each.name,
            each.provider,
            each.model ?? "-",
            describeCredential(each),
            each.baseUrl,
          ]),
        );
      }),
    );

  program
    .command("logout")
    .description("remove a connection and its key")
    .argument("<name>", "a name from `xal connections`")
    .action((name: string) =>
      context.inWorkspace(async (api, { id }) => {
        const { warning } = await api.call("DELETE /workspaces/:id/connections/:name", { param: { id, name } });
        if (warning) note(`Warning: ${warning}`);
        print(`Removed ${name}.`);
      }),
    );

  program
    .command("models")
    .description("list the models that each connection offers; * marks the default")
    .argument("[connection]", "list only this one's")
    .option("--json", "print JSON")
    .action((connection: string | undefined, { json }: { json?: boolean }) =>
      context.inWorkspace(async (api, { id }) => {
        const lists = await api.call("GET /workspaces/:id/models", { param: { id }, query: { connection } });
        for (const { error } of lists) if (error) note(error);
        if (lists.length > 0 && lists.every(({ error }) => error)) process.exitCode = 1;
        if (json) return print(JSON.stringify(lists));
        if (lists.length === 0) return print("No models. Add a connection with `xal connect PROVIDER`.");
        const all = await api.call("GET /workspaces/:id/connections", { param: { id } });
        const usual = all.find(({ isDefault }) => isDefault);
        printTable(
          lists.flatMap((list) =>
            list.models.map((model) => [
              usual?.name === list.connection && usual.model === model.id ? "*" : "",
              list.connection,
              model.id,
              model.contextWindow ? formatTokens(model.contextWindow) : "",
            ]),
          ),
        );
      }),
    );
};

async function connect(context: CliContext, provider: string, name: string | undefined, options: ConnectOptions) {
  const { baseUrl, model, contextWindow } = options;
  await context.inWorkspace(async (api, { id }) => {
    const info = await api.call("GET /providers/:provider", { param: { provider } });
    const param = { id };
    const json = { provider, name, baseUrl, model, contextWindow };
    const { connection, warning } =
      info.auth === "sign-in"
        ? await finishSignIn(context, api, await api.call("POST /workspaces/:id/sign-ins", { param, json }), options)
        : await api.call("POST /workspaces/:id/connections", {
            param,
            json: { ...json, apiKey: await readKey(context, info, options) },
          });
    if (warning) note(`Warning: ${warning}`);
    const usual = connection.isDefault ? ` The default model is now ${connection.model}.` : "";
    print(oneLine(`Connected ${connection.name} (${describeCredential(connection)}).${usual}`, 1000));
  });
}

async function finishSignIn(
  { env }: CliContext,
  api: Api,
  { id, url }: SignIn,
  { open }: ConnectOptions,
): Promise<Connected> {
  note(`Requests will count against your ChatGPT plan (${CHATGPT_USAGE_URL}).\nContinue with ChatGPT:\n${url}`);
  if (open) openBrowser(url, env);
  for (;;) {
    const { connected } = await api.call("GET /sign-ins/:id", { param: { id } });
    if (connected) return connected;
  }
}

async function readKey({ env }: CliContext, provider: ProviderInfo, options: ConnectOptions) {
  if (options.apiKeyEnv !== undefined) {
    const key = env[options.apiKeyEnv]?.trim();
    if (key) return key;
    // The argument is not repeated: it may be the key itself.
    throw new XalError("--api-key-env takes the name of an environment variable, and that one is empty or not set.");
  }
  const variable = provider.keyVariables?.find((name) => env[name]?.trim());
  const required = provider.auth === "key" && !variable && !options.baseUrl;
  const { askHidden, readPiped } = await import("./key-input");
  if (!process.stdin.isTTY) return (await readPiped(required)) || undefined;
  const complete = options.model && (variable || provider.auth === "none");
  if (complete || (provider.auth === "none" && provider.baseUrl)) return undefined;
  if (provider.keyUrl) note(`Get a key at ${provider.keyUrl}`);
  const hint = variable ? ` (Enter uses ${variable})` : required ? "" : " (Enter for none)";
  return (await askHidden(`${provider.label} key${hint}: `)) || undefined;
}

function parseTokens(text: string): number {
  const match = /^(\d+(?:\.\d+)?)([km]?)$/.exec(text.toLowerCase().replace(/[,_](?=\d{3})/g, ""));
  const tokens = Number(match?.[1]) * (match?.[2] === "k" ? 1e3 : match?.[2] === "m" ? 1e6 : 1);
  if (tokens >= 1000) return Math.round(tokens);
  throw new InvalidArgumentError("Give a number of tokens, at least 1000, such as 32768 or 128k.");
}
