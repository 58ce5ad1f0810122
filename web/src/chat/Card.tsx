import { Check, CircleAlert, Download, Map as MapIcon, Table2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, Scroller } from "../ui/controls";
import { Busy, Failure } from "../ui/feedback";
import { Grid } from "../ui/Grid";
import { isMethod, isWarning, Notes } from "../ui/Notes";
import { rowCount, t } from "../ui/preferences";
import { toolName } from "../ui/toolNames";
import type { Call, Result } from "./events";

/** What the workbench lets a card lead to. The chat page alone has none of it. */
export interface Links {
  openMap(name: string): void;
  openDataset(name: string): void;
  openItem(id: string): void;
}

function subject({ event, result }: Call): string {
  const given = event.arguments ?? {};
  const named = [
    given.operation,
    given.save_as,
    result?.layer?.name ?? given.layer ?? given.name ?? given.dataset,
    given.path ?? given.query ?? given.agent,
  ];
  const count = result?.row_count === undefined ? undefined : rowCount(result.row_count);
  return [...named, count].filter((part) => typeof part === "string").join(" · ") || String(given.map ?? "");
}

export function Card({ call, ended, links }: { call: Call; ended: boolean; links?: Links }): VNode {
  const [open, setOpen] = useState(false);
  const { event, result, progress } = call;
  const failed = result?.error !== undefined || (!result && ended);
  const { map, dataset, path } = result ?? {};
  return (
    <div class="card">
      <details onToggle={(toggle) => setOpen(toggle.currentTarget.open)}>
        <summary>
          {failed ? (
            <CircleAlert size={14} class="bad" role="img" aria-label={t("Failed", "失败")} />
          ) : result ? (
            <Check size={14} aria-hidden="true" />
          ) : (
            <Busy>{""}</Busy>
          )}
          <b>{[event.agent, toolName(event.tool ?? "")].filter(Boolean).join(": ")}</b>
          <span class="clip faint">{result?.error?.message ?? (!result && progress?.text ? progress.text : subject(call))}</span>
        </summary>
        {open && <Inside call={call} withPictures={links !== undefined} />}
      </details>
      <div class="links">
        {links && map && <Button icon={MapIcon} label={t(`Open the map ${map}`, `打开地图 ${map}`)} onClick={() => links.openMap(map)} />}
        {links && dataset && (
          <Button icon={Table2} label={t(`Open ${dataset}`, `打开 ${dataset}`)} onClick={() => links.openDataset(dataset)} />
        )}
        {links && path && (
          <a
            class="button bare"
            href={`/ui/download?path=${encodeURIComponent(path)}`}
            download
            aria-label={t(`Download ${path}`, `下载 ${path}`)}
          >
            <Download size={15} aria-hidden="true" />
          </a>
        )}
      </div>
    </div>
  );
}

function Inside({ call, withPictures }: { call: Call; withPictures: boolean }): VNode {
  const { sql, ...given } = call.event.arguments ?? {};
  const { error, notes, picture, columns, rows, preview, ...rest }: Result = call.result ?? {};
  const table = columns && Array.isArray(rows) ? { columns, rows } : preview;
  const others = typeof rows === "number" ? { rows, ...rest } : rest;
  const total = rest.row_count ?? (typeof rows === "number" ? rows : 0);
  return (
    <div class="stack">
      {typeof sql === "string" && <pre>{sql}</pre>}
      {Object.keys(given).length > 0 && <pre>{JSON.stringify(given, null, 1).slice(2, -2)}</pre>}
      {call.event.text && <pre>{call.event.text}</pre>}
      <Failure problem={error} />
      {table && <Grid {...table} />}
      {table && table.rows.length < total && (
        <small>{t(`${table.rows.length} of ${rowCount(total)}`, `共 ${rowCount(total)}，此处为 ${table.rows.length} 行`)}</small>
      )}
      {picture && withPictures && (
        <img src={`/ui/pictures/${picture.split("/").at(-1)}`} alt={t("The map as the model saw it", "模型看到的地图")} />
      )}
      {!columns && Object.keys(others).length > 0 && (
        <Scroller label={t("Result", "结果")} kind="raw">
          <pre>{JSON.stringify(others, null, 1).slice(2, -2)}</pre>
        </Scroller>
      )}
      <Notes notes={notes?.filter((note) => !isWarning(note) && !isMethod(note))} />
    </div>
  );
}
