// A trap's note shows the corrected figure and runs the corrected query, wherever the note is shown.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { browser, project } from "./browser.js";
import { launch, scriptedModel, visit } from "./workbench.js";

const [chromium, county, model] = [await browser(), project(), await scriptedModel()];
model.install(county);
// Shop A has two visits, so a join with them adds its 1,000 twice: 2,500 for 1,500.
writeFileSync(join(county.root, "shops.csv"), "shop,staff,lon,lat\nA,1000,10,60\nB,500,11,60\nC,7,12,60\n");
writeFileSync(join(county.root, "visits.csv"), "shop,guest\nA,Ann\nA,Bo\nB,Ann\nC,Bo\n");
const repeated = (shops, least) => `SELECT sum(s.staff) AS staff FROM ${shops} s JOIN visits v ON v.shop = s.shop WHERE s.staff > ${least}`;
const step = (name, more) => county.call("save_step", { workflow: "staffing", step: name, description: `The step ${name}.`, ...more });
step("open", { sql: "FROM shops WHERE ST_Area(ST_Buffer(geom, 5)) > 0" });
step("total", { sql: repeated('"@open"', "$least"), parameters: { least: 10 } });

const { SCREENSHOTS } = process.env;
const server = await launch(county);
const context = await chromium.newContext({
  locale: "en",
  viewport: { width: 1440, height: 860 },
  deviceScaleFactor: SCREENSHOTS ? 1 : 0.25,
});
const page = await visit(context, server.link);
const button = (name, within = page) => within.getByRole("button", { name, exact: true }).locator("visible=true").first();
const field = (name) => page.getByLabel(name, { exact: true }).locator("visible=true");
const answer = (value) => page.locator(".drawer .split").getByRole("cell", { name: value, exact: true }).waitFor();

async function look(view) {
  if (!SCREENSHOTS) return;
  mkdirSync(SCREENSHOTS, { recursive: true });
  await page.screenshot({ path: join(SCREENSHOTS, `correction-${view}.png`) });
}

/** Takes the correction that a part of the page offers, and comes back. */
async function follow(part, view) {
  const notice = page.locator(`${part} .notice.warning`).locator("visible=true").first();
  await notice.getByText("Corrected figure: 1,500").waitFor();
  await look(view);
  await button("Run the corrected query", notice).click();
  await answer("1500");
  assert.equal(await page.locator(".drawer .split .notice.warning").count(), 0);
  await look(`${view}-followed`);
  await button("Back").click();
  await notice.waitFor();
}

test("in the SQL view, and Back restores the query and its answer", async () => {
  await page.locator(".drawer").getByText("SQL", { exact: true }).click();
  await field("SQL").fill(repeated("shops", 10));
  await button("Run").click();
  await answer("2500");
  await follow(".drawer", "sql");
  await answer("2500");
  assert.equal(await field("SQL").innerText(), repeated("shops", 10));
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run(".drawer", { resultTypes: ["violations"] }));
  assert.deepEqual(
    violations.filter(({ impact }) => impact === "serious" || impact === "critical"),
    [],
  );
});

test("in a workflow's run and its step, with the step's names and parameters", async () => {
  await button("Workflows").click();
  await field("Open workflow").selectOption("staffing");
  await button("Run", page.locator(".run-bar")).click();
  await page.locator(".run-bar").getByText("Step total: ").waitFor();
  await follow(".run-bar", "run");
  await page
    .getByRole("region", { name: "Steps of the workflow" })
    .getByRole("button", { name: /^total/ })
    .click();
  await follow(".builder", "step");
});

test("in lineage", async () => {
  await button("Map").click();
  await page.locator(".drawer").getByText("Lineage", { exact: true }).click();
  await field("Layer or dataset").selectOption("staffing_total");
  await follow(".drawer", "lineage");
});

test("in the conversation, where the method is one line", async () => {
  model.steps.push(
    ["run_workflow", { workflow: "staffing" }],
    ["run_sql", { sql: "SELECT count(*) FROM schools" }],
    "They have 1,500 staff.",
  );
  await field("Your question").fill("How many staff?");
  await page.keyboard.press("Enter");
  await page.getByText("They have 1,500 staff.").waitFor();
  await follow(".turn", "chat");
  assert.deepEqual(await page.locator(".turn > .notice:not(.warning)").allInnerTexts(), [
    "Measuring method · CRS assumed · Encoding guessed",
  ]);
  assert.deepEqual(page.faults, []);
});

test("in Chinese, and as text on the page that has only the chat", async () => {
  const chinese = await chromium.newContext({
    locale: "zh",
    colorScheme: "dark",
    storageState: { cookies: await context.cookies(), origins: [] },
  });
  for (const [path, offer] of [
    ["/", "运行更正后的查询"],
    ["/chat", "更正后的查询"],
  ]) {
    const other = await visit(chinese, server.origin + path);
    model.steps.push(["run_sql", { sql: repeated("shops", 10) }], "共 1,500 人。");
    await other.locator(".composer textarea").fill("有多少员工？");
    await other.keyboard.press("Enter");
    const notice = other.locator(".turn .notice.warning").last();
    await notice.getByText("更正后的数值：1,500").waitFor();
    await other.getByText("共 1,500 人。").last().waitFor();
    await notice.getByText(offer, { exact: true }).click();
    await (path === "/" ? other.getByRole("cell", { name: "1500", exact: true }) : notice.locator("pre")).waitFor();
    if (SCREENSHOTS) await other.screenshot({ path: join(SCREENSHOTS, `correction-zh${path.replace("/", "-")}.png`) });
    assert.deepEqual(other.faults, []);
    await other.close();
  }
});
