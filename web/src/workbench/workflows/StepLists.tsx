import { ArrowLeft, Plus, X } from "lucide-preact";
import type { VNode } from "preact";
import { Button, type Choice, Select, Text } from "../../ui/controls";
import { t } from "../../ui/preferences";
import * as state from "../state";
import { outputsFor } from "./connections";
import { type ParameterText, parametersIn, parameterText, referencesIn, withReference } from "./edit";
import type { Editing } from "./StepEditor";

export function ConnectionList({ flow, step, edit, change }: Editing): VNode {
  const { connections, kind } = edit;
  const references = referencesIn(edit);
  const outputs = outputsFor(flow, step, kind === "script" || kind === "document");
  const sources: Choice[] = [...outputs, ...state.datasets.value.map(({ name }) => name)];
  return (
    <div class="stack tight">
      <div class="heading">
        <h3>{t("Connections", "连接")}</h3>
        <Button
          icon={Plus}
          label={t("Add a connection", "添加连接")}
          onClick={() => change({ connections: [...connections, { name: "", source: "" }] })}
        />
      </div>
      {connections.length + references.length === 0 && (
        <small>{t("Give a name to a dataset, or to another step's output.", "为数据集或其他步骤的输出起一个名称。")}</small>
      )}
      {references.map((name, i) => (
        <div key={`reference ${i}`} class="row reference">
          <code class="grow clip">{name}</code>
          <ArrowLeft size={14} aria-hidden="true" />
          <Select
            quiet
            label={t(`Source of ${name}`, `${name} 的来源`)}
            value={name}
            choices={outputs}
            onChange={(source) => change(withReference(edit, name, source))}
          />
        </div>
      ))}
      {connections.map(({ name, source, implied }, i) => {
        const set = (name: string, source: string): void => change({ connections: connections.with(i, { name, source }) });
        const label = t("Name in the code", "代码中的名称");
        return (
          <div key={i} class="row">
            <Text quiet code required label={label} placeholder={label} value={name} onInput={(name) => set(name, source)} />
            <ArrowLeft size={14} aria-hidden="true" />
            <Select
              quiet
              required
              label={t(`Source of ${name}`, `${name} 的来源`)}
              value={source}
              choices={sources}
              onChange={(source) => set(name || source.replace(/^@/, "").replace(/[^\p{L}\p{N}]+/gu, "_"), source)}
            />
            <Button
              icon={X}
              label={t("Remove the connection", "删除连接")}
              disabled={implied}
              onClick={() => change({ connections: connections.toSpliced(i, 1) })}
            />
          </div>
        );
      })}
    </div>
  );
}

export function ParameterList({ flow, edit, change }: Editing): VNode {
  const names = parametersIn(edit);
  const written = edit.kind === "script" ? 'params["name"]' : "$name";
  const edited = new Map(Object.entries(edit.parameters));
  return (
    <div class="stack tight">
      <h3>{t("Parameters", "参数")}</h3>
      {names.length === 0 && (
        <small>
          {t(`Write ${written} in place of a value, and each run can change it.`, `用 ${written} 代替某个值，即可在每次运行时修改它。`)}
        </small>
      )}
      {names.map((name) => (
        <ParameterRow
          key={name}
          name={name}
          text={edited.get(name) ?? parameterText(flow.parameters?.[name])}
          onChange={(text) => change({ parameters: { ...edit.parameters, [name]: text } })}
        />
      ))}
    </div>
  );
}

function ParameterRow({ name, text, onChange }: { name: string; text: ParameterText; onChange: (text: ParameterText) => void }): VNode {
  const set = (member: keyof ParameterText) => (value: string) => onChange({ ...text, [member]: value });
  const isNumber = text.type === "number" || text.type === "integer";
  const truths: Choice[] = [
    ["true", t("Yes", "是")],
    ["false", t("No", "否")],
  ];
  return (
    <fieldset class="stack boxed">
      <legend class="code">{`$${name}`}</legend>
      <div class="row">
        <Select
          label={t("Type", "类型")}
          value={text.type}
          choices={[
            ["number", t("Number", "数值")],
            ["integer", t("Integer", "整数")],
            ["string", t("Text", "文本")],
            ["boolean", t("Yes or no", "是否")],
          ]}
          onChange={(type) => {
            const keepsDefault = type === "string" || (isNumber && type !== "boolean");
            onChange({ ...text, type: type as ParameterText["type"], default: keepsDefault ? text.default : "" });
          }}
        />
        {text.type === "boolean" ? (
          <Select label={t("Default", "默认值")} value={text.default} choices={truths} onChange={set("default")} />
        ) : (
          <Text type={isNumber ? "number" : "text"} label={t("Default", "默认值")} value={text.default} onInput={set("default")} />
        )}
        {isNumber && <Text type="number" label={t("Least", "最小值")} value={text.min} onInput={set("min")} />}
        {isNumber && <Text type="number" label={t("Most", "最大值")} value={text.max} onInput={set("max")} />}
      </div>
      <Text
        quiet
        label={t("Meaning", "含义")}
        placeholder={t("Meaning and unit", "含义与单位")}
        value={text.description}
        onInput={set("description")}
      />
    </fieldset>
  );
}

export function CheckList({ edit: { checks }, change }: Editing): VNode {
  return (
    <div class="stack tight">
      <div class="heading">
        <h3>{t("Checks", "检查")}</h3>
        <Button icon={Plus} label={t("Add a check", "添加检查")} onClick={() => change({ checks: [...checks, { name: "", sql: "" }] })} />
      </div>
      <small>
        {t(
          "A SELECT over the inputs and result. Unless its first column is true, nothing is published.",
          "针对输入和 result 的 SELECT 语句。第一列不为真时，不发布任何成果。",
        )}
      </small>
      {checks.map((check, i) => (
        <div key={i} class="stack boxed">
          <div class="row">
            <Text
              quiet
              required
              label={t("What must hold", "须满足的条件")}
              placeholder={t("e.g. Some rows are left", "例如 结果不为空")}
              value={check.name}
              onInput={(name) => change({ checks: checks.with(i, { ...check, name }) })}
            />
            <Button icon={X} label={t("Remove the check", "删除检查")} onClick={() => change({ checks: checks.toSpliced(i, 1) })} />
          </div>
          <Text
            quiet
            required
            code
            lines={3}
            label={t("SQL of the check", "检查的 SQL")}
            placeholder="SELECT count(*) > 0 FROM result"
            value={check.sql}
            onInput={(sql) => change({ checks: checks.with(i, { ...check, sql }) })}
          />
        </div>
      ))}
    </div>
  );
}
