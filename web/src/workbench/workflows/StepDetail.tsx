import { Map as MapIcon, MousePointerClick, Pencil, Play, Plus, Table2, Trash2 } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { StepOutput } from "../../shared/api.gen";
import { Button } from "../../ui/controls";
import { Empty, Failure } from "../../ui/feedback";
import { isWarning, Notes } from "../../ui/Notes";
import { amount, rowCount, t } from "../../ui/preferences";
import { Problem } from "../../ui/request";
import { addToMap, openDrawer, openMap, undo } from "../actions";
import { namesIn } from "../drawer/correction";
import { Facts } from "../drawer/Fields";
import { wordFor } from "../panels/operationWords";
import * as state from "../state";
import { CheckResults } from "./CheckResults";
import { stepOf } from "./connections";
import { Deliverables } from "./Deliverables";
import type { Step, Workflow } from "./model";
import { runAsChosen } from "./request";
import { StateBadge } from "./StateBadge";
import { StepEditor } from "./StepEditor";
import { attempts, picked, saveStep } from "./session";
import { kindName, whyText } from "./words";

/** What is picked in the graph. */
export function Picked({ flow, past }: { flow: Workflow; past: boolean }): VNode {
  const step = flow.steps.find(({ step }) => `@${step}` === picked.value);
  const input = flow.inputs?.find(({ dataset }) => dataset === picked.value);
  if (step) return <StepDetail key={step.step} flow={flow} step={step} editable={!past && state.may("editor")} />;
  if (!input) return <Empty icon={MousePointerClick} title={t("Pick a step in the graph", "请在图中选择一个步骤")} />;
  return (
    <>
      <h2>{input.name}</h2>
      <OutputRow output={{ name: input.name, dataset: flow.used?.inputs?.[input.name] || input.dataset }} />
      <Facts of={[[t("Read by", "读取它的步骤"), input.steps.join(", ")]]} />
    </>
  );
}

function Part({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="stack tight">
      <h3>{title}</h3>
      {children}
    </div>
  );
}

function StepDetail({ flow, step, editable }: { flow: Workflow; step: Step; editable: boolean }): VNode {
  const { definition, record, why, outputs } = step;
  const code = definition.sql ?? definition.script ?? definition.document;
  const checks = record?.checks ?? definition.checks;
  const reads = Object.entries(step.reads ?? {});
  const isOutdated = step.state === "stale";
  return (
    <>
      <div class="heading">
        <h2>{step.step}</h2>
        {step.draft && <span class="badge">{t("Draft", "草稿")}</span>}
        <StateBadge of={step.state} />
      </div>
      <div>
        <p>{step.description}</p>
        {definition.reason && <p class="faint">{definition.reason}</p>}
      </div>
      {editable && <Actions flow={flow} step={step} />}
      {why && why !== record?.failure?.message && <p class={`notice ${step.state === "current" ? "" : "warning"}`}>{whyText(step)}</p>}
      <Failure problem={record?.failure} />
      {outputs && (
        <Part title={isOutdated ? t("Outputs of its last run", "上次运行的输出") : t("Outputs", "输出")}>
          {outputs.map((output) => (
            <OutputRow key={output.name} output={output} />
          ))}
        </Part>
      )}
      <Deliverables steps={[step]} />
      {checks && (
        <Part title={isOutdated && record?.checks ? t("Checks of its last run", "上次运行的检查") : t("Checks", "检查")}>
          <CheckResults checks={checks} />
        </Part>
      )}
      <Notes notes={record?.notes?.filter(isWarning)} origin={{ names: namesIn(record) }} />
      {record?.log && (
        <Part title={t("Log", "日志")}>
          <pre>{record.log.join("\n")}</pre>
        </Part>
      )}
      {record?.result !== undefined && (
        <Part title={t("Result", "结果")}>
          <pre>{JSON.stringify(record.result, null, 1)}</pre>
        </Part>
      )}
      {(code || definition.params) && (
        <Part title={kindName(step)}>
          {code ? <pre>{code}</pre> : <Facts of={Object.entries(definition.params ?? {}).map(([name, value]) => [wordFor(name), value])} />}
        </Part>
      )}
      {reads.length > 0 && (
        <Part title={t("Connections", "连接")}>
          <Facts of={reads} />
        </Part>
      )}
      {record && step.state !== "running" && (
        <Part
          title={t(
            `Computed in run ${record.computed_in_run}, in ${amount(record.seconds, 2)} s`,
            `在第 ${record.computed_in_run} 次运行中计算，用时 ${amount(record.seconds, 2)} 秒`,
          )}
        >
          {record.reads?.map(({ name, dataset, fingerprint }) => (
            <div key={name} class="row" title={fingerprint}>
              <span class="grow clip">{t(`Read ${dataset}`, `读取 ${dataset}`)}</span>
              <code class="faint">{fingerprint?.split(":").at(-1)?.slice(0, 10)}</code>
            </div>
          ))}
          <Notes notes={record.notes?.filter((note) => !isWarning(note))} />
        </Part>
      )}
    </>
  );
}

function Actions({ flow, step }: { flow: Workflow; step: Step }): VNode {
  const remove = async (): Promise<void> => {
    const readers = flow.steps.filter(({ reads = {} }) => Object.values(reads).some((source) => stepOf(flow, source) === step));
    const names = readers.map(({ step }) => step).join(", ");
    if (names) {
      throw new Problem({
        code: "forbidden",
        message: t(`${step.step} is read by ${names}.`, `${names} 正在读取 ${step.step}。`),
        hint: t("Change those connections first.", "请先修改这些连接。"),
      });
    }
    await saveStep(flow.workflow, { step: step.step, remove: true });
    state.toast({
      text: t(`The step ${step.step} is removed.`, `已移除步骤 ${step.step}。`),
      action: { text: t("Undo", "撤销"), run: () => undo(false, flow.workflow) },
    });
  };
  return (
    <div class="row wrap">
      <Button icon={Pencil} onClick={() => state.openDialog(<StepEditor flow={flow} step={step} />)}>
        {t("Edit", "编辑")}
      </Button>
      <Button icon={Play} disabled={Boolean(attempts.value.get(flow.workflow)?.running)} onClick={() => runAsChosen(flow, step.step)}>
        {t("Run up to here", "运行到此步")}
      </Button>
      <span class="grow" />
      <Button icon={Trash2} label={t("Remove the step", "移除步骤")} onClick={() => state.attempt(remove)} />
    </div>
  );
}

function OutputRow({ output: { dataset, map, rows } }: { output: StepOutput }): VNode {
  const unnumbered = (dataset ?? map ?? "").replace(/@\d+$/, "");
  const kind = state.datasets.value.find(({ name, path }) => name === unnumbered || path === unnumbered)?.kind;
  const showMap = (): void => {
    openMap(unnumbered);
    state.page.value = "map";
  };
  return (
    <div class="row output">
      <span class="grow clip" title={dataset ?? map}>
        {dataset ?? map}
      </span>
      {rows !== undefined && <small>{rowCount(rows)}</small>}
      {dataset && (
        <Button
          icon={Table2}
          label={kind === "raster" ? t("Bands", "波段") : t("Open the table", "打开属性表")}
          onClick={() => openDrawer({ dataset }, kind === "raster" ? "fields" : "table")}
        />
      )}
      {dataset && kind !== "table" && state.may("editor") && (
        <Button icon={Plus} label={t("Add to the map", "添加到地图")} onClick={() => state.attempt(() => addToMap({ dataset }))} />
      )}
      {map && state.pulse.value?.maps.some(({ name }) => name === unnumbered) && (
        <Button icon={MapIcon} label={t("Open the map", "打开地图")} onClick={showMap} />
      )}
    </div>
  );
}
