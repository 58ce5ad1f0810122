import { Box, Compass, Globe, type LucideIcon, Map as MapIcon, Maximize, Minus, MousePointer2, Pentagon, Plus, Ruler } from "lucide-preact";
import type { Map as MapLibre, StyleSpecification } from "maplibre-gl";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { MapDocument } from "../../shared/api.gen";
import { Button } from "../../ui/controls";
import { Busy, Empty, Failure } from "../../ui/feedback";
import { useLoad } from "../../ui/hooks";
import { Notes } from "../../ui/Notes";
import { t } from "../../ui/preferences";
import { editMap, shapesOf } from "../actions";
import { UploadButton } from "../dialogs/Upload";
import * as state from "../state";
import { Identified, SelectionBar } from "./Identified";
import { MapLegend } from "./Legend";
import { found, type Mode, mode, setMode, sketch } from "./pointer";
import { Sketching } from "./Sketching";
import { Story } from "./Story";
import { drawing, goTo, maps, mount, unmount } from "./stage";
import { baseID, sideStyle } from "./style";

const nothing: GeoJSON.FeatureCollection = { type: "FeatureCollection", features: [] };

export function MapView(): VNode {
  const scene = state.scene.value;
  const { swipe, panes } = scene?.document ?? {};
  const chosen = state.selection.value;
  const selected = useLoad((signal) => chosen && shapesOf(chosen, signal), [chosen]).data ?? nothing;
  const [stop, terrain, places, closed] = [state.visited.value, state.terrainLayer.value, sketch.value, mode.value !== "move"];
  const styles = useMemo(
    () =>
      (scene?.sides ?? [[]]).map((_, side) =>
        sideStyle(scene, side, { stop, terrain, selected, selectedIn: chosen?.layer, sketch: places, closed }),
      ),
    [scene, stop, terrain, selected, places, closed],
  );
  useCamera();
  const swiping = Boolean(swipe?.left?.length || swipe?.right?.length);
  const columns = styles.length <= 3 ? styles.length : Math.ceil(Math.sqrt(styles.length));
  const kinds = ["stage", swiping && "swipe", swiping && swipe?.horizontal && "horizontal"].filter(Boolean).join(" ");
  const baseProblem = scene?.problem ?? state.layerProblems.value[baseID];
  return (
    <section class="map" data-mode={mode.value} aria-label={t("Map", "地图")}>
      <div class={kinds} style={{ "--columns": columns }}>
        {styles.map((style, side) => (
          <Side key={side} style={style} title={swiping ? undefined : panes?.[side]?.title} />
        ))}
        {swiping && <Divider key={swipe?.position} swipe={swipe} />}
      </div>
      <Toolbar />
      <div class="corner">
        {mode.value === "identify" ? <Identified /> : <Sketching key={mode.value} />}
        <MapLegend />
      </div>
      <div class="floating">
        <SelectionBar />
        <Failure problem={state.sceneProblem.value} />
        <Notes notes={scene?.warnings} />
        {baseProblem && <Notes notes={[{ code: "not_drawn", message: baseProblem }]} />}
      </div>
      <Story />
      {state.pulse.value && state.layers.value.length === 0 && (scene || !state.mapName.value) && mode.value === "identify" && <Start />}
      <div class="credits">
        {drawing.value && <Busy>{t("Drawing…", "正在绘制…")}</Busy>}
        {scene?.credits && <span class="clip">{scene.credits}</span>}
      </div>
    </section>
  );
}

/** The camera moves when the map or its saved view changes, or its first layer comes, and otherwise stays where the user put it. */
function useCamera(): void {
  const scene = state.scene.value;
  const shown = useRef("");
  const name = scene?.map ?? "";
  const view = JSON.stringify(scene?.document.view ?? {});
  const hasLayers = state.layers.value.length > 0;
  useEffect(() => {
    if (hasLayers || view !== "{}") goTo(JSON.parse(view), shown.current === name).catch(() => {});
    shown.current = hasLayers ? name : "";
  }, [name, view, hasLayers]);
  const destination = state.destination.value;
  useEffect(() => {
    if (destination) void state.attempt(() => goTo(destination.view, true, destination.closest));
  }, [destination]);
  useEffect(() => {
    [state.layerProblems.value, found.value] = [{}, undefined];
  }, [name, scene?.revision]);
}

function Side({ style, title }: { style: StyleSpecification; title?: string }): VNode {
  const container = useRef<HTMLDivElement>(null);
  const map = useRef<MapLibre | undefined>(undefined);
  const [failure, setFailure] = useState(false);
  useLayoutEffect(() => {
    try {
      if (map.current) map.current.setStyle(style);
      else if (container.current) map.current = mount(container.current, style);
    } catch {
      setFailure(true);
    }
  }, [style]);
  useLayoutEffect(() => () => map.current && unmount(map.current), []);
  return (
    <div class="side">
      <div ref={container} class="canvas" />
      {title && <h2>{title}</h2>}
      {failure && (
        <Empty icon={MapIcon} title={t("This browser cannot draw the map", "此浏览器无法绘制地图")}>
          {t("It needs WebGL. The review page shows the map as a picture.", "需要启用 WebGL。审图页面可以图片形式显示地图。")}
        </Empty>
      )}
    </div>
  );
}

function Divider({ swipe }: { swipe: MapDocument["swipe"] }): VNode {
  const [position, setPosition] = useState(swipe?.position ?? 50);
  const handle = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => handle.current?.closest<HTMLElement>(".map")?.style.setProperty("--divider", `${position}%`), [position]);
  const move = (percent: number): void => setPosition(Math.max(0, Math.min(100, percent)));
  return (
    <div
      ref={handle}
      class="divider"
      role="slider"
      tabIndex={0}
      aria-label={t("Swipe divider", "卷帘分隔线")}
      aria-valuenow={Math.round(position)}
      onKeyDown={({ key }) => move(position + ({ ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 }[key] ?? 0))}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        const box = currentTarget.parentElement?.getBoundingClientRect();
        if (!box || !currentTarget.hasPointerCapture(pointerId)) return;
        move(100 * (swipe?.horizontal ? (clientY - box.top) / box.height : (clientX - box.left) / box.width));
      }}
    />
  );
}

function Toolbar(): VNode {
  const scene = state.scene.value;
  const modes: [Mode, LucideIcon, string][] = [
    ["identify", MousePointer2, t("Identify. Shift adds to the selection, and Shift-drag selects a box", "识别。按住 Shift 可加选或框选")],
    ["measure", Ruler, t("Measure", "量算")],
    ["draw", Pentagon, t("Draw a study area", "绘制研究区")],
  ];
  const heights = state.layers.value.findLast(({ id, style }) => scene?.terrain[id] && style?.hillshade)?.id;
  const raise = (): void => {
    state.terrainLayer.value = state.terrainLayer.value ? "" : (heights ?? "");
    maps[0]?.easeTo({ pitch: state.terrainLayer.value ? 60 : 0 });
  };
  return (
    <div class="toolbar">
      <div>
        {modes.map(([name, icon, label]) => (
          <Button key={name} icon={icon} label={label} pressed={mode.value === name} onClick={() => setMode(name)} />
        ))}
      </div>
      <div>
        <Button icon={Plus} label={t("Zoom in", "放大")} onClick={() => maps[0]?.zoomIn()} />
        <Button icon={Minus} label={t("Zoom out", "缩小")} onClick={() => maps[0]?.zoomOut()} />
        <Button
          icon={Maximize}
          label={t("Show everything", "全图")}
          disabled={state.layers.value.length === 0}
          onClick={() => state.attempt(() => goTo({}, true))}
        />
        {Boolean(state.camera.value?.bearing || state.camera.value?.pitch) && (
          <Button icon={Compass} label={t("Look straight down, north up", "恢复正北俯视")} onClick={() => maps[0]?.resetNorthPitch()} />
        )}
      </div>
      {scene && (
        <div>
          <Button
            icon={Globe}
            label={t("Globe", "地球视图")}
            pressed={scene.document.globe ?? false}
            onClick={() => editMap({ globe: !scene.document.globe })}
          />
          {(heights || state.terrainLayer.value) && (
            <Button icon={Box} label={t("3D terrain", "三维地形")} pressed={state.terrainLayer.value !== ""} onClick={raise} />
          )}
        </div>
      )}
    </div>
  );
}

function Start(): VNode {
  const count = state.datasets.value.length;
  return (
    <div class="start">
      <Empty icon={MapIcon} title={t("Put some data on the map", "把数据添加到地图上")}>
        <p>
          {count > 0 && t(`This project has ${count} ${count === 1 ? "dataset" : "datasets"}. `, `本项目有 ${count} 个数据集。`)}
          {t(
            "You can drop shapefiles, zips, GeoPackages, spreadsheets and rasters anywhere on this page.",
            "可将 Shapefile、压缩包、GeoPackage、表格或栅格拖放到本页任意位置。",
          )}
        </p>
        <div class="row">
          {count > 0 && (
            <Button
              primary
              onClick={() => {
                [state.panel.value, state.pane.value] = ["data", "panel"];
              }}
            >
              {t("Browse the data", "浏览数据")}
            </Button>
          )}
          <UploadButton />
        </div>
      </Empty>
    </div>
  );
}
