import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { toy } from "../../testing/mcp";
import { listen } from "../../testing/mcp-http.mjs";
import { sandbox } from "../../testing/vitest";

test("a sound set-up passes", async () => {
  const { code, stdout } = await (await sandbox()).xal(["doctor"]);
  expect(stdout).toMatch(/✓ git version[\s\S]*✓ scripted answers, and lists 2 models/);
  expect(code).toBe(0);
});

test("each problem comes with its remedy", async () => {
  const broken = { transport: "stdio", command: "no-such-program" };
  const box = await sandbox({ connected: false, config: { pluginConfig: { mcp: { servers: { broken } } } } });
  chmodSync(box.home, 0o755);
  const { code, stdout } = await box.xal(["doctor"], { env: { PATH: "/nowhere" } });
  for (const remedy of [
    "chmod -R go-rwx",
    "Install Git",
    "xal connect PROVIDER",
    "npm install --global pyright",
    "✗ broken:",
  ])
    expect(stdout).toContain(remedy);
  expect(code).toBe(1);
});

test("a default connection that is gone is a problem, though the others answer", async () => {
  const box = await sandbox();
  box.write(join(box.home, "config.json"), { defaults: { connection: "gone" } });
  const { code, stdout } = await box.xal(["doctor"]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/✓ scripted answers.*\n.*✗ New sessions have no model/)]);
});

test("programs that are there but do not work are problems, with what they said", async () => {
  const box = await sandbox();
  for (const name of ["git", "rust-analyzer"]) {
    box.write(`bin/${name}`, `#!/bin/sh\necho "${name} lacks its toolchain" >&2; exit 1\n`);
    chmodSync(join(box.cwd, "bin", name), 0o755);
  }
  const fileTypes = (suffix) => ({ [suffix]: "x" });
  const lsp = {
    absent: { command: "absent", fileTypes: fileTypes(".a") },
    unset: { command: "${UNSET}", fileTypes: fileTypes(".b") },
  };
  const mcp = {
    dying: toy({}, { command: process.execPath, args: ["-e", "console.error('No licence'); process.exit(3)"] }),
  };
  box.write(".xal/config.json", { pluginConfig: { lsp: { servers: lsp }, mcp: { servers: mcp } } });
  await box.xal(["trust", "grant"]);
  const { code, stdout } = await box.xal(["doctor"], { env: { PATH: join(box.cwd, "bin") } });
  for (const finding of [
    /✗ git does not run: git lacks its toolchain/,
    /✗ rust: [^✓✗]*rust-analyzer lacks its toolchain[^✓✗]*Repair or reinstall/,
    /✗ absent: .*\n.*Install it, or correct pluginConfig.lsp.servers.absent/,
    /✗ unset: .*UNSET/,
    /✗ dying: [^✓✗]*No licence[^✓✗]*xal mcp reconnect dying/,
  ])
    expect(stdout).toMatch(finding);
  expect(code).toBe(1);
});

test("a connection whose server is down, or does not list its model, has a remedy that works", async () => {
  const box = await sandbox({ connected: false });
  const gone = await listen(() => {});
  const moved = await listen((_, response) => response.end('{"data":[{"id":"listed"}]}'));
  onTestFinished(moved.close);
  gone.close();
  const connect = (...flags) => box.xal(["connect", "openai-compatible", "local", ...flags]);
  await connect("--base-url", gone.origin, "--model", "typo", "--context-window", "32000");
  expect((await box.xal(["doctor"])).stdout).toContain(
    "`xal connect openai-compatible local --base-url URL --model typo`",
  );
  await connect("--base-url", moved.origin, "--model", "typo");
  expect((await box.xal(["doctor"])).stdout).toContain('does not list its model "typo"');
  await connect("--model", "listed");
  expect((await box.xal(["doctor"])).stdout).toContain("✓ local answers, and lists 1 model");
});
