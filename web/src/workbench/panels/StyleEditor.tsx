import { ArrowLeft } from "lucide-preact";
import type { VNode } from "preact";
import type { Layer } from "../../shared/api.gen";
import { Button, Check, Checks, type Choice, Section, Select, Text } from "../../ui/controls";
import { Pending } from "../../ui/feedback";
import { useLoad } from "../../ui/hooks";
import { t } from "../../ui/preferences";
import { editLayer, restyle } from "../actions";
import { fieldsOf } from "../api";
import * as state from "../state";
import type { Column } from "../types";
import { ClassList, Histogram, hexOf, Ramps } from "./Classes";
import { Labels, Ornaments, ReadyStyles, SeveralFields } from "./Ornaments";

interface Props {
  layer: Layer;
  fields: Column[];
}

export function fieldChoices(fields: Column[]): Choice[] {
  return fields.map(({ name, alias }) => [name, alias ? `${name} (${alias})` : name]);
}

export function StyleEditor({ layer }: { layer: Layer }): VNode {
  const version = layer.kind === "vector" ? layer.data?.version : undefined;
  const loaded = useLoad((signal) => (version ? fieldsOf(version, signal) : undefined), [version]);
  const fields = loaded.data ?? [];
  const hasFeatures = ["vector", "vector-tiles"].includes(layer.kind) || layer.style?.color !== undefined;
  return (
    <>
      <div class="heading panel-title">
        <Button
          icon={ArrowLeft}
          label={t("Back to the layers", "返回图层列表")}
          onClick={() => {
            state.styled.value = undefined;
          }}
        />
        <h2>{layer.name}</h2>
      </div>
      {version && <Pending of={loaded} />}
      {(hasFeatures || layer.kind === "raster") && <Colours layer={layer} fields={fields} />}
      {hasFeatures && <Symbols layer={layer} fields={fields} />}
      {version && (
        <Section title={t("Labels and filter", "标注与筛选")} open={Boolean(layer.style?.label || layer.style?.filter)}>
          <Labels layer={layer} fields={fields} />
          <Text
            code
            label={t("Show only rows where", "仅显示满足条件的记录")}
            placeholder={layer.style?.filter_of ? t("Its author's filter applies", "已应用作者的筛选条件") : "area > 1000"}
            value={layer.style?.filter}
            onCommit={(filter) => restyle(layer, { filter })}
          />
        </Section>
      )}
      {version && <SeveralFields layer={layer} fields={fields} />}
      {version && <ReadyStyles layer={layer} />}
      {version && <PopupFields layer={layer} fields={fields} />}
      <Section title={t("Name and source", "名称与来源")}>
        <Text label={t("Name", "名称")} value={layer.name} onCommit={(name) => editLayer(layer, { name })} />
        <Text
          label={t("Legend heading", "图例标题")}
          value={layer.title}
          placeholder={layer.name}
          onCommit={(title) => editLayer(layer, { title })}
        />
        <Text label={t("Credit", "数据来源")} value={layer.credit} onCommit={(credit) => editLayer(layer, { credit })} />
      </Section>
    </>
  );
}

function PopupFields({ layer, fields }: Props): VNode {
  const { popup, column, label, size_by, height_column } = layer.style ?? {};
  const drawn = [column, label?.column, size_by?.column, height_column];
  return (
    <Section title={t("Popup", "弹出窗口")} open={false}>
      <Checks
        label={t("A click in a web page shows", "在网页中点击时显示")}
        hint={t("An exported page holds only these fields, and those that it draws.", "导出的网页只包含这些字段，以及绘图所用的字段。")}
        values={popup ?? fields.map(({ name }) => name).filter((name) => drawn.includes(name))}
        choices={fieldChoices(fields)}
        onChange={(chosen) => restyle(layer, { popup: chosen })}
      />
    </Section>
  );
}

function Numeric({ layer, name, label, value }: { layer: Layer; name: string; label: string; value?: number }): VNode {
  return (
    <Text
      type="number"
      label={label}
      placeholder={t("Automatic", "自动")}
      value={value}
      onCommit={(text) => text && restyle(layer, { [name]: Number(text) })}
    />
  );
}

function schemeChoices({ layer, fields }: Props): Choice[] {
  const graduated: Choice[] = [
    ["natural-breaks", t("Natural breaks", "自然断点")],
    ["quantile", t("Quantiles", "分位数")],
    ["equal-interval", t("Equal intervals", "等间距")],
  ];
  const categories: Choice = ["categories", t("Categories", "分类")];
  const manual: Choice[] = layer.style?.scheme === "manual" ? [["manual", t("My own breaks", "自定义断点")]] : [];
  if (layer.kind === "raster") return [["stretch", t("Continuous", "连续拉伸")], ...graduated, ...manual, categories];
  const column = fields.find(({ name }) => name === layer.style?.column);
  const heat: Choice[] = layer.data?.dimensions?.join() === "0" ? [["heatmap", t("Heat map", "热力图")]] : [];
  return [
    ["single", t("One colour", "单一颜色")],
    ...(column ? [categories] : []),
    ...(column?.numeric ? [...graduated, ...manual] : []),
    ...heat,
    ...(layer.style?.second ? [["bivariate", t("Bivariate", "双变量")] as Choice] : []),
  ];
}

function Colours({ layer, fields }: Props): VNode {
  const style = layer.style ?? {};
  const scheme = style.scheme || "single";
  const graduated = ["natural-breaks", "quantile", "equal-interval", "manual"].includes(scheme);
  const ranges = style.legend?.filter(({ role }) => !role) ?? [];
  const [least = 0, most = 1] = style.ranges?.[0] ?? [];
  const setBreaks = (text: string): Promise<boolean> =>
    restyle(layer, {
      breaks: text
        .split(/[\s,，;]+/)
        .filter(Boolean)
        // What is no number goes as it was typed, for the server to refuse in its own words.
        .map((n) => (Number.isNaN(Number(n)) ? n : Number(n))) as number[],
    });
  if (style.bands?.length === 3)
    return <p class="padded faint">{t("This picture is shown in its own colours.", "此影像按其自身颜色显示。")}</p>;
  return (
    <Section open title={t("Colour", "颜色")}>
      {fields.length > 0 && (
        <Select
          label={scheme === "heatmap" ? t("Weight by", "权重字段") : t("Colour by", "着色字段")}
          value={style.column}
          choices={[["", "–"], ...fieldChoices(fields)]}
          onChange={(column) => restyle(layer, { column })}
        />
      )}
      <div class="pair">
        <Select
          label={t("Method", "方法")}
          value={scheme}
          choices={schemeChoices({ layer, fields })}
          onChange={(scheme) => restyle(layer, { scheme })}
        />
        {scheme === "single" && (
          <Text type="color" label={t("Colour", "颜色")} value={hexOf(style.color)} onCommit={(color) => restyle(layer, { color })} />
        )}
        {graduated && <Numeric layer={layer} name="classes" label={t("Classes", "分级数")} value={ranges.length} />}
        {scheme === "heatmap" && <Numeric layer={layer} name="radius" label={t("Radius, m", "半径（米）")} value={style.radius} />}
        {scheme === "categories" && (
          <Select
            label={t("Standard colours", "标准配色")}
            value={style.preset}
            choices={[["", "–"], ...(state.choices.value?.presets ?? [])]}
            onChange={(preset) => restyle(layer, { preset })}
          />
        )}
      </div>
      {(graduated || scheme === "stretch") && <Histogram layer={layer} />}
      {graduated && (
        <Text
          label={t("Breaks", "断点")}
          value={ranges
            .slice(1)
            .map(({ from = 0 }) => from)
            .join(", ")}
          onCommit={setBreaks}
        />
      )}
      {scheme === "stretch" && (
        <div class="pair">
          <Text
            type="number"
            label={t("From", "最小值")}
            value={Number(least.toPrecision(6))}
            onCommit={(text) => restyle(layer, { range: [Number(text), most] })}
          />
          <Text
            type="number"
            label={t("To", "最大值")}
            value={Number(most.toPrecision(6))}
            onCommit={(text) => restyle(layer, { range: [least, Number(text)] })}
          />
        </div>
      )}
      {layer.kind === "raster" && (
        <Check label={t("Shaded relief", "山体阴影")} checked={style.hillshade} onChange={(hillshade) => restyle(layer, { hillshade })} />
      )}
      {scheme !== "single" && scheme !== "bivariate" && <Ramps layer={layer} />}
      <ClassList layer={layer} />
    </Section>
  );
}

function Symbols({ layer, fields }: Props): VNode {
  const style = layer.style ?? {};
  const has = (dimension: number): boolean => layer.data?.dimensions?.includes(dimension) ?? true;
  const numbers: Choice[] = [["", "–"], ...fieldChoices(fields.filter(({ numeric }) => numeric))];
  const drawn = state.scene.value?.keys[layer.id]?.[0]?.entries?.[0];
  return (
    <Section title={t("Symbol", "符号")}>
      {(has(0) || has(2)) && (
        <div class="pair">
          <Text
            type="color"
            label={t("Outline", "轮廓颜色")}
            value={hexOf(style.outline ?? drawn?.outline)}
            onCommit={(outline) => restyle(layer, { outline })}
          />
          <Numeric layer={layer} name="outline_width" label={t("Outline width", "轮廓宽度")} value={style.outline_width} />
        </div>
      )}
      {(has(0) || has(1) || style.size_by) && (
        <Numeric layer={layer} name="size" label={t("Size, in pixels", "大小（像素）")} value={style.size} />
      )}
      <Select
        label={t("Size by", "按字段缩放")}
        value={style.size_by?.column}
        choices={numbers}
        onChange={(size_column) => restyle(layer, { size_column })}
      />
      {has(2) && (
        <>
          <Select
            label={t("Raise by, in metres", "按字段拉伸（米）")}
            value={style.height_column}
            choices={numbers}
            onChange={(height_column) => restyle(layer, { height_column })}
          />
          <Check
            label={t("Outline only", "仅显示轮廓")}
            checked={drawn?.opacity === 0 || style.color === "#00000000"}
            onChange={(on) => restyle(layer, { color: on ? "none" : "" })}
          />
        </>
      )}
      <Ornaments layer={layer} fields={fields} />
    </Section>
  );
}
