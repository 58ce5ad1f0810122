import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { buildSync } from "esbuild";
import { binary } from "./alidade.js";
import { browser, project } from "./browser.js";

const chromium = await browser();
const { root, env, call } = project();

async function connect(t, capabilities) {
  const client = new Client({ name: "host", version: "1" }, { capabilities });
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp", "--root", root], env }));
  t.after(() => client.close());
  return { client, tools: (await client.listTools()).tools };
}

test("a host without apps is not offered the app's tools", async (t) => {
  const names = (await connect(t, {})).tools.map((tool) => tool.name);
  assert.ok(names.includes("show_map") && !names.includes("map_view"));
});

test("the app pans, zooms and identifies under the default policy, and asks before it loads tiles", async (t) => {
  let tileRequests = 0;
  const tiles = createServer((_, response) => {
    tileRequests++;
    response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  await once(tiles, "listening");
  t.after(() => tiles.close());
  const origin = `http://127.0.0.1:${tiles.address().port}`;
  call("create_map", { map: "m", title: "Townships <i>" });
  call("add_layer", { map: "m", url: `${origin}/{z}/{x}/{y}.png`, name: "Imagery" });
  call("add_layer", { map: "m", dataset: "townships" });
  call("style_layer", { map: "m", layer: "townships", column: "name" });

  const { client, tools } = await connect(t, {
    extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
  });
  const ui = (name) => tools.find((tool) => tool.name === name)._meta.ui;
  assert.deepEqual([ui("map_view").visibility, ui("map_identify").visibility], [["app"], ["app"]]);
  const [resource] = (await client.readResource({ uri: ui("show_map").resourceUri })).contents;
  assert.equal(resource.mimeType, "text/html;profile=mcp-app");
  const args = { map: "m", view: { center: [117.3302, 28.8332], zoom: 10 } };
  const shown = await client.callTool({ name: "show_map", arguments: args });
  assert.ok(shown.content[1].type === "image" && !shown.content[0].text.includes("Meridian"));
  tileRequests = 0;

  const page = await chromium.newPage();
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  const views = [];
  await page.exposeFunction("callTool", async (params) => {
    const result = await client.callTool(params);
    if (params.name === "map_view") views.push(result.structuredContent.view);
    return result;
  });
  const host = buildSync({ entryPoints: [fileURLToPath(new URL("host.js", import.meta.url))], bundle: true, write: false });
  await page.addScriptTag({ content: host.outputFiles[0].text });
  await page.evaluate(([...given]) => window.host(...given), [resource.text, args, shown]);
  const app = page.frameLocator("iframe");
  const until = async (holds) => {
    for (let tries = 0; !holds(); tries++) {
      assert.ok(tries < 300, `never: ${holds}`);
      await page.waitForTimeout(100);
    }
  };

  await app.locator(".legend .entry", { hasText: "Meridian" }).waitFor();
  assert.equal(await app.locator("h1").innerText(), "Townships <i>");
  await app.locator(".surface").click();
  assert.match(await app.locator(".popup section").innerText(), /子午埠镇/);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  await app.getByRole("button", { name: "Zoom in" }).click();
  await until(() => views.at(-1).zoom === 11);
  await app.locator(".surface").dragTo(app.locator(".surface"), { sourcePosition: { x: 400, y: 200 }, targetPosition: { x: 300, y: 200 } });
  await until(() => Math.abs(views.at(-1).center[0] - (117.3302 + (100 * 360) / 512 / 2 ** 11)) < 1e-4);

  assert.equal(tileRequests, 0);
  await app.getByRole("button", { name: `Load ${origin}` }).click();
  await until(() => tileRequests > 0);
  assert.deepEqual(trouble, []);
});
