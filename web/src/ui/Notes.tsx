import { Info, Play, TriangleAlert } from "lucide-preact";
import { createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import { methodCodes, type Note } from "../shared/api.gen";
import { Button } from "./controls";
import { heading } from "./feedback";
import { amount, t } from "./preferences";

/** Where notes are from, if that is a workflow, in whose steps names have their own meaning. */
export interface Origin {
  workflow?: string;
  run?: number;
  names?: Record<string, string>;
}

/** Runs a note's corrected query. A page without an SQL view has none, and only shows the query. */
export const RunCorrection = createContext<((note: Note, origin?: Origin) => unknown) | undefined>(undefined);

/** For the notes that can change an answer, what they mean to one who does not read the English. */
const gists: Record<string, string> = {
  crs_assumed: "数据未注明坐标系。若来自高德、腾讯或百度，位置会偏差约 500 米，应按 GCJ-02 或 BD-09 重新导入。",
  crs_suspect: "坐标值与所注坐标系不符，位置和量算结果可能有误。",
  crs_missing: "指定坐标系之后才能量算或叠加。",
  encoding_guessed: "若文字显示为乱码，请指定编码后重新导入。",
  invalid_geometry: "面积和叠加结果可能受影响，可用“检查几何”查看。",
  join_fanout: "同一条记录出现了多次，直接求和会偏大。",
  overlap: "重叠部分可能被重复计算。",
  unmatched: "这些记录没有对应项，合计或计数可能有误。",
  undivided: "属性值仍是原要素的值，直接求和可能有误。",
  centroid_outside: "质心不在其所属的面内，按质心连接会归错区域。",
  unit_suspect: "量算结果已是米或平方米，无需再换算。",
  unchecked: "此查询未能完整检查重复计数等常见错误。",
  source_changed: "此结果生成之后来源已变化，应重新生成。",
};

/** Some codes mean something narrower when they correct a query: a heading in both languages, and the gist. */
const traps: Record<string, [string, string, string]> = {
  on_boundary: ["On a boundary", "有要素位于边界上", "仅相邻的要素被计入，或边界上的点被漏计、重计。"],
  nodata: ["Codes for missing values", "含有表示缺失的代码", "-9999 之类的代码被当作数值参与了计算。"],
  layout_guessed: ["Table misread", "表格的读法可能有误", "数字被当作文本比较，或合计行与分项被一并求和。"],
  crs_suspect: ["Positions look wrong", "坐标可能有误", "部分要素的位置明显有误，如位于 0, 0。"],
};

export function isMethod(note: Note): boolean {
  return methodCodes.includes(note.code);
}

export function isWarning(note: Note): boolean {
  return !isMethod(note) && note.code !== "shortened" && note.code !== "compacted";
}

/** A guess is part of the method, but is worth a look when the data is first opened. */
export function isGuess(note: Note): boolean {
  return note.code === "crs_assumed" || note.code === "encoding_guessed";
}

/** The server has put the warnings first. Whatever only describes the method is one line that opens, or starts open. */
export function Notes({ notes = [], origin, open }: { notes?: Note[]; origin?: Origin; open?: boolean }): VNode {
  return (
    <>
      {notes
        .filter((note) => !isMethod(note))
        .map((note) => (
          <Notice key={note.message + note.sql} note={note} origin={origin} />
        ))}
      <Method notes={notes.filter(isMethod)} open={open} />
    </>
  );
}

function Notice({ note, origin }: { note: Note; origin?: Origin }): VNode {
  const corrects = note.sql !== undefined || note.figure !== undefined;
  const trap = corrects ? traps[note.code] : undefined;
  return (
    <div class={`notice ${isWarning(note) ? "warning" : ""}`}>
      {isWarning(note) ? <TriangleAlert size={14} aria-hidden="true" /> : <Info size={14} aria-hidden="true" />}
      <div>
        <p>
          <b>{trap ? t(trap[0], trap[1]) : heading(note.code)}</b> {t("", trap?.[2] ?? gists[note.code] ?? "")}
          {note.message}
        </p>
        {corrects && <Correction note={note} origin={origin} />}
      </div>
    </div>
  );
}

function Correction({ note, origin }: { note: Note; origin?: Origin }): VNode {
  const run = useContext(RunCorrection);
  return (
    <div class="row wrap correction">
      {note.figure !== undefined && (
        <span>
          {t("Corrected figure: ", "更正后的数值：")}
          <strong>{amount(note.figure, 8)}</strong>
        </span>
      )}
      {note.sql && run && (
        <Button icon={Play} title={note.sql} onClick={() => run(note, origin)}>
          {t("Run the corrected query", "运行更正后的查询")}
        </Button>
      )}
      {note.sql && !run && (
        <details>
          <summary>{t("The corrected query", "更正后的查询")}</summary>
          <pre>{note.sql}</pre>
        </details>
      )}
    </div>
  );
}

function Method({ notes, open }: { notes: Note[]; open?: boolean }): VNode | null {
  if (notes.length === 0) return null;
  const codes = methodCodes.filter((code) => notes.some((note) => note.code === code));
  const messagesOf = (code: string): string[] => [...new Set(notes.filter((note) => note.code === code).map((note) => note.message))];
  return (
    <div class="notice">
      <Info size={14} aria-hidden="true" />
      <details open={open}>
        <summary>{codes.map(heading).join(" · ")}</summary>
        {codes.map((code) => (
          <p key={code}>
            {t("", gists[code] ?? "")}
            {messagesOf(code).join(" ")}
          </p>
        ))}
      </details>
    </div>
  );
}
