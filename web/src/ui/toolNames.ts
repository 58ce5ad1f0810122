import { t } from "./preferences";

const names: Record<string, [string, string]> = {
  status: ["Status", "状态"],
  outline: ["List data", "列出数据"],
  list_data: ["List data", "列出数据"],
  describe_data: ["Describe", "查看数据"],
  run_sql: ["Query", "查询"],
  import_data: ["Import", "导入"],
  export_data: ["Export", "导出数据"],
  delete_data: ["Delete", "删除数据"],
  undo: ["Undo or redo", "撤销或重做"],
  lineage: ["Trace", "溯源"],
  search_operations: ["Find an operation", "查找操作"],
  run_operation: ["Operation", "地理处理"],
  list_catalog: ["List choices", "列出选项"],
  create_map: ["New map", "新建地图"],
  add_layer: ["Add layer", "添加图层"],
  style_layer: ["Style layer", "设置样式"],
  update_layer: ["Change layer", "修改图层"],
  update_map: ["Change map", "修改地图"],
  describe_map: ["Describe map", "查看地图"],
  show_map: ["Draw map", "绘制地图"],
  export_map: ["Export map", "导出地图"],
  save_step: ["Save a step", "保存步骤"],
  run_workflow: ["Run a workflow", "运行工作流"],
  describe_workflow: ["Describe workflow", "查看工作流"],
  export_workflow: ["Export workflow", "导出工作流"],
  search_knowledge: ["Search documents", "检索文档"],
  write_document: ["Write a document", "撰写文档"],
  list_library: ["Look in the library", "查阅资料库"],
  remember: ["Remember", "记住"],
  forget: ["Forget", "删除记忆"],
  load_skill: ["Load skill", "读取技能"],
  delegate: ["Delegate", "委派"],
  web_search: ["Search the web", "搜索网页"],
  read_page: ["Read page", "阅读网页"],
};

export function toolName(tool: string): string {
  return t(...(names[tool] ?? [tool, tool]));
}

export function callerName(caller: string): string {
  if (caller === "workbench") return t("the workbench", "工作台");
  if (caller === "cli") return t("the command line", "命令行");
  return /^assistant(:|$)/.test(caller) ? t("the assistant", "助手") : caller.replace(/#\w+$/, "");
}

const deeds: [string, string][] = [
  ["creating the map", "新建地图"],
  ["changing the map's settings", "修改地图设置"],
  ["adding the layer", "添加图层"],
  ["styling the layer", "设置图层样式"],
  ["changing the layer", "修改图层"],
  ["refreshing the layer", "刷新图层"],
  ["removing the layer", "移除图层"],
  ["changing the step", "修改步骤"],
  ["removing the step", "移除步骤"],
  ["changing the workflow", "修改工作流"],
  ["removing the workflow", "移除工作流"],
  ["saving the template", "保存模板"],
  ["saving", "保存"],
  ["deleting", "删除"],
  ["exporting", "导出"],
];

/** The history's words for one or more changes. */
export function changeName(summary = ""): string {
  const translated = summary.split("; ").map((change) => {
    const [english = "", chinese = ""] = deeds.find(([start]) => change.startsWith(start)) ?? [];
    return chinese + change.slice(english.length);
  });
  return t(summary, translated.join("；"));
}
