// The client that the conformance suite starts, with its mock's URL as the last argument. It plays the user and the
// model of a real Xal: it signs in when asked, has every tool called, and submits each form as it stands.
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../testing/chat";
import { mcpChat, search, withServers } from "../testing/mcp";
import { createSandbox } from "../testing/sandbox";
import { call } from "../testing/scripted-model";

/** Xal never signs in by itself, so it is the user who gives up. */
const MAX_SIGN_INS = 3;

const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const scenario = process.env.MCP_CONFORMANCE_SCENARIO ?? "";
/** What a user would configure, from what the server's owner has told them. */
const oauth = {
  grant: scenario.includes("client-credentials") ? "client_credentials" : undefined,
  clientId: scenario.includes("cimd") ? "https://conformance-test.local/client-metadata.json" : context.client_id,
  clientSecret: context.client_secret,
  privateKey: context.private_key_pem,
  algorithm: context.signing_algorithm,
};
const box = await createSandbox({
  config: withServers({ mock: { transport: "http", url: process.argv.at(-1), oauth } }),
});

try {
  const chat = await mcpChat(box);
  const status = async () => (await chat.mcp("GET /servers", { query: { wait: "true" } }))[0];

  async function callEveryTool(tools: string[]): Promise<void> {
    const using = chat.use(search(tools.join(" ")), ...tools.map((tool) => call(tool, { a: 2, b: 3 })));
    while (!(await Promise.race([using, sleep(20)]))) {
      if ((await chat.state()).asks.length > 0) await chat.answer({ kind: "form", choice: "accept", values: {} });
    }
  }

  for (let signIns = 0; ; signIns++) {
    const before = await status();
    if (before?.tools.length) await callEveryTool(before.tools);
    const server = await status();
    if (server?.status === "connected") break;
    if (server?.status !== "sign-in" || signIns === MAX_SIGN_INS) throw new Error(server?.error);
    const { url } = await chat.mcp("POST /servers/:name/sign-in", { param: { name: "mock" } });
    await fetch(url);
    await until(async () => !(await status())?.signInUrl);
  }
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
} finally {
  await box.close();
}
