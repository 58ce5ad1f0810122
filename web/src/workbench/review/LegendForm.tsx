import { ArrowUp, Plus, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import type { Layer, Legend, MapDocument } from "../../shared/api.gen";
import { Button, Section, Select, Text } from "../../ui/controls";
import { t } from "../../ui/preferences";
import { editLayer, editMap } from "../actions";
import { hexOf } from "../panels/Classes";
import { positions } from "./PanelsForm";

interface Line {
  layer: Layer;
  group: string;
}

/** The layers in the legend's order: those of the groups, and then the rest from the top down. */
function linesOf({ layers = [], legend }: MapDocument): Line[] {
  const grouped = (legend?.groups ?? []).flatMap(({ title = "", layers: ids }) =>
    ids.flatMap((id) => layers.filter((layer) => layer.id === id).map((layer) => ({ layer, group: title }))),
  );
  const rest = layers.toReversed().filter((layer) => !grouped.some((line) => line.layer === layer));
  return [...grouped, ...rest.map((layer) => ({ layer, group: "" }))];
}

/** Layers under one title come together, where the first of them is. */
function groupsOf(lines: Line[]): Legend["groups"] {
  const groups: { title: string; layers: string[] }[] = [];
  for (const { layer, group } of lines) {
    const known = groups.find(({ title }) => group && title === group);
    if (known) known.layers.push(layer.id);
    else groups.push({ title: group, layers: [layer.id] });
  }
  return groups;
}

export function LegendForm({ map }: { map: MapDocument }): VNode {
  const legend = map.legend ?? {};
  const { items = [] } = legend;
  const lines = linesOf(map);
  const set = (change: Legend): Promise<boolean> => editMap({ legend: { ...legend, ...change } });
  return (
    <Section title={t("Legend", "图例")}>
      <Text label={t("Legend title", "图例标题")} value={legend.title} onCommit={(title) => set({ title })} />
      <div class="pair">
        <Select
          label={t("Position", "位置")}
          value={legend.position || "auto"}
          choices={[
            ["auto", t("Automatic", "自动")],
            ["bottom", t("Below the map", "图框下方")],
            ...positions(),
            ["none", t("No legend", "不显示")],
          ]}
          onChange={(position) => set({ position })}
        />
        <Text
          type="number"
          label={t("Columns", "列数")}
          placeholder={t("Automatic", "自动")}
          value={legend.columns}
          onCommit={(text) => set({ columns: Number(text) })}
        />
      </div>
      {lines.map((line, i) => (
        <div key={line.layer.id} class="row line">
          <Text
            label={t(`Heading for ${line.layer.name}`, `${line.layer.name} 的图例名称`)}
            placeholder={line.layer.name}
            value={line.layer.title}
            onCommit={(title) => editLayer(line.layer, { title })}
          />
          <Text
            quiet
            label={t(`Group of ${line.layer.name}`, `${line.layer.name} 的分组`)}
            placeholder={t("Group", "分组")}
            value={line.group}
            onCommit={(group) => set({ groups: groupsOf(lines.with(i, { ...line, group })) })}
          />
          <Button
            icon={ArrowUp}
            disabled={i === 0}
            label={t(`List ${line.layer.name} earlier`, `图例中前移 ${line.layer.name}`)}
            onClick={() => set({ groups: groupsOf(lines.toSpliced(i, 1).toSpliced(i - 1, 0, line)) })}
          />
        </div>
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
