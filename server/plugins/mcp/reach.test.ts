import { join } from "node:path";
import { expect, test } from "vitest";
import { mcpChat, reference, search, toy, withServers } from "../../../testing/mcp";
import { startProviderServer } from "../../../testing/providers";
import { call } from "../../../testing/scripted-model";
import { sandbox } from "../../../testing/vitest";

test("a resource or prompt can be fetched without listing first, and rules still apply", async () => {
  const config = {
    ...withServers({ all: reference("everything") }),
    permissions: { deny: ["mcp_read_resource(*/2)"] },
  };
  const chat = await mcpChat(await sandbox({ config }));
  const read = (id) => call("mcp_read_resource", { server: "all", uri: `demo://resource/dynamic/text/${id}` });
  expect(await chat.use(read(1), read(2), call("mcp_get_prompt", { server: "all", name: "simple-prompt" }))).toEqual([
    expect.stringContaining("Resource 1"),
    expect.stringMatching(/denied/i),
    expect.stringContaining("simple prompt"),
  ]);
});

test("the tools that fetch are offered from the start where a server has something to fetch, or with the first search", async () => {
  const box = await sandbox({ config: withServers({ all: reference("everything") }) });
  const fetchers = ({ toolNames }) => toolNames.filter((name) => /^mcp_(read|get)/.test(name));
  box.model.script(search("echo"), "Done.", "Done.");
  await box.run("While it connects");
  await box.run("Once it has");
  const both = ["mcp_read_resource", "mcp_get_prompt"];
  expect(box.model.requests.map(fetchers)).toEqual([[], both, both]);

  box.write(join(box.home, "config.json"), withServers({ toy: toy() }));
  box.model.script(search("echo"), "Done.");
  await box.run("Only tools");
  expect(fetchers(box.model.requests.at(-1))).toEqual([]);
});

test("a server's name may be of any length, and rules can use it in full", async () => {
  const [open, closed] = ["a", "b"].map((end) => `${"long-".repeat(16)}${end}`);
  const config = { ...withServers({ [open]: toy(), [closed]: toy() }), permissions: { deny: [`mcp__${closed}__*`] } };
  const chat = await mcpChat(await sandbox({ config }));
  const servers = await chat.servers();
  const names = [open, closed].map((server) => servers[server].tools.find((name) => name.endsWith("__echo")));
  const [, ...results] = await chat.use(search(names.join(" ")), ...names.map((name) => call(name, { word: "hello" })));
  expect(results).toEqual([expect.stringContaining("hello"), expect.stringMatching(/^Denied/)]);
});

test("xal run says once that a server failed, and still succeeds", async () => {
  const broken = { transport: "stdio", command: "node", args: ["-e", "console.error('No licence'); process.exit(3)"] };
  const box = await sandbox({ config: withServers({ broken }) });
  box.model.script(search("anything"), search("more"), "Done.");
  const { code, stdout, stderr } = await box.xal(["run", "Hello"]);
  expect([code, stdout]).toEqual([0, "Done.\n"]);
  expect(stderr.match(/Warning: MCP server broken: /g)).toHaveLength(1);
  expect(stderr).toContain("No licence");
});

test("a tool that is called before it is loaded is loaded for a second try", async () => {
  const box = await sandbox({ config: withServers({ toy: toy() }) });
  const chat = await mcpChat(box);
  const echo = call("mcp__toy__echo", { word: "hello" });
  expect(await chat.use(echo, echo, call("mcp__toy__none"), search("mcp_get_prompt"))).toEqual([
    expect.stringMatching(/^Nothing ran.*call it again/),
    expect.stringContaining("hello"),
    expect.stringMatching(/no tool named.*mcp_tool_search/),
    "Loaded: mcp_get_prompt",
  ]);
  expect(box.model.requests.at(-1).toolNames).toContain("mcp_get_prompt");
});

test.each([
  ["anthropic", "claude-sonnet-5-5", "tool_reference"],
  ["openai", "gpt-6.1-sol", "additional_tools"],
])("%s loads a tool inside the conversation, the same way after a restart", async (provider, model, marker) => {
  const server = await startProviderServer();
  const box = await sandbox({ connected: false, config: withServers({ toy: toy() }) });
  const connected = await box.xal(["connect", provider, "--base-url", `${server.origin}/v1`, "--model", model], {
    input: "key-0123456789",
  });
  expect(connected).toMatchObject({ code: 0 });
  const calls = [
    { name: "mcp_tool_search", arguments: '{"query":"echo"}' },
    ...[1, 2, 3].map((id) => ({ name: "mcp__toy__echo", arguments: `{"id":${id}}` })),
  ];
  server.mock.on({}, () => (calls.length > 0 ? { toolCalls: calls.splice(0, 1) } : { content: "Done." }));
  const { events } = await box.run("Echo");
  expect(events.filter(({ type }) => type === "tool_finished").map(({ status }) => status)).toEqual(
    Array(4).fill("ok"),
  );
  await box.xal(["stop"]);
  expect((await box.run("More", ["--continue"])).code).toBe(0);

  const sent = server.requests.filter(({ raw }) => raw.includes("mcp_tool_search"));
  expect(sent.map(({ raw }) => raw.split(marker).length - 1)).toEqual([0, 1, 1, 1, 1, 1]);
  const cached = sent.map(({ raw }) => {
    const { tools, messages, input } = JSON.parse(raw, (key, value) => (key === "cache_control" ? undefined : value));
    // The system prompt gains the server's instructions.
    return [tools.filter((tool) => !tool.defer_loading), ...(messages ?? input.slice(1))];
  });
  for (const [index, later] of cached.slice(1).entries()) {
    expect(later.slice(0, cached[index].length)).toEqual(cached[index]);
  }
});
