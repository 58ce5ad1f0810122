import { Plus, Check as Tick, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Legend, MapDocument, ReviewState, Scene } from "../../shared/api.gen";
import { Button, Check, Form, Section, Select, Text } from "../../ui/controls";
import { Notes } from "../../ui/Notes";
import { t } from "../../ui/preferences";
import { editLayer, editMap } from "../actions";
import { hexOf } from "../panels/Classes";
import * as state from "../state";

/** What a reviewer may change beside the preview. */
export function Details({ scene, standing }: { scene: Scene; standing?: ReviewState }): VNode {
  const map = scene.document;
  const page = map.page ?? {};
  return (
    <>
      <div class="stack padded">
        <Text label={t("Title", "标题")} value={map.title} onCommit={(title) => editMap({ title })} />
        <Text label={t("Subtitle", "副标题")} value={map.subtitle} onCommit={(subtitle) => editMap({ subtitle })} />
        <Text
          lines={2}
          label={t("Purpose", "用途")}
          placeholder={t("What should it show?", "这幅图要说明什么？")}
          value={map.purpose}
          onCommit={(purpose) => editMap({ purpose })}
        />
        <Text label={t("Credit", "制图单位与来源")} value={map.credit} onCommit={(credit) => editMap({ credit })} />
      </div>
      <Items written={map.review_items ?? []} standing={standing} />
      <LegendForm map={map} />
      <Section title={t("Page", "页面")}>
        <div class="pair">
          <Select
            label={t("Paper", "纸张")}
            value={page.paper}
            choices={[["", t("Trim to the map", "随图裁切")], ...(state.choices.value?.papers ?? [])]}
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
        <Check label={t("Scale bar", "比例尺")} checked={map.scale_bar ?? true} onChange={(scale_bar) => editMap({ scale_bar })} />
        <Check label={t("North arrow", "指北针")} checked={map.north_arrow ?? true} onChange={(north_arrow) => editMap({ north_arrow })} />
        {map.view && <Button onClick={() => editMap({ view: {} })}>{t("Fit all the data", "显示全部数据")}</Button>}
      </Section>
    </>
  );
}

function Items({ written, standing }: { written: string[]; standing?: ReviewState }): VNode {
  const [draft, setDraft] = useState("");
  const automatic = standing?.items.filter(({ kind }) => kind !== "written") ?? [];
  const set = (review_items: string[]): Promise<boolean> => editMap({ review_items });
  return (
    <Section open title={t(`To check (${written.length + automatic.length})`, `待核查事项（${written.length + automatic.length}）`)}>
      <Notes notes={automatic.map(({ text }) => ({ code: "review", message: text }))} />
      {written.map((item, i) => (
        <div key={item} class="row">
          <Text
            quiet
            lines={2}
            label={t(`Item ${i + 1}`, `事项 ${i + 1}`)}
            value={item}
            onCommit={(text) => set(written.with(i, text).filter(Boolean))}
          />
          <Button icon={Tick} label={t(`Settle item ${i + 1}`, `事项 ${i + 1} 已核查`)} onClick={() => set(written.toSpliced(i, 1))} />
        </div>
      ))}
      <Form kind="row" onSubmit={async () => draft.trim() && (await set([...written, draft.trim()])) && setDraft("")}>
        <Text
          quiet
          label={t("A new item", "新事项")}
          placeholder={t("Add something to check", "添加待核查事项")}
          value={draft}
          onInput={setDraft}
        />
        <Button type="submit" icon={Plus} label={t("Add the item", "添加事项")} />
      </Form>
    </Section>
  );
}

function LegendForm({ map }: { map: MapDocument }): VNode {
  const legend = map.legend ?? {};
  const { items = [] } = legend;
  const set = (change: Legend): Promise<boolean> => editMap({ legend: { ...legend, ...change } });
  return (
    <Section title={t("Legend", "图例")}>
      <div class="pair">
        <Text label={t("Legend title", "图例标题")} value={legend.title} onCommit={(title) => set({ title })} />
        <Select
          label={t("Position", "位置")}
          value={legend.position || "auto"}
          choices={[
            ["auto", t("Automatic", "自动")],
            ["right", t("Beside the map", "图框右侧")],
            ["top-left", t("Top left", "左上")],
            ["top-right", t("Top right", "右上")],
            ["bottom-left", t("Bottom left", "左下")],
            ["bottom-right", t("Bottom right", "右下")],
            ["none", t("No legend", "不显示")],
          ]}
          onChange={(position) => set({ position })}
        />
      </div>
      {map.layers?.toReversed().map((layer) => (
        <Text
          key={layer.id}
          label={t(`Heading for ${layer.name}`, `${layer.name} 的图例名称`)}
          placeholder={layer.name}
          value={layer.title}
          onCommit={(title) => editLayer(layer, { title })}
        />
      ))}
      <ul class="classes">
        {items.map((item, i) => (
          <li key={i} class="row">
            <Text
              quiet
              type="color"
              label={t("Colour", "颜色")}
              value={hexOf(item.color)}
              onCommit={(color) => set({ items: items.with(i, { ...item, color }) })}
            />
            <Text
              quiet
              label={t("Label", "名称")}
              value={item.label}
              onCommit={(label) => set({ items: items.with(i, { ...item, label }) })}
            />
            <Button icon={Trash2} label={t("Remove the entry", "删除此项")} onClick={() => set({ items: items.toSpliced(i, 1) })} />
          </li>
        ))}
      </ul>
      <Button icon={Plus} onClick={() => set({ items: [...items, { label: t("New entry", "新图例项"), color: "#888888" }] })}>
        {t("Add an entry", "添加图例项")}
      </Button>
    </Section>
  );
}
