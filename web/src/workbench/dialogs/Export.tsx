import { Download } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Note } from "../../shared/api.gen";
import { Button, Check, Dialog, Form, Select, Text } from "../../ui/controls";
import { Busy, Failure } from "../../ui/feedback";
import { useAction } from "../../ui/hooks";
import { Notes } from "../../ui/Notes";
import { rowCount, t } from "../../ui/preferences";
import { call, nameFrom, type Result } from "../api";
import { choices, closeDialog, scene } from "../state";

function formatName(extension: string): string {
  const data = choices.value?.formatNames.find((format) => format.extension === extension);
  if (data) return `${t(data.english, data.chinese)} (${extension})`;
  const mapFormats: Record<string, string> = {
    ".html": t("Web page", "网页"),
    ".geolibre.json": "GeoLibre",
    ".qml": t("A layer's style, for QGIS", "图层样式（QGIS）"),
  };
  return `${mapFormats[extension] ?? extension.slice(1).toUpperCase()} (${extension})`;
}

type Held = NonNullable<Result<"export_map">["layers"]>[number];

function HeldFields({ layers }: { layers: Held[] }): VNode {
  return (
    <div>
      <p>{t("Whoever gets the file can read these fields:", "得到此文件的人可以读取以下字段：")}</p>
      <ul>
        {layers.map(({ name, fields, hidden }, i) => (
          <li key={i}>
            <b>{name}</b>
            {hidden && t(" (hidden)", "（已隐藏）")}
            {t(": ", "：")}
            {fields.join(t(", ", "、")) || t("shapes only", "仅图形")}
          </li>
        ))}
      </ul>
    </div>
  );
}

/** Exports a map, or a dataset. */
export function Export({ map, dataset = "", raster, name }: { map?: string; dataset?: string; raster?: boolean; name: string }): VNode {
  const [stem, setStem] = useState(`out/${nameFrom(name)}`);
  const [format, setFormat] = useState(map ? ".pdf" : raster ? ".tif" : ".gpkg");
  const [crs, setCRS] = useState("");
  const layers = scene.value?.document.layers ?? [];
  const [layer, setLayer] = useState(layers.at(-1)?.id);
  const [overwrite, setOverwrite] = useState(false);
  const [done, setDone] = useState<{ path: string; rows?: number; layers?: Held[]; notes?: Note[] }>();
  const action = useAction();
  const write = async (): Promise<void> => {
    const shared = { path: stem + format, overwrite };
    setDone(
      await (map
        ? call("export_map", { map, ...shared, layer: format === ".qml" ? layer : undefined })
        : call("export_data", { dataset, crs, ...shared })),
    );
  };
  const taken = t("Choose another name, or tick Replace.", "请换一个文件名，或勾选“替换”。");
  const formats = (map ? choices.value?.mapFormats : raster ? choices.value?.rasterFormats : choices.value?.dataFormats) ?? [];
  return (
    <Dialog title={t(`Export ${name}`, `导出 ${name}`)} onClose={closeDialog}>
      {done ? (
        <>
          <p role="status">{t(`It is in the project, as ${done.path}.`, `已写入项目文件夹：${done.path}。`)}</p>
          {done.rows !== undefined && <p>{rowCount(done.rows)}</p>}
          {done.layers && <HeldFields layers={done.layers} />}
          <Notes notes={done.notes} />
          <a class="button primary" href={`/ui/download?path=${encodeURIComponent(done.path)}`} download ref={(link) => link?.focus()}>
            <Download size={15} aria-hidden="true" />
            {t("Download", "下载")}
          </a>
        </>
      ) : (
        <Form onSubmit={() => action.run(write)}>
          <div class="pair">
            <Text required label={t("File name", "文件名")} value={stem} onInput={setStem} />
            <Select
              label={t("Format", "格式")}
              value={format}
              choices={formats.map((extension) => [extension, formatName(extension)])}
              onChange={setFormat}
            />
          </div>
          {format === ".qml" && (
            <Select label={t("Layer", "图层")} value={layer} choices={layers.map(({ id, name }) => [id, name])} onChange={setLayer} />
          )}
          {dataset && !raster && (
            <Text
              label={t("CRS (optional)", "坐标系（可选）")}
              placeholder={t("Its own, or such as EPSG:4326", "默认不变，或填 EPSG:4490 等")}
              value={crs}
              onInput={setCRS}
            />
          )}
          <Check
            label={t("Replace an earlier export, which is archived", "替换先前的导出（旧文件会存档）")}
            checked={overwrite}
            onChange={setOverwrite}
          />
          {dataset && (
            <p class="faint">
              {t(
                "Every row is exported, whatever is filtered or selected. To export only those, use Save as first.",
                "将导出全部记录，不受筛选或选择的影响。如只需这些记录，请先“另存为”。",
              )}
            </p>
          )}
          {map && format === ".html" && (
            <p class="faint">
              {t(
                "The page holds the styled and labelled fields. To add others, tick them under Popup in a layer's style.",
                "网页只包含用于样式和标注的字段。如需其他字段，请在图层样式的“弹出窗口”中勾选。",
              )}
            </p>
          )}
          {map && format.startsWith(".geolibre") && (
            <p class="faint">
              {t(
                "The project holds hidden layers too, and every field of a layer whose Popup has not been chosen.",
                "项目文件也包含隐藏的图层；未设置“弹出窗口”的图层，其全部字段都会写入。",
              )}
            </p>
          )}
          {map && !scene.value?.approvedBy && <p class="faint">{t("This revision has not been approved.", "此版本尚未审定。")}</p>}
          <Failure
            problem={
              action.problem?.code === "exists" ? { ...action.problem, message: action.problem.message, hint: taken } : action.problem
            }
          />
          {action.busy ? (
            <Busy>{t("Exporting…", "正在导出…")}</Busy>
          ) : (
            <Button primary type="submit">
              {t("Export", "导出")}
            </Button>
          )}
        </Form>
      )}
    </Dialog>
  );
}
