import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { browser, project } from "./browser.js";
import { furnish, tour } from "./tour.js";
import { launch, scriptedModel, settled, visit } from "./workbench.js";

const chromium = await browser();
const { SCREENSHOTS, LOOKS = "zh-dark" } = process.env;

for (const looks of LOOKS.split(" ")) {
  test(`every view is accessible: ${looks}`, async () => {
    const [locale, colorScheme] = looks.split("-");
    const [county, model] = [project(), await scriptedModel()];
    const { link, origin } = await launch(county);
    // WebGL is drawn in software, so fewer dots save much time.
    const screen = { viewport: { width: 1440, height: 860 }, deviceScaleFactor: SCREENSHOTS ? 1 : 0.25 };
    const context = await chromium.newContext({ locale, colorScheme, reducedMotion: "reduce", ...screen });
    const page = await visit(context, origin);
    const look = async (view) => {
      if (SCREENSHOTS) {
        mkdirSync(SCREENSHOTS, { recursive: true });
        await page.screenshot({ path: join(SCREENSHOTS, `${looks}-${view}.png`) });
      }
      if (!(await page.evaluate(() => Boolean(window.axe)))) await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      page.faults.push(...serious.map(({ id, nodes }) => `${view}: ${id} at ${nodes[0].html}`));
    };
    await page.locator(".gate .stack").waitFor();
    await look("sign-in");
    await page.goto(link);
    await page.locator(".start").waitFor();
    await settled(page);
    await look("first-run");
    model.install(county);
    furnish(county, locale === "zh");
    await page.reload();
    await tour({ page, project: county, model, zh: locale === "zh" }, look);
    await page.goto(`${origin}/chat`);
    await page.locator(".empty").waitFor();
    await look("chat");
    assert.deepEqual(page.faults, []);
    await context.close();
  });
}
