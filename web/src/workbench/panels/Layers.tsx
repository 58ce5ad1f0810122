import {
  ArrowDown,
  ArrowUp,
  ChevronDown,
  Eye,
  EyeOff,
  Layers as LayersIcon,
  Link,
  Palette,
  Plus,
  RefreshCw,
  ScanSearch,
  Table2,
  Trash2,
  Workflow,
} from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Layer } from "../../shared/api.gen";
import { Button } from "../../ui/controls";
import { Empty } from "../../ui/feedback";
import { Notes } from "../../ui/Notes";
import { rowCount, t } from "../../ui/preferences";
import { editLayer, openDrawer } from "../actions";
import { AddService } from "../dialogs/AddService";
import * as state from "../state";
import { MapOptions } from "./MapOptions";
import { StyleEditor } from "./StyleEditor";

const dragType = "application/x-alidade-layer";

export function Layers(): VNode {
  const [opened, setOpened] = useState<string>();
  const all = state.layers.value;
  const styled = all.find(({ id }) => id === state.styled.value);
  if (styled) return <StyleEditor key={styled.id} layer={styled} />;
  return (
    <>
      {all.length === 0 && (
        <Empty icon={LayersIcon} title={t("No layers yet", "还没有图层")}>
          {t("Add a dataset, or ask the assistant for a map.", "添加数据集，或请助手制图。")}
        </Empty>
      )}
      <ul class="layers">
        {all.toReversed().map((layer) => (
          <LayerRow
            key={layer.id}
            layer={layer}
            open={opened === layer.id}
            toggle={() => setOpened(opened === layer.id ? undefined : layer.id)}
          />
        ))}
      </ul>
      <div class="row padded">
        <Button
          icon={Plus}
          onClick={() => {
            state.panel.value = "data";
          }}
        >
          {t("Add data", "添加数据")}
        </Button>
        <Button icon={Link} onClick={() => state.openDialog(<AddService />)}>
          {t("Add a URL", "添加网址")}
        </Button>
      </div>
      {state.scene.value && <MapOptions scene={state.scene.value} />}
    </>
  );
}

function Swatch({ layer }: { layer: Layer }): VNode {
  const key = state.scene.value?.keys[layer.id]?.[0];
  const colors = key?.bar?.colors ??
    key?.entries?.slice(0, 5).map((entry) => (entry.opacity ? entry.color : "transparent")) ?? ["var(--hover)"];
  const stripes = colors.map((color, i) => `${color} ${(100 * i) / colors.length}% ${(100 * (i + 1)) / colors.length}%`);
  const [first] = key?.entries ?? [];
  const style = {
    background: `linear-gradient(90deg, ${stripes.join(",")})`,
    borderColor: first?.outline_width ? first.outline : undefined,
  };
  return (
    <span class="sample">
      <i class={first?.shape} style={style} />
    </span>
  );
}

function LayerRow({ layer, open, toggle }: { layer: Layer; open: boolean; toggle: () => void }): VNode {
  const all = state.layers.value;
  const index = all.indexOf(layer);
  const problem = state.layerProblems.value[layer.id];
  return (
    <li
      class={open ? "open" : undefined}
      onDragOver={(event) => event.dataTransfer?.types.includes(dragType) && event.preventDefault()}
      onDrop={(event) => {
        const moved = all.find(({ id }) => id === event.dataTransfer?.getData(dragType));
        if (moved) void editLayer(moved, { index });
      }}
    >
      <div class="row">
        <Button
          icon={layer.hidden ? EyeOff : Eye}
          label={layer.hidden ? t(`Show ${layer.name}`, `显示 ${layer.name}`) : t(`Hide ${layer.name}`, `隐藏 ${layer.name}`)}
          onClick={() => editLayer(layer, { visible: Boolean(layer.hidden) })}
        />
        <button
          type="button"
          class="grow row name"
          aria-expanded={open}
          draggable
          onDragStart={(event) => event.dataTransfer?.setData(dragType, layer.id)}
          onClick={() => {
            if (layer.data && !open) state.subject.value = { layer: layer.id };
            toggle();
          }}
        >
          <Swatch layer={layer} />
          <span class={`clip grow ${layer.hidden ? "off" : ""}`}>{layer.name}</span>
          <ChevronDown size={14} aria-hidden="true" />
        </button>
        <Button
          icon={Palette}
          label={t(`Style ${layer.name}`, `设置 ${layer.name} 的样式`)}
          onClick={() => {
            state.styled.value = layer.id;
          }}
        />
      </div>
      {problem && <Notes notes={[{ code: "not_drawn", message: problem }]} />}
      {open && (
        <div class="stack more">
          <small class="clip">
            {[state.sourceOf(layer) || layer.url, layer.kind === "vector" && layer.data && rowCount(layer.data.rows ?? 0)]
              .filter(Boolean)
              .join(" · ")}
          </small>
          <Opacity layer={layer} />
          <div class="row wrap actions">
            <Button
              icon={ScanSearch}
              label={t("Zoom to the layer", "缩放至图层")}
              onClick={() => {
                [state.destination.value, state.pane.value] = [{ view: { layer: layer.id } }, "map"];
              }}
            />
            {layer.data && (
              <>
                <Button
                  icon={Table2}
                  label={t("Open the table", "打开属性表")}
                  onClick={() => openDrawer({ layer: layer.id }, layer.kind === "vector" ? "table" : "fields")}
                />
                <Button icon={Workflow} label={t("Lineage", "溯源")} onClick={() => openDrawer({ layer: layer.id }, "lineage")} />
                <Button icon={RefreshCw} label={t("Refresh the data", "刷新数据")} onClick={() => editLayer(layer, { refresh: true })} />
              </>
            )}
            <Button
              icon={ArrowUp}
              label={t("Move up", "上移")}
              disabled={index === all.length - 1}
              onClick={() => editLayer(layer, { index: index + 1 })}
            />
            <Button
              icon={ArrowDown}
              label={t("Move down", "下移")}
              disabled={index === 0}
              onClick={() => editLayer(layer, { index: index - 1 })}
            />
            <span class="grow" />
            <Button icon={Trash2} label={t("Remove from the map", "从地图移除")} onClick={() => editLayer(layer, { remove: true })} />
          </div>
        </div>
      )}
    </li>
  );
}

function Opacity({ layer }: { layer: Layer }): VNode {
  const saved = Math.round(layer.opacity * 100);
  const [percent, setPercent] = useState(saved);
  useEffect(() => setPercent(saved), [saved]);
  return (
    <label class="row slider">
      <small>{t("Opacity", "不透明度")}</small>
      <input
        type="range"
        class="grow"
        step={5}
        value={percent}
        onInput={(event) => setPercent(event.currentTarget.valueAsNumber)}
        onChange={(event) => editLayer(layer, { opacity: event.currentTarget.valueAsNumber / 100 })}
      />
      <small aria-hidden="true">{percent}%</small>
    </label>
  );
}
