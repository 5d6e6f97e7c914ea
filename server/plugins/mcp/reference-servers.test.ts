import { expect, onTestFinished, test } from "vitest";
import { mcpChat, reference, search, withServers } from "../../../testing/mcp";
import { startEverything } from "../../../testing/mcp-http.mjs";
import { call } from "../../../testing/scripted-model";
import { sandbox } from "../../../testing/vitest";

async function everythingOver(transport) {
  if (transport === "stdio") return reference("everything");
  const server = await startEverything(transport);
  onTestFinished(server.close);
  return { transport: "http", url: server.url };
}

test.each(["stdio", "http", "sse"])(
  "server-everything over %s: tools, resources, prompts and forms",
  async (transport) => {
    const box = await sandbox({ config: withServers({ demo: await everythingOver(transport) }) });
    const chat = await mcpChat(box);
    await chat.servers();

    const [, sum] = await chat.use(search("add two numbers"), call("mcp__demo__get-sum", { a: 2, b: 40 }));
    expect(sum).toContain("42");
    const [before, after] = box.model.requests;
    expect(before.toolNames.filter((name) => name.startsWith("mcp"))).toEqual([
      "mcp_tool_search",
      "mcp_resources",
      "mcp_prompts",
      "mcp_read_resource",
      "mcp_get_prompt",
    ]);
    expect(before.raw).toContain("Servers: demo");
    expect(before.system).not.toContain("MCP server demo");
    expect(after.system).toContain("MCP server demo");
    expect(after.toolNames).not.toContain("mcp__demo__echo");
    const loaded = after.body.tools.find((tool) => tool.function.name === "mcp__demo__get-sum");
    expect(loaded.function.parameters).toMatchObject({ properties: { a: { type: "number" } }, required: ["a", "b"] });

    const [, image, structured, listed, text, blob, prompts, prompt, task] = await chat.use(
      search("get-tiny-image, get-structured-content, trigger-elicitation-request, simulate-research-query"),
      call("mcp__demo__get-tiny-image"),
      call("mcp__demo__get-structured-content", { location: "Chicago" }),
      call("mcp_resources"),
      call("mcp_read_resource", { server: "demo", uri: "demo://resource/dynamic/text/1" }),
      call("mcp_read_resource", { server: "demo", uri: "demo://resource/dynamic/blob/1" }),
      call("mcp_prompts", { server: "demo" }),
      call("mcp_get_prompt", { server: "demo", name: "args-prompt", arguments: { city: "Oslo" } }),
      call("mcp__demo__simulate-research-query", { topic: "bees" }),
    );
    expect(image).toMatch(/\[image: image\/png, \d{4} bytes\]/);
    expect(JSON.parse(structured)).toHaveProperty("humidity");
    expect(listed).toContain("template demo://resource/dynamic/text/{resourceId}");
    expect(text).toContain("Resource 1");
    expect(blob).toMatch(/^\[binary resource .*, \d+ bytes\]$/);
    expect(prompts).toContain("args-prompt(city");
    expect(prompt).toMatch(/user: .*Oslo/);
    expect(task).toMatch(/requires task/i);

    const asking = chat.use(call("mcp__demo__trigger-elicitation-request"));
    const ask = await chat.answer({ kind: "form", choice: "accept", values: { name: "Ada" } });
    expect(ask).toMatchObject({ source: "demo", schema: { required: ["name"] } });
    expect((await asking)[0]).toContain('"name": "Ada"');
    expect((await chat.servers()).demo).toMatchObject({ status: "connected", transport, templates: 2, skipped: [] });
  },
);

test("a headless run writes through server-filesystem, and declines a form", async () => {
  const box = await sandbox({
    config: withServers({ files: reference("filesystem", "."), demo: reference("everything") }),
  });
  box.model.script(
    search("write a file"),
    call("mcp__files__write_file", { path: `${box.cwd}/note.txt`, content: "héllo" }),
    search("read_text_file trigger-elicitation-request"),
    call("mcp__files__read_text_file", { path: `${box.cwd}/note.txt` }),
    call("mcp__demo__trigger-elicitation-request"),
    "Done.",
  );
  expect((await box.run("Write a note")).code).toBe(0);
  expect(box.read("note.txt")).toBe("héllo");
  expect(box.model.requests[1].system).not.toContain("MCP server demo");
  const [, , , read, form] = box.model.requests.at(-1).toolResults;
  expect(read).toBe("héllo");
  expect(form).toContain("declined");
});
