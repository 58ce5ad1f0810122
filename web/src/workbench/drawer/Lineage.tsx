import { Table2, Workflow } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, Scroller } from "../../ui/controls";
import { Pending } from "../../ui/feedback";
import { cellText } from "../../ui/Grid";
import { useLoad } from "../../ui/hooks";
import { isWarning, Notes } from "../../ui/Notes";
import { moment, rowCount, t } from "../../ui/preferences";
import { callerName, toolName } from "../../ui/toolNames";
import { openDrawer } from "../actions";
import { Graph } from "../graph/Graph";
import * as state from "../state";
import { CheckResults } from "../workflows/CheckResults";
import { NewWorkflow } from "../workflows/NewWorkflow";
import { openWorkflow } from "../workflows/session";
import { connect, readLineage, type Version } from "./ancestry";
import { Facts } from "./Fields";

function madeWith({ step }: Version): string {
  if (step?.archived) return t("Replaced or undone", "已被替换或撤销");
  if (step?.tool === "write_document") return toolName(step.tool);
  return step
    ? `${step.params?.operation ?? toolName(step.tool)} · ${step.rows === undefined ? t("raster", "栅格") : rowCount(step.rows)}`
    : t("Original", "原始数据");
}

export function Lineage({ dataset }: { dataset: string }): VNode {
  const loaded = useLoad(() => readLineage(dataset), [dataset, state.dataVersion.value]);
  const [picked, setPicked] = useState<string>();
  if (!loaded.data) {
    return (
      <div class="padded">
        <Pending of={loaded} />
      </div>
    );
  }
  const { subject, steps } = loaded.data;
  const nodes = connect(subject, steps);
  const shown = nodes.find(({ key }) => key === picked) ?? nodes.findLast(({ name }) => name === subject);
  return (
    <div class="split wide-left">
      <Graph
        label={t("Lineage graph", "溯源图")}
        flow="right"
        nodes={nodes.map((node) => ({
          ...node,
          caption: madeWith(node),
          classes: [!node.step && "original", (node.changed || node.step?.notes?.some(isWarning)) && "warned"],
        }))}
        picked={shown?.key}
        onPick={setPicked}
      />
      <Scroller label={t("The step", "步骤详情")} kind="stack padded">
        {shown && <Detail node={shown} />}
      </Scroller>
    </div>
  );
}

function Detail({ node }: { node: Version }): VNode {
  const { step, name } = node;
  const { workflow, values, checks } = step?.run ?? {};
  const hasRows = !["export_map", "export_workflow", "write_document"].includes(step?.tool ?? "");
  const isRetraceable = step && !workflow && hasRows;
  const changed = t(
    "The file is different now, or gone. What was made from it may be out of date.",
    "该文件已改变或不存在，由它生成的成果可能已过时。",
  );
  const notes = node.changed ? [{ code: "source_changed", message: changed }] : (step?.notes ?? []);
  return (
    <>
      <div class="heading">
        <h3>{name}</h3>
        {step?.archived && <span class="badge">{t("Not current", "非当前版本")}</span>}
        {hasRows && (
          <Button icon={Table2} label={t("Open the table", "打开属性表")} onClick={() => openDrawer({ dataset: name }, "table")} />
        )}
        {workflow && (
          <Button icon={Workflow} label={t("Open the workflow", "打开工作流")} onClick={() => openWorkflow(workflow, step?.run?.step)} />
        )}
        {isRetraceable && state.may("editor") && (
          <Button
            icon={Workflow}
            label={t("Make a workflow from this lineage", "由此溯源生成工作流")}
            onClick={() => state.openDialog(<NewWorkflow dataset={name} />)}
          />
        )}
      </div>
      <Notes notes={notes.filter(isWarning)} origin={{ names: step?.names }} />
      {step?.sql && <pre>{step.sql}</pre>}
      {step?.params && <pre>{step.params.markdown ?? JSON.stringify(step.params.params ?? step.params, null, 1).slice(2, -2)}</pre>}
      <Facts
        of={[
          [t("Workflow", "工作流"), workflow],
          [t("Step", "步骤"), workflow && step?.run?.step],
          [t("Run", "运行序号"), step?.run?.run],
          [
            t("Parameters", "参数"),
            values &&
              Object.entries(values)
                .map(([name, value]) => `${name} = ${cellText(value)}`)
                .join(", "),
          ],
          [t("Why", "原因"), step && (step.reason ?? t("No reason was given", "未填写"))],
          [t("Who", "操作者"), step && `${callerName(step.caller)}, ${moment(step.time)}`],
          [t("Read", "读取的版本"), step?.inputs?.map(({ dataset }) => dataset).join(", ")],
          [t("Fingerprint", "指纹"), node.fingerprint],
          [
            t("Software", "软件版本"),
            step?.libraries &&
              Object.entries(step.libraries)
                .map((pair) => pair.join(" "))
                .join(", "),
          ],
        ]}
      />
      <CheckResults checks={checks} />
      {!step && <p class="faint">{t("An original, which Alidade never writes to.", "原始数据，Alidade 绝不会改写。")}</p>}
      <Notes notes={notes.filter((note) => !isWarning(note))} />
    </>
  );
}
