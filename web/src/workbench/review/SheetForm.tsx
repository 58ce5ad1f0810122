import type { VNode } from "preact";
import type { MapDocument, Sheet } from "../../shared/api.gen";
import { Button, Check, type Choice, Section, Select, Text } from "../../ui/controls";
import { t } from "../../ui/preferences";
import { editMap } from "../actions";
import * as state from "../state";
import { FieldSelect } from "./FieldSelect";

/** Changes some members of the sheet. null puts one back to its default. */
export function editSheet(sheet: { [Member in keyof Sheet]?: Sheet[Member] | null }): Promise<boolean> {
  return editMap({ sheet });
}

/** The map's layers of features, or only those with polygons. */
export function layerChoices(map: MapDocument, polygons: boolean): Choice[] {
  const suitable = map.layers?.filter(({ kind, data }) => kind === "vector" && (!polygons || data?.dimensions?.includes(2)));
  return suitable?.map(({ id, name }): Choice => [id, name]) ?? [];
}

export function PageForm({ map }: { map: MapDocument }): VNode {
  const { page = {}, sheet = {}, grid = {} } = map;
  const isRound = sheet.round_scale ?? (sheet.template === "planning" || Boolean(map.series));
  return (
    <Section title={t("Page", "页面")}>
      <div class="pair">
        <Select
          label={t("Template", "版式")}
          value={sheet.template}
          choices={[
            ["", t("Plain", "普通")],
            ["report", t("Report figure", "报告插图")],
            ["journal", t("Journal figure", "期刊插图")],
            ["poster", t("Poster", "展板")],
            ["planning", t("China's planning sheet", "国土空间规划图")],
          ]}
          onChange={(template) => editSheet({ template })}
        />
        <Select
          label={t("Frame", "图廓")}
          value={sheet.frame}
          choices={[
            ["", t("Automatic", "自动")],
            ["single", t("Single", "单线")],
            ["double", t("Double", "双线")],
            ["none", t("None", "无")],
          ]}
          onChange={(frame) => editSheet({ frame })}
        />
      </div>
      <div class="pair">
        <Select
          label={t("Paper", "纸张")}
          value={page.paper}
          choices={[
            ["", sheet.template ? t("The template's", "随版式") : t("Trim to the map", "随图裁切")],
            ...(state.choices.value?.papers ?? []),
          ]}
          onChange={(paper) => editMap({ page: { ...page, paper } })}
        />
        <Select
          label={t("Orientation", "方向")}
          value={page.orientation}
          choices={[
            ["", t("Automatic", "自动")],
            ["landscape", t("Landscape", "横向")],
            ["portrait", t("Portrait", "纵向")],
          ]}
          onChange={(orientation) => editMap({ page: { ...page, orientation } })}
        />
      </div>
      <div class="pair">
        <Text
          type="number"
          label={t("Scale, 1 to", "比例尺分母")}
          placeholder={t("To fit", "自动")}
          value={map.scale}
          onCommit={(text) => editMap({ scale: Number(text) })}
        />
        <Text
          type="number"
          label={t("Margin, %", "留白（%）")}
          placeholder={t("Automatic", "自动")}
          value={sheet.margin}
          onCommit={(text) => editSheet({ margin: text ? Number(text) : null })}
        />
      </div>
      {!map.scale && (
        <Check label={t("The next round scale", "比例尺取整")} checked={isRound} onChange={(on) => editSheet({ round_scale: on })} />
      )}
      <div class="pair">
        <Select
          label={t("Grid", "格网")}
          value={grid.kind}
          choices={[
            ["", "–"],
            ["graticule", t("Longitude and latitude", "经纬网")],
            ["grid", t("Coordinates", "方里网")],
          ]}
          onChange={(kind) => editMap({ grid: kind ? { kind, ticks: grid.ticks } : {} })}
        />
        <Select
          label={t("Fade outside", "淡化范围以外")}
          value={sheet.mask}
          choices={[["", "–"], ...layerChoices(map, true)]}
          onChange={(mask) => editSheet(mask ? { mask } : { mask, mask_opacity: null })}
        />
      </div>
      {grid.kind && (
        <div class="pair">
          <Text
            type="number"
            label={grid.kind === "grid" ? t("Interval, m", "间隔（米）") : t("Interval, degrees", "间隔（度）")}
            placeholder={t("Automatic", "自动")}
            value={grid.interval}
            onCommit={(text) => editMap({ grid: { ...grid, interval: Number(text) } })}
          />
          <Check label={t("Ticks only", "仅刻度")} checked={grid.ticks} onChange={(ticks) => editMap({ grid: { ...grid, ticks } })} />
        </div>
      )}
      <Check label={t("Scale bar", "比例尺")} checked={map.scale_bar ?? true} onChange={(scale_bar) => editMap({ scale_bar })} />
      <Check label={t("North arrow", "指北针")} checked={map.north_arrow ?? true} onChange={(north_arrow) => editMap({ north_arrow })} />
      {map.view && <Button onClick={() => editMap({ view: {} })}>{t("Fit all the data", "显示全部数据")}</Button>}
    </Section>
  );
}

export function SeriesForm({ map }: { map: MapDocument }): VNode {
  const { layer: id, name } = map.series ?? {};
  const layer = map.layers?.find((each) => each.id === id);
  return (
    <Section title={t("Series", "系列图")} open={Boolean(layer)}>
      <Select
        label={t("A sheet for each feature of", "按此图层逐要素出图")}
        hint={layer && t("{name} in the title stands for the feature's name.", "标题中的 {name} 代表要素名称。")}
        value={id}
        choices={[["", "–"], ...layerChoices(map, false)]}
        onChange={(dataset) => editMap({ series: { dataset } })}
      />
      {layer && (
        <FieldSelect
          label={t("Named by", "名称字段")}
          dataset={layer.data?.version}
          value={name}
          onChange={(name) => editMap({ series: { dataset: id, name } })}
        />
      )}
    </Section>
  );
}

export function SignatureForm({ map }: { map: MapDocument }): VNode {
  const { sheet = {} } = map;
  return (
    <Section title={t("Plan, signature and logo", "图名、署名与标志")} open={sheet.template === "planning"}>
      <Text label={t("The plan's name", "规划名称")} value={sheet.plan} onCommit={(plan) => editSheet({ plan })} />
      <Text label={t("Signed, at the left", "左侧署名")} value={sheet.sign_left} onCommit={(sign_left) => editSheet({ sign_left })} />
      <Text label={t("Signed, at the right", "右侧署名")} value={sheet.sign_right} onCommit={(sign_right) => editSheet({ sign_right })} />
      <Text
        label={t("Logo", "标志")}
        placeholder={t("A PNG, JPEG or SVG in the project", "项目中的 PNG、JPEG 或 SVG 文件")}
        value={sheet.logo}
        onCommit={(logo) => editSheet({ logo })}
      />
      <Select
        label={t("Wind rose", "风玫瑰")}
        hint={t("A table of 8 or 16 directions and their frequencies.", "含 8 或 16 个风向及其频率的表格。")}
        value={sheet.winds}
        choices={[["", "–"], ...state.datasets.value.filter(({ kind }) => kind === "table").map(({ name }) => name)]}
        onChange={(winds) => editSheet({ winds })}
      />
    </Section>
  );
}
