// The Review page lays out a sheet.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { browser, project } from "./browser.js";
import { drawn, launch, visit } from "./workbench.js";

const [chromium, county] = [await browser(), project()];
county.call("create_map", { map: "map", title: "Schools" });
for (const dataset of ["townships", "schools"]) county.call("add_layer", { map: "map", dataset });
const server = await launch(county);
const context = await chromium.newContext({ locale: "en", reducedMotion: "reduce", viewport: { width: 1300, height: 900 } });
const page = await visit(context, server.link);

const button = (name) => page.getByRole("button", { name, exact: true }).locator("visible=true").first();
const field = (name) => page.getByLabel(name, { exact: true }).locator("visible=true");
const open = (section) => page.locator(".review summary").getByText(section, { exact: true }).click();

let revision = 3;
async function edited(action) {
  await action;
  await page.getByAltText(`Revision ${++revision} as it prints`).waitFor();
}

async function type(name, text) {
  await field(name).fill(text);
  await edited(field(name).blur());
}

test("a reviewer makes a series with a grid, a chart, a note and markers", async () => {
  await drawn(page, "L2");
  await button("Review").click();
  await open("Page");
  await edited(field("Frame").selectOption("double"));
  await edited(field("Grid").selectOption("graticule"));
  await type("Scale, 1 to", "150000");
  await open("Legend");
  await type("Group of schools", "Services");
  await open("Insets, texts and charts");
  await edited(button("Text").click());
  await type("Wording", "Survey of {name}");
  await field("A new chart of").selectOption("schools");
  await field("Kind").selectOption("histogram");
  await field("Across").selectOption("pupils");
  await edited(button("Add the chart").click());
  await open("Series");
  await edited(field("A sheet for each feature of").selectOption("L1"));
  await field("Sheet").selectOption("2");
  await open("Symbols and labels");
  await button("schools").click();
  await open("Symbol");
  await edited(field("Marker").selectOption("star"));
  await button("Back to the layers").click();

  county.call("export_map", { map: "map", path: "sheets.pdf" });
  const text = execFileSync("pdftotext", ["-f", "2", "-l", "2", join(county.root, "sheets.pdf"), "-"], { encoding: "utf8" });
  for (const part of ["Schools: Heron Ferry", "Survey of Heron Ferry", "1:150,000", "117°", "Services", "Count", "Sheet 2 of 9"]) {
    assert.ok(text.includes(part), `${part} is not in ${text}`);
  }
  await button("Map").click();
  await page.waitForFunction(() => window.maps[0].listImages().some((name) => name.includes("star")));
  assert.deepEqual(page.faults, []);
});
