import { Play } from "lucide-preact";
import type { VNode } from "preact";
import type { WorkflowInput, WorkflowParameter } from "../../shared/api.gen";
import { Button, Check, type Choice, Form, Scroller, Select, Text } from "../../ui/controls";
import { Busy, Failure } from "../../ui/feedback";
import { isWarning, Notes } from "../../ui/Notes";
import { amount, t } from "../../ui/preferences";
import { Facts } from "../drawer/Fields";
import * as state from "../state";
import { Deliverables } from "./Deliverables";
import type { Workflow } from "./model";
import { inputDataset, parameterValue, runAsChosen } from "./request";
import { attempts, choicesFor, choose, picked, side } from "./session";

export function RunForm({ flow, past }: { flow: Workflow; past: boolean }): VNode {
  const { workflow, inputs = [], used } = flow;
  const parameters = Object.entries(flow.parameters ?? {});
  const reset = (): void =>
    choose(workflow, {
      parameters: Object.fromEntries(
        parameters.map(([name, p]) => [name, typeof p.default === "boolean" ? p.default : `${p.default ?? ""}`]),
      ),
      inputs: Object.fromEntries(inputs.map(({ name, dataset }) => [name, dataset])),
    });
  const isChanged =
    parameters.some(([name, p]) => `${parameterValue(flow, name) ?? ""}` !== `${p.default ?? ""}`) ||
    inputs.some((input) => inputDataset(flow, input) !== input.dataset);
  return (
    <>
      {flow.description && <p>{flow.description}</p>}
      <Deliverables steps={flow.steps} />
      {past || !state.may("editor") ? (
        <Facts
          of={[
            ...parameters.map(([name, p]): [string, unknown] => [name, used?.parameters?.[name] ?? p.default]),
            ...inputs.map(({ name, dataset }): [string, unknown] => [name, used?.inputs?.[name] ?? dataset]),
          ]}
        />
      ) : (
        <Form onSubmit={() => runAsChosen(flow)}>
          {parameters.length > 0 && <h3>{t("Parameters", "参数")}</h3>}
          {parameters.map(([name, parameter]) => (
            <ParameterField key={name} flow={flow} name={name} parameter={parameter} />
          ))}
          {inputs.length > 0 && <h3>{t("Inputs", "输入数据")}</h3>}
          <div class="pair">
            {inputs.map((input) => (
              <InputField key={input.name} flow={flow} input={input} />
            ))}
          </div>
          <div class="row wrap">
            <Check
              label={t("Recompute every step", "重新计算所有步骤")}
              checked={choicesFor(workflow).force}
              onChange={(force) => choose(workflow, { force })}
            />
            <span class="grow" />
            {isChanged && <Button onClick={reset}>{t("Use the defaults", "恢复默认值")}</Button>}
          </div>
          {/* Without one, Enter would not submit a form of several fields. */}
          <button type="submit" hidden />
        </Form>
      )}
    </>
  );
}

function rangeText({ min, max }: WorkflowParameter): string {
  if (min !== undefined && max !== undefined) return t(`From ${amount(min)} to ${amount(max)}.`, `范围 ${amount(min)} 至 ${amount(max)}。`);
  if (min !== undefined) return t(`At least ${amount(min)}.`, `不小于 ${amount(min)}。`);
  return max === undefined ? "" : t(`At most ${amount(max)}.`, `不大于 ${amount(max)}。`);
}

function ParameterField({ flow, name, parameter }: { flow: Workflow; name: string; parameter: WorkflowParameter }): VNode {
  const value = parameterValue(flow, name);
  const set = (typed: string | boolean): void =>
    choose(flow.workflow, { parameters: { ...choicesFor(flow.workflow).parameters, [name]: typed } });
  const shared = { label: name, hint: `${parameter.description} ${rangeText(parameter)}`.trim(), value: `${value ?? ""}` };
  if (parameter.type === "boolean") {
    return (
      <div>
        <Check label={name} checked={value === true} onChange={set} />
        <small>{parameter.description}</small>
      </div>
    );
  }
  if (parameter.one_of) return <Select {...shared} choices={parameter.one_of} onChange={set} />;
  return (
    <Text {...shared} type={parameter.type === "string" ? "text" : "number"} placeholder={`${parameter.default ?? ""}`} onInput={set} />
  );
}

function InputField({ flow, input }: { flow: Workflow; input: WorkflowInput }): VNode {
  const all = state.datasets.value;
  const usual = all.find(({ name, path }) => name === input.dataset || path === input.dataset);
  const alike = all.filter(({ kind }) => !usual || (kind === "raster") === (usual.kind === "raster")).map(({ name }) => name);
  const none: Choice[] = input.optional ? [["", "–"]] : [];
  return (
    <Select
      label={input.name}
      value={inputDataset(flow, input)}
      choices={[...none, ...new Set([input.dataset, ...alike])]}
      onChange={(dataset) => choose(flow.workflow, { inputs: { ...choicesFor(flow.workflow).inputs, [input.name]: dataset } })}
    />
  );
}

export function RunBar({ flow }: { flow: Workflow }): VNode {
  const { running, outcome, problem } = attempts.value.get(flow.workflow) ?? {};
  const active = flow.steps.find(({ state }) => state === "running")?.step ?? "";
  const failure = flow.steps.find(({ step }) => `@${step}` === picked.value)?.record?.failure;
  const isShownAbove = side.value === "step" && failure && failure.message === problem?.message;
  const [ran, reused] = ["ran", "reused"].map((wanted) => outcome?.steps?.filter(({ state }) => state === wanted).length ?? 0);
  return (
    <div class="stack padded run-bar">
      {!isShownAbove && <Failure problem={problem} />}
      {side.value === "run" && outcome?.notes?.some(isWarning) && (
        <Scroller label={t("Warnings of the run", "本次运行的警告")} kind="stack remarks">
          <Notes notes={outcome.notes.filter(isWarning)} origin={outcome} />
        </Scroller>
      )}
      <div class="row">
        {running ? (
          <Button onClick={() => running.abort()}>{t("Cancel", "取消")}</Button>
        ) : (
          <Button primary icon={Play} onClick={() => runAsChosen(flow)}>
            {t("Run", "运行")}
          </Button>
        )}
        {(running || active) && <Busy>{t(`Running ${active}`, `正在运行 ${active}`).trim()}…</Busy>}
        <small role="status">
          {outcome &&
            !active &&
            t(
              `Run ${outcome.run} is done: ${ran} computed, ${reused} reused.`,
              `第 ${outcome.run} 次运行完成：计算 ${ran} 步，复用 ${reused} 步。`,
            )}
        </small>
      </div>
    </div>
  );
}
