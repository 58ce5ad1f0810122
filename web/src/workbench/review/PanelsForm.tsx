import { Plus, Trash2 } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Box, Inset, MapDocument, SheetChart } from "../../shared/api.gen";
import { Button, type Choice, Form, Section, Select, Text } from "../../ui/controls";
import { t } from "../../ui/preferences";
import { editMap } from "../actions";
import { choiceFor } from "../panels/operationWords";
import * as state from "../state";
import { FieldSelect } from "./FieldSelect";
import { editSheet, layerChoices } from "./SheetForm";

export function positions(): Choice[] {
  return [
    ["right", t("Beside the map", "图框右侧")],
    ["top-left", t("Top left", "左上")],
    ["top-right", t("Top right", "右上")],
    ["bottom-left", t("Bottom left", "左下")],
    ["bottom-right", t("Bottom right", "右下")],
  ];
}

interface Placed {
  title?: string;
  position?: string;
}

/** One of a list of things on the sheet, with its title and its place. */
function Panel<T extends Placed>(props: {
  name: string;
  all: T[];
  at: number;
  set: (all: T[]) => unknown;
  children?: ComponentChildren;
}): VNode {
  const { name, all, at, set } = props;
  const change = (to: Placed): unknown => set(all.map((one, i) => (i === at ? { ...one, ...to } : one)));
  return (
    <fieldset class="stack boxed">
      <div class="heading">
        <h3>{name}</h3>
        <Button icon={Trash2} label={t(`Remove ${name}`, `删除${name}`)} onClick={() => set(all.toSpliced(at, 1))} />
      </div>
      <div class="pair">
        <Text label={t("Heading", "小标题")} value={all[at]?.title} onCommit={(title) => change({ title })} />
        <Select
          label={t("Place", "摆放")}
          value={all[at]?.position}
          choices={[["", t("Automatic", "自动")], ...positions()]}
          onChange={(position) => change({ position })}
        />
      </div>
      {props.children}
    </fieldset>
  );
}

export function PanelsForm({ map }: { map: MapDocument }): VNode {
  const { insets = [], sheet = {} } = map;
  const { texts = [], charts = [] } = sheet;
  const setInsets = (insets: Inset[]): Promise<boolean> => editMap({ insets });
  const seen = state.camera.value?.bbox;
  return (
    <Section title={t("Insets, texts and charts", "附图、文字与图表")}>
      {insets.map((inset, i) => (
        <Panel
          key={i}
          name={inset.kind === "locator" ? t("Locator", "区位图") : t("Detail", "局部放大图")}
          all={insets}
          at={i}
          set={setInsets}
        >
          {inset.kind === "locator" ? (
            <Select
              label={t("Within", "所在范围")}
              value={inset.layer}
              choices={[["", t("Automatic", "自动")], ...layerChoices(map, true)]}
              onChange={(layer) => setInsets(insets.with(i, { ...inset, layer }))}
            />
          ) : (
            <Text
              label={t("West, south, east, north", "西、南、东、北（度）")}
              value={inset.bbox?.join(", ")}
              onCommit={(text) =>
                setInsets(
                  insets.with(i, {
                    ...inset,
                    bbox: text
                      .trim()
                      .split(/[\s,，]+/)
                      .map(Number) as Box,
                  }),
                )
              }
            />
          )}
        </Panel>
      ))}
      {texts.map((box, i) => (
        <Panel key={i} name={t("Text", "文字框")} all={texts} at={i} set={(texts) => editSheet({ texts })}>
          <Text
            lines={3}
            label={t("Wording", "内容")}
            value={box.text}
            onCommit={(text) => editSheet({ texts: texts.with(i, { ...box, text }) })}
          />
        </Panel>
      ))}
      {charts.map((chart, i) => (
        <Panel
          key={i}
          name={t(`Chart of ${chart.dataset}`, `${chart.dataset} 的图表`)}
          all={charts}
          at={i}
          set={(charts) => editSheet({ charts })}
        />
      ))}
      <div class="row wrap">
        <Button icon={Plus} onClick={() => setInsets([...insets, { kind: "locator" }])}>
          {t("Locator", "区位图")}
        </Button>
        <Button
          icon={Plus}
          disabled={!seen}
          title={t("Of the place that the Map page shows", "放大“地图”页当前显示的范围")}
          onClick={() => setInsets([...insets, { kind: "detail", bbox: seen }])}
        >
          {t("Detail", "局部放大图")}
        </Button>
        <Button icon={Plus} onClick={() => editSheet({ texts: [...texts, { text: t("A note", "说明") }] })}>
          {t("Text", "文字框")}
        </Button>
      </div>
      <NewChart add={(chart) => editSheet({ charts: [...charts, chart] })} />
    </Section>
  );
}

function NewChart({ add }: { add: (chart: SheetChart) => Promise<boolean> }): VNode {
  const empty: SheetChart = { dataset: "", kind: "bar" };
  const [chart, setChart] = useState(empty);
  const { dataset, kind } = chart;
  const tables = state.datasets.value.filter((each) => each.kind !== "raster").map(({ name }) => name);
  return (
    <Form onSubmit={async () => (await add(chart)) && setChart(empty)}>
      <Select
        label={t("A new chart of", "新建图表的数据")}
        value={dataset}
        choices={[["", "–"], ...tables]}
        onChange={(dataset) => setChart({ dataset, kind })}
      />
      {dataset && (
        <>
          <Select
            label={t("Kind", "类型")}
            value={kind}
            choices={(["bar", "line", "pie", "scatter", "histogram", "box"] as const).map((name) => [name, choiceFor(name)])}
            onChange={(kind) => setChart({ dataset, kind: kind as SheetChart["kind"], x: chart.x })}
          />
          <div class="pair">
            <FieldSelect label={t("Across", "横轴")} dataset={dataset} value={chart.x} onChange={(x) => setChart({ ...chart, x })} />
            {kind !== "histogram" && (
              <FieldSelect
                numeric
                label={t("Values", "数值")}
                dataset={dataset}
                value={chart.y?.[0]}
                onChange={(y) => setChart({ ...chart, y: [y] })}
              />
            )}
          </div>
          <Button type="submit" icon={Plus}>
            {t("Add the chart", "添加图表")}
          </Button>
        </>
      )}
    </Form>
  );
}
