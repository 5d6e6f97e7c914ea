import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { toolBench } from "../../testing/tool-bench";
import { fetchAction } from "../permissions/addresses";
import { createRedactor } from "../permissions/redactor";
import { htmlToMarkdown } from "./html";
import { webfetchTool } from "./webfetch";

async function site() {
  const visited = [];
  const server = createServer((request, response) => {
    visited.push(request.url);
    const send = (status, headers, body) => response.writeHead(status, headers).end(body);
    if (request.url === "/moved") send(302, { location: "/latin" });
    else if (request.url === "/loop") send(307, { location: "/loop" });
    else if (request.url === "/mail") send(302, { location: "mailto:a@example.com" });
    else if (request.url === "/latin") send(200, { "content-type": "text/plain; charset=ISO-8859-1" }, Buffer.of(0xe9));
    else if (request.url === "/zip") send(200, { "content-type": "application/zip" }, "PK\0\0");
    else if (request.url === "/endless") response.on("drain", () => response.write("x".repeat(1e6))).emit("drain");
    else if (request.url !== "/silent") send(404, {}, "No such page");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { call } = await toolBench();
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, visited, get: (path, context) => call("webfetch", { url: origin + path }, context) };
}

test("each redirect is judged before it is followed", async () => {
  const { origin, visited, get } = await site();
  const judged = [];
  const allowed = await get("/moved", { authorize: async (subject) => judged.push(subject) });
  expect(allowed.output).toBe(`[Redirected to ${origin}/latin]\né`);
  expect(judged).toMatchObject([{ kind: "fetch", url: `${origin}/latin` }]);
  const denied = await get("/moved", { authorize: () => Promise.reject(new Error("Denied")) });
  expect(denied.output).toBe("Denied");
  expect(visited).toEqual(["/moved", "/latin", "/moved"]);
});

/** Judges and runs a call as the runner does, approving what asks. Each lookup takes the next of `answers`. */
async function fetchWith(url, answers, env = {}) {
  const tool = webfetchTool({ launch: { env }, redactor: createRedactor() }, async () => {
    const address = answers.shift();
    if (!address) throw new Error("no such name");
    return [{ address, family: 4 }];
  });
  const risks = [];
  const authorize = async (subject) => risks.push((await fetchAction("webfetch", subject.url, subject.addresses)).risk);
  const input = { url };
  await authorize(tool.subject(input));
  const { output } = await tool
    .run(input, { authorize, signal: new AbortController().signal })
    .catch((error) => ({ output: error.message }));
  return { output, risks };
}

test("a call connects to the address that was judged, whatever the name's next answer", async () => {
  const { origin, visited } = await site();
  const named = origin.replace("127.0.0.1", "site.invalid");
  const answers = ["127.0.0.1", "127.0.0.1", "unused"];
  expect(await fetchWith(`${named}/moved`, answers)).toEqual({
    output: `[Redirected to ${named}/latin]\né`,
    risks: [expect.stringContaining("private"), expect.stringContaining("private")],
  });
  expect(answers).toEqual(["unused"]);

  // The name has no address when it is judged, so nothing asks, and then it gets a local one.
  for (const env of [{}, { HTTP_PROXY: origin, NO_PROXY: "site.invalid" }]) {
    expect(await fetchWith(`${named}/unasked`, [undefined, "127.0.0.1"], env)).toEqual({
      output: `Could not fetch ${named}/unasked: no such name`,
      risks: [undefined],
    });
  }
  expect(visited).toEqual(["/moved", "/latin"]);
});

test("a name that only the proxy can resolve is fetched through it", async () => {
  const { origin, visited } = await site();
  await fetchWith("http://site.invalid/page", [], { HTTP_PROXY: origin.replace("127.0.0.1", "localhost") });
  expect(visited).toEqual(["http://site.invalid/page"]);
});

test("failures say what happened, and nothing runs on for ever", async () => {
  const { get } = await site();
  expect(await get("/gone")).toMatchObject({ isError: true, output: "[HTTP 404 Not Found]\nNo such page" });
  expect((await get("/loop")).output).toContain("redirects more than 10 times");
  expect((await get("/mail")).output).toContain("not an http or https address");
  expect((await get("/zip")).output).toContain("not text (application/zip");
  expect((await get("/endless")).output.slice(-50)).toContain("Only the first 5 MB");
  expect((await get("/silent", { signal: AbortSignal.timeout(50) })).isError).toBe(true);
});

test("a page becomes Markdown without its scripts and navigation", () => {
  const html = `<!doctype html><html><head><title>Guide</title><style>p{}</style></head><body>
    <nav><a href="/">Home</a></nav><script>track()</script><h1>max_size<a href="#top"></a></h1>
    <p>See <a href="../api?a=1&amp;b=2">the API</a> <img src="data:image/png;base64,AAAA" alt="logo"></p>
    <pre class="language-js"><span>if (a &lt; b)</span><br>  go()</pre>
    <table><thead><tr><th>Key</th><th>Type</th></tr></thead><tbody><tr><td></td><td><p>a | b</p></td></tr></tbody></table>`;
  expect(htmlToMarkdown(html, "https://example.com/docs/guide/")).toBe(
    [
      "Title: Guide",
      "# max_size",
      "See [the API](https://example.com/docs/api?a=1&b=2) logo",
      "```js\nif (a < b)\n  go()\n```",
      "| Key | Type |\n| --- | --- |\n|  | a \\| b |",
    ].join("\n\n"),
  );
});
