import { ArrowLeft, Plus, Search, Table2 } from "lucide-preact";
import { Fragment, type VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Operation } from "../../shared/api.gen";
import { Button, Form, Text } from "../../ui/controls";
import { Busy, Empty, Failure } from "../../ui/feedback";
import { cellText } from "../../ui/Grid";
import { useAction, useLoad, useSettled } from "../../ui/hooks";
import { Notes } from "../../ui/Notes";
import { rowCount, t } from "../../ui/preferences";
import { addToMap, openDrawer } from "../actions";
import { call, pictureURL, type Result } from "../api";
import { areaText, lengthText } from "../map/Sketching";
import * as state from "../state";
import { summaryOf, titleOf, wordFor } from "./operationWords";
import { ParamInput, type Typed, toArgument } from "./ParamInput";

export function Operations(): VNode {
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<Operation>();
  const query = useSettled(search.trim(), 150);
  const found = useLoad(() => (query ? call("search_operations", { query, limit: 8 }) : undefined), [query]);
  if (chosen) return <OperationForm operation={chosen} back={() => setChosen(undefined)} />;
  const all = state.choices.value?.operations ?? [];
  const listed =
    found.data?.operations.flatMap(({ name }) => all.filter((operation) => operation.name === name)) ??
    all.filter(({ group }) => group !== "WhiteboxTools");
  return (
    <div class="stack padded">
      <Text
        quiet
        type="search"
        label={t("Find an operation", "查找操作")}
        placeholder={t("What do you want done?", "你想做什么？")}
        value={search}
        onInput={setSearch}
      />
      <Failure problem={found.problem} retry={found.retry} />
      {listed.length === 0 && <Empty icon={Search} title={t("No operation fits those words", "没有匹配的操作")} />}
      <div class="listing">
        {listed.map((operation, i) => (
          <Fragment key={operation.name}>
            {!found.data && operation.group !== listed[i - 1]?.group && <h2 class="group">{wordFor(operation.group)}</h2>}
            <button type="button" class="operation" onClick={() => setChosen(operation)}>
              <div>{titleOf(operation)}</div>
              <small>{summaryOf(operation)}</small>
            </button>
          </Fragment>
        ))}
      </div>
    </div>
  );
}

type Outcome = Result<"run_operation">;

type Size = Pick<Outcome, "dataset" | "rows" | "area_m2" | "length_m">;

function OperationForm({ operation, back }: { operation: Operation; back: () => void }): VNode {
  const [typed, setTyped] = useState<Record<string, Typed>>({});
  const [saveAs, setSaveAs] = useState("");
  const [reason, setReason] = useState("");
  const [outcome, setOutcome] = useState<Outcome>();
  const running = useRef(new AbortController());
  const action = useAction();
  const example: Record<string, unknown> = JSON.parse(operation.example);
  const run = async (): Promise<void> => {
    setOutcome(undefined);
    running.current = new AbortController();
    const params = Object.fromEntries(operation.params.map((param) => [param.name, toArgument(param, typed[param.name])]));
    setOutcome(
      await call("run_operation", { operation: operation.name, params, save_as: saveAs, reason }, { signal: running.current.signal }),
    );
  };
  return (
    <>
      <div class="heading panel-title">
        <Button icon={ArrowLeft} label={t("Back to the operations", "返回操作列表")} onClick={back} />
        <h2>{titleOf(operation)}</h2>
      </div>
      <Form kind="stack padded" onSubmit={() => action.run(run)}>
        <p class="faint">{summaryOf(operation)}</p>
        {operation.params.map((param) => (
          <ParamInput
            key={param.name}
            param={param}
            value={typed[param.name]}
            dataset={String(typed[param.of] ?? "")}
            example={example[param.name]}
            onChange={(value) => setTyped((was) => ({ ...was, [param.name]: value }))}
          />
        ))}
        <Text label={t("Save as", "保存为")} placeholder={t("A name is made up", "自动命名")} value={saveAs} onInput={setSaveAs} />
        <Text label={t("Why, for the record", "原因（记入溯源）")} value={reason} onInput={setReason} />
        <Failure problem={action.problem} />
        {action.busy ? (
          <div class="row">
            <Busy>{t("Running…", "正在运行…")}</Busy>
            <Button onClick={() => running.current.abort()}>{t("Cancel", "取消")}</Button>
          </div>
        ) : (
          <Button primary type="submit">
            {t("Run", "运行")}
          </Button>
        )}
        {outcome && <OutcomeView outcome={outcome} />}
      </Form>
    </>
  );
}

function sizeText({ rows, area_m2, length_m }: Size): string {
  return [rows !== undefined && rowCount(rows), area_m2 && areaText(area_m2), length_m && lengthText(length_m)].filter(Boolean).join(" · ");
}

function OutcomeView({ outcome }: { outcome: Outcome }): VNode {
  const { dataset, inputs = [], values = {} } = outcome;
  const facts: [string, string][] = [
    ...inputs.map((input): [string, string] => [input.dataset ?? "", sizeText(input)]),
    ...(dataset
      ? [[`→ ${dataset}`, outcome.raster ? `${outcome.raster.width} × ${outcome.raster.height}` : sizeText(outcome)] as [string, string]]
      : []),
    ...Object.entries(values).map(([name, value]): [string, string] => [wordFor(name), cellText(value)]),
  ];
  return (
    <div class="stack boxed" role="status" ref={(box) => box?.scrollIntoView({ block: "nearest" })}>
      <dl class="sizes">
        {facts.map(([name, text]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{text}</dd>
          </Fragment>
        ))}
      </dl>
      {outcome.picture && <img class="chart" src={pictureURL(outcome.picture)} alt={t("The chart", "图表")} />}
      <Notes notes={outcome.notes} />
      {dataset && (
        <div class="row wrap">
          {(outcome.raster || outcome.preview?.columns.includes("geom")) && (
            <Button icon={Plus} onClick={() => state.attempt(() => addToMap({ dataset }))}>
              {t("Add to the map", "添加到地图")}
            </Button>
          )}
          <Button icon={Table2} onClick={() => openDrawer({ dataset }, outcome.raster ? "fields" : "table")}>
            {outcome.raster ? t("Bands", "波段") : t("Table", "属性表")}
          </Button>
        </div>
      )}
    </div>
  );
}
