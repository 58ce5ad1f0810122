// Visits every view of the workbench. The tests check each with axe, and `make screenshots` keeps a picture of each.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clickAt, settled } from "./workbench.js";

const farSchools = `SELECT s.name, s.name_zh, s.pupils, round(n.m) AS metres, s.geom
FROM schools s CROSS JOIN LATERAL (SELECT ST_Distance(s.geom, c.geom) AS m FROM clinics c ORDER BY m LIMIT 1) n
WHERE n.m > 2500 ORDER BY n.m DESC`;

export function furnish({ call }, zh) {
  const say = (english, chinese) => (zh ? chinese : english);
  const map = "access";
  call("create_map", { map, title: say("Schools far from a clinic", "远离医疗机构的学校") });
  call("run_sql", {
    save_as: "density",
    reason: say("Residents per square kilometre", "计算人口密度"),
    sql: "SELECT t.name, t.name_zh, residents / ST_Area(geom) * 1e6 AS per_km2, geom FROM townships t JOIN population p ON t.code = p.code::VARCHAR",
  });
  call("add_layer", { map, dataset: "dem", name: say("Heights", "高程"), visible: false });
  call("add_layer", { map, dataset: "density", name: say("Residents per km²", "人口密度（人/km²）") });
  call("style_layer", {
    map,
    layer: "L2",
    column: "per_km2",
    title: say("Residents per km²", "人口密度（人/km²）"),
    ramp: "ylgn",
    classes: 4,
    label: say("name", "name_zh"),
    fill_opacity: 0.6,
  });
  call("add_layer", { map, dataset: "rivers", name: say("Rivers", "河流") });
  call("add_layer", { map, dataset: "clinics", name: say("Clinics", "医疗机构") });
  call("style_layer", { map, layer: "L4", color: "#1d5fa8" });
}

export async function tour({ page, project, model, zh }, look) {
  const say = (english, chinese) => (zh ? chinese : english);
  const press = (english, chinese = english) =>
    page
      .getByRole("button", { name: say(english, chinese), exact: true })
      .first()
      .click();
  const field = (english, chinese) => page.getByLabel(say(english, chinese), { exact: true }).locator("visible=true");
  const see = async (name) => {
    await settled(page);
    await look(name);
  };
  const edit = (tool, args) => project.call(tool, { map: "access", ...args });

  model.steps.push(
    ["run_sql", { sql: farSchools, save_as: "far_schools", reason: say("Schools that may need a nurse", "可能需要校医的学校") }],
    ["add_layer", { map: "access", dataset: "far_schools", name: say("Far schools", "偏远学校") }],
    ["style_layer", { map: "access", layer: "L5", color: "#d9480f", size: 7 }],
    () => {
      const { rows } = JSON.parse(model.requests.at(-1).messages.find(({ role }) => role === "tool").content);
      const table = rows.map((row) => `| ${row[zh ? 1 : 0]} | ${row[2]} | ${row[3]} |`).join("\n");
      const head = say(
        `**${rows.length} schools** are more than 2.5 km from a clinic, in a straight line.`,
        `有 **${rows.length} 所学校**距最近的医疗机构直线距离超过 2.5 公里。`,
      );
      return `${head}\n\n${say("| School | Pupils | Metres |", "| 学校 | 学生 | 米 |")}\n|---|--:|--:|\n${table}`;
    },
  );
  await field("Your question", "你的问题").fill(
    say("Which schools are more than 2.5 km from a clinic? Map them.", "哪些学校距医疗机构超过 2.5 公里？请画在图上。"),
  );
  await page.keyboard.press("Enter");
  await page.locator(".prose table").waitFor();
  await press("Far schools", "偏远学校");
  await see("map");

  await page.locator(".card summary").first().click();
  await press("Style Residents per km²", "设置 人口密度（人/km²） 的样式");
  await clickAt(page, [117.2157, 28.8515]);
  await page.locator(".identified").waitFor();
  await see("style");

  await press("Show in the table", "在属性表中查看");
  await press("Close", "关闭");
  await press("Data", "数据");
  await press("History", "历史对话");
  await see("table");

  await page.getByTitle("land_survey.gdb/parcels").click();
  await press("Fields", "字段");
  await page.getByRole("button", { name: /^land_use/ }).click();
  await press("Operations", "地理处理");
  await press("New conversation", "新对话");
  await see("fields");

  await page.locator(".operation").nth(13).click();
  await field("Input", "输入数据").selectOption("density");
  await field("Points", "点数据").selectOption("far_schools");
  await press("Run", "运行");
  await page.locator(".sizes").waitFor();
  await field("Layer or dataset", "图层或数据集").selectOption("density_count_points");
  await press("Lineage", "溯源");
  await see("lineage");

  await press("SQL");
  await page.locator(".cm-content").fill("SELECT name, round(per_km2) AS per_km2, ST_Area(geom) / 1e6 AS km2\nFROM density ORDER BY ");
  await page.keyboard.type("2");
  await page.keyboard.press("Control+Enter");
  await page.locator(".drawer .grid").waitFor();
  await page.keyboard.type(", pe");
  await page.locator(".cm-tooltip-autocomplete").waitFor();
  await see("sql");

  await press("Jobs", "任务");
  await press("Measure", "量算");
  for (const place of [
    [117.3, 28.8],
    [117.36, 28.8],
    [117.34, 28.86],
  ])
    await clickAt(page, place);
  await press("Layers", "图层");
  await press("Back to the layers", "返回图层列表");
  await see("measure");

  await press("Close", "关闭");
  await press("Collapse", "收起");
  edit("update_layer", { layer: "L1", visible: true });
  edit("update_map", {
    swipe: { left: ["L2"], right: ["L1"] },
    story: [{ title: say("The county", "全县"), text: say("Most people live in the valley.", "多数居民住在河谷。") }, { title: "2" }],
  });
  await page.locator(".divider").waitFor();
  await press("Play from The county", "从 全县 播放");
  await see("swipe");

  await press("End the story", "结束播放");
  edit("update_map", {
    swipe: {},
    story: [],
    review_items: [say("Check the clinic list with the health bureau.", "请与卫健局核对医疗机构名单。")],
  });
  edit("update_layer", { layer: "L1", visible: false });
  await page.locator(".divider").waitFor({ state: "detached" });
  await press("Review", "审图");
  await field("Compare with a revision", "与其他版本对比").selectOption("7");
  await page.locator(".prints img").nth(1).waitFor();
  await see("review");

  await press("Export…", "导出…");
  await see("export");
  await page.keyboard.press("Escape");

  await press("Workflows", "工作流");
  await page.locator(".graph .step", { hasText: "keep_clear" }).click();
  await press("Run up to here", "运行到此步");
  await page.locator(".builder .notice.good").waitFor();
  await see("workflow");
  await press("Parameters", "参数");
  await press("Add a step", "添加步骤");
  await page.locator("dialog .cm-content").fill("SELECT * FROM schools WHERE pupils >= $least ");
  await press("Add a connection", "添加连接");
  await press("Add a check", "添加检查");
  await see("step");
  await press("Cancel", "取消");

  const entry = (name) => page.getByRole("region", { name: say("Items", "条目") }).getByTitle(name, { exact: true });
  mkdirSync(join(project.root, "knowledge"), { recursive: true });
  writeFileSync(
    join(project.root, "knowledge", say("School health.md", "学校卫生规定.md")),
    say("# Nurses\n\nA school that is far from a clinic must have a nurse.", "# 校医\n\n远离医疗机构的学校应当配备校医。"),
  );
  await press("Library", "资料库");
  await entry("far_schools").click();
  await press("Cite in the chat", "引用到对话");
  await page.locator(".item .thumbnail").waitFor();
  await see("library");

  await field("Search the library", "搜索资料库").fill(say("clinic", "医疗机构"));
  await entry("access").click();
  await press("Save as a template", "存为模板");
  await press("Save", "保存");
  await press("Make a map from it", "用它制图");
  await see("template");
  await page.keyboard.press("Escape");
  await field("Search the library", "搜索资料库").fill(say("nurse", "校医"));
  await page.locator(".hit button").first().click();
  await page.locator(".excerpt").waitFor();
  await see("search");

  await press("Map", "地图");
  await press("Settings", "设置");
  await press("Add a model", "添加模型");
  await see("settings");
  await press("Knowledge", "知识库");
  await see("knowledge");
  await page.keyboard.press("Escape");

  await page.locator("input[type=file]").first().setInputFiles(join(project.root, "schools.csv"));
  await page.locator(".thumbnail").waitFor();
  await page.getByText(say("Read it differently", "更正读取方式")).click();
  await see("upload");
  await press("Discard the upload", "放弃此次上传");

  await page.setViewportSize({ width: 390, height: 760 });
  await press("Show everything", "全图");
  await press("Table", "属性表");
  await see("narrow");
}
