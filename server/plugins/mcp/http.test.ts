import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { mcpChat, search, withServers } from "../../../testing/mcp";
import { listen, startToy } from "../../../testing/mcp-http.mjs";
import { call } from "../../../testing/scripted-model";
import { sandbox } from "../../../testing/vitest";

async function started(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server;
}

const at = ({ url }, fields = {}) => ({ transport: "http", url, ...fields });

/** Two sessions call one server at the same time. */
async function callTogether(box, chats) {
  box.model.otherwise(({ body: { messages } }) => {
    const { role, content } = messages.at(-1);
    return role === "user" ? call("mcp__toy__echo", { from: content }) : "Done.";
  });
  await Promise.all(chats.map((chat, index) => chat.say(`caller ${index}`)));
  return Promise.all(
    chats.map(async (chat) => (await chat.events()).findLast(({ type }) => type === "tool_finished").status),
  );
}

async function twoChats(box) {
  const chats = [await mcpChat(box), await mcpChat(box)];
  for (const chat of chats) await chat.use(search("echo"));
  return chats;
}

test("redirects are refused, only a 4xx falls back, and sizes and waits are bounded", async () => {
  const toy = await started(startToy());
  const streaming = await started(startToy({ stream: true }));
  const newest = await started(startToy({ newest: true }));
  const moved = await started(listen((_, response) => response.writeHead(307, { location: "/elsewhere" }).end()));
  const down = await started(listen((_, response) => response.writeHead(500).end("on fire")));
  const wrong = await started(listen((_, response) => response.writeHead(404).end("no such page")));
  const headers = { Authorization: "Bearer ${PASS_ON}" };
  const servers = {
    toy: at(toy, { headers }),
    streaming: at(streaming),
    newest: at(newest),
    moved: at(moved, { headers }),
    down: at(down),
    wrong: at(wrong),
  };
  const box = await sandbox({ config: withServers(servers), env: { PASS_ON: "swordfish-swordfish" } });
  const chat = await mcpChat(box);
  expect(await chat.servers()).toMatchObject({
    moved: { status: "failed", error: expect.stringContaining("redirects to /elsewhere") },
    down: { status: "failed", error: "The server answered HTTP 500. on fire" },
    wrong: { status: "failed", error: "The server answered HTTP 404. no such page" },
  });
  const methods = ({ requests }) => requests.map(({ method }) => method);
  expect([moved, down, wrong].map(methods)).toEqual([["POST"], ["POST"], ["POST", "GET"]]);
  expect(toy.requests.every((request) => request.headers.authorization === "Bearer swordfish-swordfish")).toBe(true);

  const [, body, event, echoed, modern] = await chat.use(
    search("flood echo"),
    call("mcp__toy__flood"),
    call("mcp__streaming__flood"),
    call("mcp__toy__echo", { result: { content: [{ type: "text", text: "it is swordfish-swordfish" }] } }),
    call("mcp__newest__echo", { n: 1 }),
  );
  expect(body).toContain("response of more than 16 MiB");
  expect(event).toContain("stream event of more than 16 MiB");
  expect(echoed).toMatch(/^it is (?!swordfish)/);
  expect(modern).toContain('"n":1');
});

test("after a restart of the server, calls in flight initialise once and run once", async () => {
  const toy = await started(startToy());
  const box = await sandbox({ config: withServers({ toy: at(toy) }) });
  const chats = await twoChats(box);
  toy.state.sessions.clear();
  toy.state.together = 2;
  expect(await callTogether(box, chats)).toEqual(["ok", "ok"]);
  expect(toy.state.initialized).toBe(2);
  expect(toy.state.calls).toHaveLength(2);
});

test("a silent call times out, and one whose server goes away does not wait for that", async () => {
  const [slow, dying] = [await started(startToy()), await started(startToy())];
  const servers = { slow: at(slow, { timeoutMs: 2000 }), dying: at(dying, { timeoutMs: 600_000 }) };
  const box = await sandbox({ config: withServers(servers) });
  const using = (await mcpChat(box)).use(search("hang"), call("mcp__slow__hang"), call("mcp__dying__hang"));
  await expect.poll(() => dying.state.hanging).toBe(true);
  dying.close();
  const [, timedOut, lost] = await using;
  expect(timedOut).toContain("timed out after 2000 ms");
  expect(lost).toMatch(/went away|fetch failed/);
});

test("signing in stores tokens, which are hidden, refreshed once and dropped only when refused", async () => {
  const toy = await started(startToy({ oauth: true }));
  const box = await sandbox({ config: withServers({ toy: at(toy) }), env: { BROWSER: "true" } });
  expect((await box.xal(["mcp"])).stdout).toMatch(/needs sign-in\n.*xal mcp login toy/);

  async function logIn() {
    const { output, finished } = box.start(["mcp", "login", "toy"]);
    await expect.poll(() => output.stdout).toMatch(/http\S+\n/);
    const page = new URL(output.stdout.match(/http\S+/)[0]);
    expect((await fetch(`${page.searchParams.get("redirect_uri")}?code=a&state=stale`)).status).toBe(400);
    await fetch(page);
    return finished;
  }
  toy.state.issuer = `${toy.origin}/someone-else`;
  expect((await box.xal(["mcp", "login", "toy"])).stderr).toContain("claims to be");
  Object.assign(toy.state, { issuer: undefined, deny: true });
  expect(await logIn()).toMatchObject({ code: 1, stderr: expect.stringContaining("access_denied") });
  toy.state.deny = false;
  expect(await logIn()).toMatchObject({ code: 0, stdout: expect.stringContaining("connected") });
  const folder = join(box.home, "mcp-auth");
  const file = join(folder, readdirSync(folder)[0]);
  expect([folder, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  await box.xal(["stop"]);
  const chats = await twoChats(box);
  const [chat] = chats;
  Object.assign(toy.state, { access: "expired", together: 2 });
  expect(await callTogether(box, chats)).toEqual(["ok", "ok"]);
  expect(toy.state.refreshes).toBe(1);
  const [echoed] = await chat.use(call("mcp__toy__echo", { tokens: [toy.state.access, toy.state.refresh] }));
  expect(echoed).not.toMatch(/access-|refresh-/);

  Object.assign(toy.state, { access: "expired", outage: true });
  expect((await chat.use(call("mcp__toy__echo")))[0]).toContain("could not be refreshed");
  expect(readFileSync(file, "utf8")).toContain(toy.state.refresh);

  Object.assign(toy.state, { refresh: "revoked", outage: false });
  expect((await chat.use(call("mcp__toy__echo")))[0]).toContain("xal mcp login toy");
  expect((await chat.servers()).toy).toMatchObject({ status: "sign-in", signedIn: false });

  await logIn();
  await box.xal(["mcp", "logout", "toy"]);
  expect(readdirSync(folder)).toEqual([]);
});

test("client credentials get a token without a user, again when it expires, and store nothing", async () => {
  const toy = await started(startToy({ oauth: true }));
  const robot = (clientSecret) => at(toy, { oauth: { grant: "client_credentials", clientId: "robot", clientSecret } });
  const box = await sandbox({ config: withServers({ toy: robot("${SECRET}") }), env: { SECRET: "robot-secret" } });
  const chats = await twoChats(box);
  Object.assign(toy.state, { access: "expired", together: 2 });
  expect(await callTogether(box, chats)).toEqual(["ok", "ok"]);
  expect(toy.state.refreshes).toBe(2);
  const [echoed] = await chats[0].use(call("mcp__toy__echo", { secrets: [toy.state.access, "robot-secret"] }));
  expect(echoed).not.toMatch(/access-|robot-secret/);
  expect(readdirSync(box.home)).not.toContain("mcp-auth");

  box.write(join(box.home, "config.json"), withServers({ wrong: robot("wrong-secret"), bare: robot(undefined) }));
  const { stdout } = await box.xal(["mcp"]);
  expect(stdout).toContain("No token was issued to robot");
  expect(stdout).toContain("Client credentials need");
});
