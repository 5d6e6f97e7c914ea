import { describe, expect, test } from "vitest";
import { textOf } from "../../../lib/reply";
import { answer, KEY, READ, refusal, sse, talkTo, user } from "../../../testing/providers";

const PROVIDERS = [
  ["anthropic", "claude-sonnet-5-5"],
  ["openai", "gpt-6.1-sol"],
  ["google", "gemini-3.8-flash"],
  ["openai-compatible", "qwen3"],
  ["openrouter", "anthropic/claude-sonnet-5.5"],
  ["deepseek", "deepseek-v4-pro"],
  ["xai", "grok-4.7"],
  ["ollama", "qwen3"],
  ["lmstudio", "qwen3"],
  ["llamacpp", "qwen3"],
] as const;
const FORMATS = PROVIDERS.slice(0, 4);
const IMAGE = { mediaType: "image/png", data: "aW1hZ2Utb25l" };
const calls = (...paths) => paths.map((path) => ({ name: "read", arguments: JSON.stringify({ path }) }));
const conversationOf = (body) => body.messages ?? body.input ?? body.contents;
const unmarked = (value) =>
  JSON.parse(JSON.stringify(value, (key, each) => (key === "cache_control" ? undefined : each)));

test.each(PROVIDERS)(
  "%s streams text, reasoning and parallel calls, and extends its request",
  async (provider, model) => {
    const talk = await talkTo(provider, model);
    talk.mock.on({ hasToolResult: true }, { content: "Both are fine: ünïcödé ✓" }, { chunkSize: 3 });
    talk.mock.on({}, { reasoning: "Two files to read.", content: "Reading.", toolCalls: calls("a.ts", "b.ts") });

    const first = await talk.ask({ thinking: "high" });
    expect(first.finish).toBe("stop");
    expect(first.parts).toMatchObject([
      { type: "reasoning", text: "Two files to read." },
      { type: "text", text: "Reading." },
      { type: "tool_call", name: "read", input: { path: "a.ts" } },
      { type: "tool_call", name: "read", input: { path: "b.ts" } },
    ]);
    await talk.ask({ thinking: "high" });
    expect(talk.seen).toMatchObject({
      text: "Reading.Both are fine: ünïcödé ✓",
      reasoning: "Two files to read.",
      retries: [],
    });

    const [before, after] = [0, 1].map((index) => unmarked(conversationOf(talk.body(index))));
    expect(after.slice(0, before.length)).toEqual(before);
    expect(talk.requests[1]?.raw.match(/The contents\./g)).toHaveLength(2);
    expect(talk.requests[1]?.raw).toContain("Two files to read.");
    expect(JSON.stringify(talk.requests[0]?.headers)).toContain(KEY);
    expect(talk.requests[0]?.url).not.toContain(KEY);
  },
);

describe.each(FORMATS)("%s", (provider, model) => {
  test("a cut stream is tried again, and never becomes a short answer", async () => {
    const talk = await talkTo(provider, model);
    const content = "A long answer that is cut off in the middle.";
    talk.mock.on({ sequenceIndex: 0 }, { content }, { chunkSize: 4, latency: 2, truncateAfterChunks: 7 });
    talk.mock.on({}, { content });
    expect(textOf((await talk.ask()).parts)).toBe(content);
    expect(talk.seen.retries).toMatchObject([{ attempt: 2, reason: expect.stringContaining("cut off") }]);
    expect(talk.attempts).toEqual(["1 failed", "2 completed"]);
  });

  test("images reach the model from messages and from tool results", async () => {
    const talk = await talkTo(provider, model);
    talk.mock.on({}, { content: "Seen." });
    const result = { role: "tool", name: "read", output: "An image.", isError: false } as const;
    await talk.ask({
      history: [
        { role: "user", text: "", authored: true, images: [IMAGE] },
        {
          role: "assistant",
          parts: ["a", "b"].map((callId) => ({ type: "tool_call", callId, name: "read", input: {} })),
        },
        { ...result, callId: "a", images: [{ ...IMAGE, data: "aW1hZ2UtdHdv" }] },
        { ...result, callId: "b" },
      ],
    });
    expect(talk.requests[0]?.raw).toMatch(/aW1hZ2Utb25l.*aW1hZ2UtdHdv/);
    const roles = conversationOf(talk.body()).map(({ role }) => role);
    if (provider === "openai-compatible")
      expect(roles).toEqual(["system", "user", "assistant", "tool", "tool", "user"]);
    if (provider === "google") expect(roles).toEqual(["user", "model", "user"]);
  });

  test("blank text, half characters and another model's reasoning and ids are never sent", async () => {
    const talk = await talkTo(provider, model);
    talk.mock.on({}, { content: "Fine." });
    const replay = {
      anthropic: { signature: "SIGNED" },
      google: { thoughtSignature: "SIGNED" },
      extra_content: "SIGNED",
    };
    await talk.ask({
      history: [
        user("Half \ud83d"),
        {
          role: "assistant",
          origin: { ...talk.ref, model: "another" },
          parts: [
            { type: "reasoning", text: "Private thought", replay },
            { type: "text", text: " \n" },
            { type: "tool_call", callId: "functions.x:0", name: "no such tool", input: {}, invalid: "Cut", replay },
          ],
        },
        { role: "tool", callId: "functions.x:0", name: "no such tool", output: "", isError: true },
        { role: "assistant", origin: talk.ref, parts: [{ type: "reasoning", text: "Interrupted thought", replay }] },
        user("Go on"),
      ],
    });
    expect(talk.requests[0]?.raw).not.toMatch(/SIGNED|Private|Interrupted|" \\n"|""|\\ud83d|no such tool/);
    if (provider !== "openai-compatible") expect(talk.requests[0]?.raw).not.toContain("functions.x");
  });

  test.each([
    ["a 400", refusal(400, "prompt is too long: 210000 tokens > 200000 maximum")],
    ["an event", answer(sse({ type: "error", error: { code: "context_length_exceeded", message: "Too much." } }))],
    ["a body", answer({ error: { message: "The input token count (9) exceeds the maximum number of tokens" } })],
  ])("overflow in %s is reported as such, without a retry", async (_form, overflow) => {
    const talk = await talkTo(provider, model);
    talk.queue.push(overflow);
    await expect(talk.ask()).rejects.toMatchObject({ detail: { kind: "overflow", responded: false } });
    expect(talk.requests).toHaveLength(1);
  });

  test("an interruption ends the request with the signal's reason", async () => {
    const talk = await talkTo(provider, model);
    talk.mock.on({}, { content: "word ".repeat(10) }, { chunkSize: 5, latency: 10 });
    const stop = new AbortController();
    const asked = talk.ask({}, { signal: stop.signal, onDelta: () => stop.abort(new Error("Stopped")) });
    await expect(asked).rejects.toThrow("Stopped");
    expect(talk.attempts).toEqual(["1 interrupted"]);
  });
});

describe("Anthropic", () => {
  const start = (usage) => ({ type: "message_start", message: { id: "m", model: "m", role: "assistant", usage } });
  const end = (stop_reason, usage) => [
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
  const cached = { input_tokens: 10, cache_read_input_tokens: 80, cache_creation_input_tokens: 30 };

  test("cached tokens count once and within the input, also when the reply is cut", async () => {
    const talk = await talkTo("anthropic", "claude-haiku-4-5");
    const opening = start({ ...cached, output_tokens: 1 });
    talk.queue.push(answer(sse(opening)), answer(sse(opening, ...end("refusal", { ...cached, output_tokens: 15 }))));
    expect((await talk.ask()).finish).toBe("refused");
    const usage = { totalInputTokens: 120, cacheReadInputTokens: 80, cacheWriteInputTokens: 30 };
    expect(talk.ledger()).toMatchObject([
      { outcome: "failed", usage: { ...usage, outputTokens: 1 } },
      { outcome: "completed", usage: { ...usage, outputTokens: 15 } },
    ]);
  });

  test("a call that the output limit cuts is invalid", async () => {
    const talk = await talkTo("anthropic", "claude-haiku-4-5");
    const block = { type: "content_block_start", index: 0, content_block: { type: "tool_use", id: "t", name: "read" } };
    const piece = { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: '{"pa' } };
    talk.queue.push(answer(sse(start(cached), block, piece, ...end("max_tokens", { output_tokens: 9 }))));
    expect(await talk.ask()).toMatchObject({
      finish: "length",
      parts: [{ input: {}, invalid: expect.stringContaining("cut") }],
    });
  });

  test("signatures go back to their model; a rejected one is dropped, once and for good", async () => {
    const talk = await talkTo("anthropic", "claude-haiku-4-5");
    talk.mock.on({ hasToolResult: true }, { content: "Done." });
    talk.mock.on(
      {},
      { reasoning: "Think.", reasoningSignature: "SIGNED", redactedThinking: ["HIDDEN"], toolCalls: calls("a") },
    );
    await talk.ask({ thinking: "low" });
    talk.queue.push(refusal(400, "messages.1.content.0: Invalid `signature` in `thinking` block"));
    await talk.ask({ thinking: "low" });
    talk.history.push(user("More"));
    await talk.ask({ thinking: "low" });
    expect(talk.requests.map(({ raw }) => raw.match(/SIGNED|HIDDEN/g)?.length ?? 0)).toEqual([0, 2, 0, 0]);
    expect(talk.body().thinking).toEqual({ type: "enabled", budget_tokens: 2048 });
    expect(talk.seen.warnings).toHaveLength(1);
  });

  test("cache marks sit on the system prompt and on the ends of this request and the last", async () => {
    const talk = await talkTo("anthropic", "claude-opus-5-5");
    talk.mock.on({}, { toolCalls: calls("a", "b") });
    for (let round = 0; round < 3; round++) await talk.ask({ thinking: "max" });
    const { system, messages, thinking, output_config } = talk.body();
    expect(system[0].cache_control).toEqual({ type: "ephemeral" });
    expect(messages.map(({ content }) => content.findIndex((block) => block.cache_control))).toEqual([
      -1, -1, 1, -1, 1,
    ]);
    expect([thinking.type, output_config.effort]).toEqual(["adaptive", "max"]);
  });
});

describe("deferred tools", () => {
  const tools = [READ, { ...READ, name: "loaded", deferred: true }, { ...READ, name: "compacted", deferred: true }];
  const history = [
    user("Find"),
    { role: "assistant" as const, parts: [{ type: "tool_call" as const, callId: "c", name: "read", input: {} }] },
    { role: "tool" as const, callId: "c", name: "read", output: "Found.", isError: false, loadedTools: ["loaded"] },
  ];
  async function requestOf(provider, model, ...answers) {
    const talk = await talkTo(provider, model);
    talk.mock.on({}, { content: "Yes." });
    talk.queue.push(...answers);
    await talk.ask({ tools, history });
    return talk.body();
  }

  test("Anthropic gets a reference where the tool was loaded", async () => {
    const body = await requestOf("anthropic", "claude-sonnet-5-5");
    expect(body.tools.map((tool) => tool.defer_loading)).toEqual([undefined, true, undefined]);
    expect(body.messages.at(-1).content).toMatchObject([
      { type: "tool_result", content: [{ type: "tool_reference", tool_name: "loaded" }] },
      { type: "text", text: "Found." },
    ]);
  });

  test("OpenAI gets the tool itself there", async () => {
    const body = await requestOf("openai", "gpt-5.4");
    expect(body.tools).toMatchObject([{ name: "read", strict: false }, { name: "compacted" }]);
    expect(body.input.at(-1)).toMatchObject({ type: "additional_tools", tools: [{ name: "loaded" }] });
  });

  test("a model is described as deferring until it refuses to", async () => {
    const defers = async (talk) => (await talk.models.describe(talk.ref)).defersTools;
    const options = { connection: { contextWindow: 100_000 } };
    expect(await defers(await talkTo("openai", "gpt-5.1", options))).toBe(false);
    expect(await defers(await talkTo("openai", "gpt-5.4", options))).toBe(true);
    expect(await defers(await talkTo("openrouter", "anthropic/claude-sonnet-5.5", options))).toBe(false);
    const talk = await talkTo("anthropic", "claude-sonnet-5-5", options);
    expect(await defers(talk)).toBe(true);
    talk.mock.on({}, { content: "Yes." });
    talk.queue.push(refusal(400, "defer_loading: Extra inputs"));
    await talk.ask({ tools, history });
    expect(await defers(talk)).toBe(false);
  });

  test("older models, and gateways that refuse, get every tool up front", async () => {
    expect((await requestOf("openai", "gpt-5.1")).tools).toHaveLength(3);
    const refused = await requestOf("anthropic", "claude-sonnet-5-5", refusal(400, "defer_loading: Extra inputs"));
    expect(JSON.stringify(refused)).not.toMatch(/defer_loading|tool_reference/);
  });
});

test("OpenAI stores nothing, and gets its encrypted reasoning back", async () => {
  const talk = await talkTo("openai", "gpt-6.1-sol");
  const item = { type: "reasoning", id: "rs_1", summary: [] };
  const call = { type: "function_call", id: "fc_1", call_id: "c", name: "read", arguments: "{}", status: "completed" };
  const usage = { input_tokens: 120, input_tokens_details: { cached_tokens: 80 }, output_tokens: 15 };
  talk.queue.push(
    refusal(400, "Your organization must be verified to generate reasoning summaries."),
    answer(
      sse(
        { type: "response.output_item.added", output_index: 0, item },
        { type: "response.output_item.done", output_index: 0, item: { ...item, encrypted_content: "SEALED" } },
        { type: "response.output_item.added", output_index: 1, item: call },
        { type: "response.output_item.done", output_index: 1, item: call },
        { type: "response.completed", response: { usage } },
      ),
    ),
  );
  talk.mock.on({}, { content: "Done." });
  const reply = await talk.ask({ thinking: "max" });
  expect(reply.usage).toEqual({
    totalInputTokens: 120,
    cacheReadInputTokens: 80,
    cacheWriteInputTokens: 0,
    outputTokens: 15,
  });
  await talk.ask({ thinking: "max" });
  expect(talk.body()).toMatchObject({
    store: false,
    prompt_cache_key: "cache-key",
    include: ["reasoning.encrypted_content"],
  });
  expect(talk.body().reasoning).toEqual({ effort: "max" });
  expect(talk.body().input[2]).toMatchObject({ type: "reasoning", encrypted_content: "SEALED" });
});

test("Gemini's thoughts count as output, and its signatures go back", async () => {
  const talk = await talkTo("google", "gemini-3.8-flash");
  const parts = [{ functionCall: { name: "read", args: { path: "a" } }, thoughtSignature: "SIGNED" }];
  const usageMetadata = {
    promptTokenCount: 120,
    cachedContentTokenCount: 80,
    candidatesTokenCount: 5,
    thoughtsTokenCount: 10,
  };
  talk.queue.push(
    answer(sse({ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata })),
  );
  talk.mock.on({}, { content: "Done." });
  expect((await talk.ask()).usage).toMatchObject({ totalInputTokens: 120, cacheReadInputTokens: 80, outputTokens: 15 });
  await talk.ask({ thinking: "low" });
  expect(talk.body().contents[1].parts).toMatchObject(parts);
  expect(talk.body().generationConfig.thinkingConfig).toEqual({ includeThoughts: true, thinkingLevel: "low" });
});

test("Gemini's pieces that arrive together keep their kinds, signatures and last usage", async () => {
  const talk = await talkTo("google", "gemini-3.8-flash");
  const parts = [
    ...["Let ", "me ", "see."].map((text) => ({ text, thought: true })),
    ...["It ", "is "].map((text) => ({ text })),
    { text: "four", thoughtSignature: "SIGNED" },
    ...[", ", "surely."].map((text) => ({ text })),
  ];
  const pieces = parts.map((part, index) => ({
    candidates: [{ content: { role: "model", parts: [part] }, index: 0 }],
    usageMetadata: { promptTokenCount: 9, candidatesTokenCount: index + 1 },
  }));
  talk.queue.push(answer(sse(...pieces, { candidates: [{ finishReason: "STOP" }] })));
  const reply = await talk.ask();
  expect(reply.parts).toMatchObject([
    { type: "reasoning", text: "Let me see." },
    { type: "text", text: "It is four, surely." },
  ]);
  expect(JSON.stringify(reply.parts[1])).toContain("SIGNED");
  expect(reply.usage.outputTokens).toBe(parts.length);
});
