import { expect, test } from "vitest";
import { sandbox } from "../../testing/vitest";

const PLUGIN = `let cancelled = 0;
const cookies = [["set-cookie", "a=1"], ["set-cookie", "b=2"]];
const fetch = ({ url }) => url.endsWith("/silent")
  ? new Response(new ReadableStream({ cancel: () => void cancelled++ }), { headers: cookies })
  : Response.json(cancelled);
export default () => ({ routes: () => ({ fetch }) });`;

test("a plugin's stream sends its headers at once, and is cancelled when its reader leaves", async () => {
  const box = await sandbox({ config: { plugins: ["~/feed.mjs"] }, connected: false, trusted: false });
  box.write("../home/feed.mjs", PLUGIN);
  const { workspace } = await box.chat();
  const { url, token } = JSON.parse(box.read(`${box.home}/server.json`));
  const get = (path) =>
    fetch(new URL(`/api/workspaces/${workspace.id}/plugins/feed/${path}`, url), {
      headers: { authorization: `Bearer ${token}` },
    });
  const silent = await get("silent");
  expect(silent.headers.getSetCookie()).toEqual(["a=1", "b=2"]);
  await silent.body.cancel();
  await expect.poll(async () => (await get("cancelled")).json(), { timeout: 20_000 }).toBe(1);
});
