import type { VNode } from "preact";
import type { Layer, MoreStyle } from "../../shared/api.gen";
import { Check, Checks, type Choice, Section, Select, Text } from "../../ui/controls";
import { t } from "../../ui/preferences";
import { restyle } from "../actions";
import * as state from "../state";
import type { Column } from "../types";
import { hexOf } from "./Classes";
import { choiceFor } from "./operationWords";
import { fieldChoices } from "./StyleEditor";

interface Props {
  layer: Layer;
  fields: Column[];
}

function restyleMore(layer: Layer, more: MoreStyle): Promise<boolean> {
  return restyle(layer, { more: { ...more } });
}

function named(names: string[] = []): Choice[] {
  return [["", "–"], ...names.map((name): Choice => [name, choiceFor(name)])];
}

function numbersOf(fields: Column[]): Choice[] {
  return fieldChoices(fields.filter(({ numeric }) => numeric));
}

/** A part of a symbol that is there or not, and has a colour when it is. */
function Tint({ label, color, first, set }: { label: string; color?: string; first: string; set: (color: string) => unknown }): VNode {
  return (
    <div class="pair">
      <Check label={label} checked={Boolean(color)} onChange={(on) => set(on ? first : "")} />
      {color && <Text quiet type="color" label={t(`${label}: colour`, `${label}的颜色`)} value={hexOf(color)} onCommit={set} />}
    </div>
  );
}

/** Markers, hatches, dashes, casings and bands. */
export function Ornaments({ layer, fields }: Props): VNode {
  const style = layer.style ?? {};
  const has = (dimension: number): boolean => layer.data?.dimensions?.includes(dimension) ?? true;
  const { markers, hatches, dashes } = state.choices.value ?? {};
  return (
    <>
      {has(0) && (
        <Select
          label={t("Marker", "点符号")}
          value={style.marker}
          choices={named(markers)}
          onChange={(marker) => restyle(layer, { marker })}
        />
      )}
      {style.marker && style.marker !== "circle" && (
        <Select
          label={t("Turn by", "按字段旋转")}
          value={style.rotation_column}
          choices={[["", "–"], ...numbersOf(fields)]}
          onChange={(rotation_column) => restyleMore(layer, { rotation_column })}
        />
      )}
      {has(2) && (
        <Select
          label={t("Hatch", "填充图案")}
          value={style.hatch}
          choices={named(hatches)}
          onChange={(hatch) => restyle(layer, { hatch })}
        />
      )}
      {(has(1) || has(2)) && (
        <>
          <Select
            label={t("Dashes", "线型")}
            value={style.dashed ? "dashed" : style.dash}
            choices={named(dashes)}
            onChange={(dash) => restyleMore(layer, { dash })}
          />
          <Tint label={t("Halo band", "晕带")} color={style.band} first="#c9a0dc" set={(band) => restyleMore(layer, { band })} />
        </>
      )}
      {has(1) && (
        <>
          <Tint label={t("Casing", "边线")} color={style.casing} first="#444444" set={(casing) => restyleMore(layer, { casing })} />
          <Check label={t("Arrows", "方向箭头")} checked={style.arrows} onChange={(arrows) => restyleMore(layer, { arrows })} />
        </>
      )}
    </>
  );
}

export function Labels({ layer, fields }: Props): VNode {
  const label = layer.style?.label;
  return (
    <>
      <Select
        label={t("Label with", "标注字段")}
        value={label?.column}
        choices={[["", "–"], ...fieldChoices(fields)]}
        onChange={(label) => restyle(layer, { label })}
      />
      <Text
        code
        label={t("Or with an expression", "或标注表达式")}
        placeholder="name || '\n' || code"
        value={label?.sql?.replaceAll("\n", "\\n")}
        onCommit={(label) => restyle(layer, { label })}
      />
      {label && (
        <>
          <div class="pair">
            <Select
              label={t("Below a rule", "分母字段")}
              value={label.below}
              choices={[["", "–"], ...fieldChoices(fields)]}
              onChange={(label_below) => restyleMore(layer, { label_below })}
            />
            <Select
              label={t("Greatest first", "优先级字段")}
              value={label.priority}
              choices={[["", "–"], ...numbersOf(fields)]}
              onChange={(label_priority) => restyleMore(layer, { label_priority })}
            />
          </div>
          <div class="pair">
            <Text
              type="number"
              label={t("Text size", "字号")}
              placeholder={t("Automatic", "自动")}
              value={label.size}
              onCommit={(text) => text && restyle(layer, { label_size: Number(text) })}
            />
            <Check label={t("Bold", "加粗")} checked={label.bold} onChange={(label_bold) => restyleMore(layer, { label_bold })} />
          </div>
        </>
      )}
    </>
  );
}

/** Bivariate colours, and pies, bars or dots. */
export function SeveralFields({ layer, fields }: Props): VNode {
  const { diagram, second, column } = layer.style ?? {};
  const numbers = numbersOf(fields);
  const columns =
    diagram?.columns ??
    fields
      .filter(({ numeric }) => numeric)
      .map(({ name }) => name)
      .slice(0, 1);
  const set = (kind: string | undefined, columns: string[]): Promise<boolean> =>
    restyleMore(layer, { diagram: kind && columns.length > 0 ? { kind, columns } : {} });
  return (
    <Section title={t("Several fields", "多字段表示")} open={Boolean(diagram || second)}>
      {column && (
        <Select
          label={t(`Cross the colours of ${column} with`, `与 ${column} 组成双变量配色`)}
          value={second?.column}
          choices={[["", "–"], ...numbers]}
          onChange={(second_column) => restyleMore(layer, { second_column })}
        />
      )}
      <Select
        label={t("Diagram", "统计符号")}
        value={diagram?.kind}
        choices={[
          ["", "–"],
          ["pie", t("Pies", "饼图")],
          ["bar", t("Bars", "柱状图")],
          ["dots", t("Dot density", "点密度")],
        ]}
        onChange={(kind) => set(kind, columns)}
      />
      {diagram && (
        <Checks label={t("Its fields", "所用字段")} values={columns} choices={numbers} onChange={(chosen) => set(diagram.kind, chosen)} />
      )}
    </Section>
  );
}

/** Takes a whole style from a preset or from another program's file. */
export function ReadyStyles({ layer }: { layer: Layer }): VNode {
  return (
    <Section title={t("Ready-made styles", "现成样式")}>
      <Select
        label={t("Street map", "街道图样式")}
        value=""
        choices={[
          ["", "–"],
          ["osm-roads", t("Roads", "道路")],
          ["osm-water", t("Water", "水系")],
          ["osm-buildings", t("Buildings", "建筑")],
          ["osm-green", t("Parks and woods", "绿地")],
        ]}
        onChange={(preset) => restyle(layer, { preset })}
      />
      <Text
        label={t("Style file", "样式文件")}
        placeholder={t("A .qml, .sld or .lyrx in the project", "项目中的 .qml、.sld 或 .lyrx 文件")}
        value=""
        onCommit={(file) => file && restyle(layer, { file })}
      />
    </Section>
  );
}
