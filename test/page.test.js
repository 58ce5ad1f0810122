// Exported pages, opened from disk with the network off.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { browser, colorsAt, project } from "./browser.js";

const chromium = await browser();
const { root, call } = project();

function build(map, ...edits) {
  call("create_map", { map });
  for (const [tool, args] of edits) call(tool, { map, ...args });
  call("export_map", { map, path: `${map}.html` });
}

const settled = (page) => page.waitForFunction(() => window.maps?.every((map) => map.loaded() && !map.isMoving()));

async function open(t, map) {
  const page = await (await chromium.newContext({ offline: true, viewport: { width: 800, height: 600 } })).newPage();
  t.after(() => page.close());
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("request", (request) => /^(file|data|blob):/.test(request.url()) || trouble.push(request.url()));
  await page.goto(pathToFileURL(join(root, `${map}.html`)).href);
  await settled(page);
  return { page, trouble };
}

async function click(page, place) {
  const { x, y } = await page.evaluate((place) => window.maps[0].project(place), place);
  const box = await page.locator("main").boundingBox();
  await page.mouse.click(box.x + x, box.y + y);
  return page.locator(".popup").innerText();
}

test("a click shows a feature, and markup stays text", async (t) => {
  const attack = "</script><img src=x onerror=alert(1)><!--<script>";
  call("run_sql", { sql: `SELECT '${attack}' AS "<b>note</b>", 'PRIVATE' AS owner, * FROM townships`, save_as: "marked" });
  build(
    "click",
    ["add_layer", { dataset: "marked", name: attack, credit: attack }],
    ["style_layer", { layer: "L1", column: "<b>note</b>", label: "name_zh", popup: ["name", "<b>note</b>"] }],
    ["update_map", { title: attack }],
  );
  const { page, trouble } = await open(t, "click");
  const popup = await click(page, [117.3302, 28.8332]);
  assert.match(popup, /英文名称\s+Meridian/);
  assert.ok(popup.includes(`<b>note</b>\t${attack}`) && !popup.includes("PRIVATE"), popup);
  assert.equal(await page.title(), attack);
  assert.equal(await page.locator("img").count(), 0);
  const drawn = (type) =>
    page.evaluate(
      (type) => window.maps[0].queryRenderedFeatures().filter((f) => f.layer.type === type && f.source.startsWith("L1")).length,
      type,
    );
  await page.waitForFunction(() => window.maps[0].queryRenderedFeatures().some((f) => f.layer.type === "symbol"));
  await page.locator(".legend input").uncheck();
  await settled(page);
  assert.equal(await drawn("fill"), 0);
  assert.deepEqual(trouble, []);
});

test("the browser and the Go renderer draw the same", async (t) => {
  const view = { center: [117.33, 28.85], zoom: 11 };
  build(
    "same",
    ["add_layer", { dataset: "dem" }],
    ["add_layer", { dataset: "parcels" }],
    ["style_layer", { layer: "parcels", column: "TBDLMJ", scheme: "quantile", filter: "land_use <> '0301'" }],
    ["add_layer", { dataset: "townships" }],
    ["add_layer", { dataset: "villages" }],
    ["style_layer", { layer: "villages", scheme: "heatmap", radius: 1500 }],
    ["add_layer", { dataset: "schools" }],
    ["style_layer", { layer: "schools", size_column: "pupils", column: "kind" }],
    ["update_map", { view, legend: { position: "none" } }],
  );
  const { page, trouble } = await open(t, "same");
  const { width, height } = await page.locator("main").boundingBox();
  const points = Array.from({ length: 1200 }, (_, i) => [60 + (i % 40) * 18, 10 + Math.floor(i / 40) * 18]);
  const theirs = await colorsAt(page, await page.locator("main").screenshot(), points);
  const ours = await colorsAt(page, readFileSync(join(root, call("map_view", { map: "same", width, height }).picture)), points);
  const alike = theirs.filter((color, i) => color.every((channel, c) => Math.abs(channel - ours[i][c]) <= 12)).length;
  t.diagnostic(`${alike} of ${points.length} dots are alike`);
  // The rest lie on edges, which the two smooth differently.
  assert.ok(alike > 0.9 * points.length && new Set(ours.map(String)).size > 200);
  assert.deepEqual(trouble, []);
});

test("a page has the same markers, hatches and diagrams as paper", async (t) => {
  const diagram = (kind) => ({ size: 40, more: { diagram: { kind, columns: ["beds", "half"], colors: ["#ff00ff", "#00ffff"] } } });
  call("run_sql", { sql: "SELECT beds, beds / 2 AS half, geom FROM clinics", save_as: "wards" });
  for (const [map, dataset, style, color] of [
    ["marker", "schools", { marker: "school", size: 25, color: "#ff00ff" }, [255, 0, 255]],
    ["hatch", "townships", { hatch: "diagonal", color: "#000000" }, [255, 255, 255]],
    ["pie", "wards", diagram("pie"), [0, 255, 255]],
    ["bar", "wards", diagram("bar"), [255, 0, 255]],
  ]) {
    const view = { center: [117.33, 28.84], zoom: 11 };
    build(map, ["add_layer", { dataset }], ["style_layer", { layer: "L1", ...style }], ["update_map", { view, basemap: "none" }]);
    const { page, trouble } = await open(t, map);
    await page.waitForFunction(() => window.maps[0].listImages().length > 0 && window.maps[0].loaded());
    assert.ok((await page.locator(".legend canvas").count()) > 0, map);
    const { width, height } = await page.locator("main").boundingBox();
    const points = Array.from({ length: 10_000 }, (_, i) => [250 + (i % 100) * 3, 130 + Math.floor(i / 100) * 3]);
    const count = async (png) =>
      (await colorsAt(page, png, points)).filter((dot) => dot.every((channel, c) => Math.abs(channel - color[c]) < 20)).length;
    const theirs = await count(await page.locator("main").screenshot());
    const ours = await count(readFileSync(join(root, call("map_view", { map, width, height }).picture)));
    assert.ok(ours > 50 && ours < 9500 && Math.abs(theirs / ours - 1) < 0.2, `${map}: ${theirs} dots in the page, and ${ours} drawn`);
    assert.deepEqual(trouble, []);
  }
});

test("a large layer goes in as tiles, and keeps every feature", async (t) => {
  const sql =
    "SELECT x * 200 + y AS n, ST_MakeEnvelope(x / 1000, y / 1000, (x + 1) / 1000, (y + 1) / 1000, 4326) AS geom FROM range(150) a(x), range(200) b(y)";
  call("run_sql", { sql, save_as: "cells" });
  build(
    "large",
    ["add_layer", { dataset: "cells" }],
    ["style_layer", { layer: "cells", column: "n" }],
    ["update_map", { view: { center: [0.1205, 0.0775], zoom: 15 } }],
  );
  const { page, trouble } = await open(t, "large");
  assert.equal(await page.evaluate(() => window.maps[0].getSource("L1").type), "vector");
  assert.match(await click(page, [0.1205, 0.0775]), /n\s+24077/);
  assert.deepEqual(trouble, []);
});

test("swipe, story and bookmarks", async (t) => {
  const fill = (layer, color) => ["style_layer", { layer, color, fill_opacity: 1, outline_width: 0 }];
  build(
    "swipe",
    ["add_layer", { dataset: "townships", name: "Before" }],
    ["add_layer", { dataset: "townships", name: "After" }],
    fill("Before", "#ff0000"),
    fill("After", "#0000ff"),
    ["update_map", { swipe: { left: ["Before"], right: ["After"] }, bookmarks: [{ title: "Far", view: { center: [100, 30], zoom: 5 } }] }],
    [
      "update_map",
      { story: [{ title: "All" }, { title: "Town", text: "Only after.", view: { center: [117.33, 28.83], zoom: 13 }, layers: ["After"] }] },
    ],
  );
  const { page, trouble } = await open(t, "swipe");
  const row = async () =>
    (
      await colorsAt(
        page,
        await page.screenshot(),
        [250, 350, 450].map((x) => [x, 280]),
      )
    ).map(String);
  const [red, blue] = ["255,0,0", "0,0,255"];
  assert.deepEqual(await row(), [red, red, blue]);
  await page.locator(".divider").dragTo(page.locator("main"), { targetPosition: { x: 300, y: 100 }, force: true });
  assert.deepEqual(await row(), [red, blue, blue]);
  await page.getByRole("button", { name: "Next" }).click();
  await page.waitForFunction(() => window.maps.every((map) => map.getZoom() === 13));
  await settled(page);
  assert.deepEqual(await row(), ["246,245,241", blue, blue]);
  assert.match(await page.locator(".story").innerText(), /Only after/);
  await page.locator("select").selectOption("Far");
  await page.waitForFunction(() => window.maps[1].getZoom() === 5);
  assert.deepEqual(trouble, []);
});

test("panes, extrusion and the globe work without their remote basemap", async (t) => {
  build(
    "panes",
    ["add_layer", { dataset: "parcels" }],
    ["style_layer", { layer: "parcels", height_column: "TBDLMJ", height_scale: 0.001, filter: "land_use = '0701'" }],
    ["add_layer", { dataset: "roads" }],
    [
      "update_map",
      {
        basemap: "positron",
        globe: true,
        panes: [
          { title: "Blocks", layers: ["parcels"] },
          { title: "Roads", layers: ["roads"] },
        ],
      },
    ],
  );
  const { page } = await open(t, "panes");
  const state = await page.evaluate(() =>
    window.maps.map((map) => [map.getProjection().type, map.getPitch(), ...new Set(map.queryRenderedFeatures().map((f) => f.layer.type))]),
  );
  assert.deepEqual(state, [
    ["globe", 50, "fill-extrusion"],
    ["globe", 50, "line"],
  ]);
  assert.match(await page.locator("footer").innerText(), /could not be loaded.*OpenStreetMap/);
});

test("without a popup, a click shows the drawn fields and no others", async (t) => {
  call("run_sql", { sql: "SELECT '555-0100' AS phone, * FROM townships", save_as: "phoned" });
  build("drawn", ["add_layer", { dataset: "phoned" }], ["style_layer", { layer: "L1", label: "name" }]);
  const { page, trouble } = await open(t, "drawn");
  const popup = await click(page, [117.3302, 28.8332]);
  assert.ok(popup.includes("Meridian") && !popup.includes("555-0100"), popup);
  assert.deepEqual(trouble, []);
});
