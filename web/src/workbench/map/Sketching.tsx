import { Undo2, X } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, Form, Text } from "../../ui/controls";
import { Failure } from "../../ui/feedback";
import { useAction, useLoad } from "../../ui/hooks";
import { isWarning, Notes } from "../../ui/Notes";
import { amount, t } from "../../ui/preferences";
import { addToMap, underFreeName } from "../actions";
import { call, nameFrom } from "../api";
import * as state from "../state";
import { asDrawn, lineWKT, polygonWKT } from "./geometry";
import { mode, setMode, sketch } from "./pointer";

export function lengthText(metres: number): string {
  return metres < 1000 ? `${amount(metres, 4)} m` : `${amount(metres / 1000, 5)} km`;
}

export function areaText(squareMetres: number): string {
  const metric =
    squareMetres < 1e4
      ? `${amount(squareMetres, 4)} m²`
      : squareMetres < 1e7
        ? `${amount(squareMetres / 1e4, 5)} ha`
        : `${amount(squareMetres / 1e6, 5)} km²`;
  return t(metric, `${metric}（${amount((squareMetres * 3) / 2000, 5)} 亩）`);
}

/** The card of the measuring, drawing and moving modes. */
export function Sketching(): VNode {
  const places = sketch.value;
  const title = {
    measure: t("Measure", "量算"),
    draw: t("Draw a study area", "绘制研究区"),
    move: t("Move the point", "移动点"),
    identify: "",
  }[mode.value];
  const removeLast = (): void => {
    sketch.value = places.slice(0, -1);
  };
  return (
    <div class="sheet stack">
      <div class="heading">
        <h3>{title}</h3>
        {places.length > 0 && <Button icon={Undo2} label={t("Remove the last point", "删除上一个点")} onClick={removeLast} />}
        <Button icon={X} label={t("Close", "关闭")} onClick={() => setMode("identify")} />
      </div>
      {mode.value === "move" ? (
        <p class="faint">{t("Click its new place. This saves a new version.", "点击新的位置，将保存为新版本。")}</p>
      ) : (
        <Measures />
      )}
      {mode.value === "draw" && <SaveArea />}
    </div>
  );
}

/** The engine measures, so that these figures agree with every other. */
function Measures(): VNode {
  const places = sketch.value;
  const on = (wkt: string): string => `ST_GeomFromText('${wkt}', 4326)::geography`;
  const area = places.length > 2 ? `ST_Area(${on(polygonWKT(mode.value === "draw" ? asDrawn(places) : places))})` : "NULL";
  const sql = `SELECT ST_Length(${on(lineWKT(places))}), ${area}`;
  const measured = useLoad(() => (places.length > 1 ? call("run_sql", { sql }) : undefined), [sql]);
  const [length, inside] = (measured.data?.rows[0] ?? []) as [length?: number, area?: number | null];
  if (measured.problem) return <Failure problem={measured.problem} />;
  if (length === undefined) return <p class="faint">{t("Click on the map to add points.", "在地图上点击以添加点。")}</p>;
  return (
    <>
      <dl class="facts" aria-live="polite" aria-busy={measured.loading}>
        {mode.value === "measure" && <dt>{t("Length", "长度")}</dt>}
        {mode.value === "measure" && <dd>{lengthText(length)}</dd>}
        <dt>{t("Area", "面积")}</dt>
        <dd>{inside ? areaText(inside) : "–"}</dd>
      </dl>
      <small>{t("Measured on the ellipsoid.", "按椭球面量算。")}</small>
      <Notes notes={measured.data?.notes?.filter(isWarning)} />
    </>
  );
}

function SaveArea(): VNode {
  const [name, setName] = useState(t("Study area", "研究区"));
  const action = useAction();
  const save = async (): Promise<void> => {
    const params = { fields: { name: "text" }, crs: "EPSG:4326", rows: [{ name, geom: polygonWKT(asDrawn(sketch.value)) }] };
    const reason = t("Drawn in the workbench", "在工作台中手动绘制");
    const { dataset } = await underFreeName(nameFrom(name), (save_as) =>
      call("run_operation", { operation: "create_dataset", params, save_as, reason }),
    );
    const layer = await addToMap({ dataset, name, index: undefined }, { continues: true });
    await call(
      "style_layer",
      { map: state.wantedMap.value, layer, color: "none", outline: "#c2255c", outline_width: 2.5 },
      { continues: true },
    );
    setMode("identify");
  };
  return (
    <Form onSubmit={() => action.run(save)}>
      <Text required label={t("Name", "名称")} value={name} onInput={setName} />
      <Failure problem={action.problem} />
      <Button primary type="submit" disabled={sketch.value.length < 3 || action.busy}>
        {t("Save and add to the map", "保存并添加到地图")}
      </Button>
    </Form>
  );
}
