import type { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";
import { ArrowLeft, Play, SquareTerminal } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, Scroller } from "../../ui/controls";
import { Busy, Empty, Failure } from "../../ui/feedback";
import { Grid } from "../../ui/Grid";
import { Notes } from "../../ui/Notes";
import { remembered, t } from "../../ui/preferences";
import { type Problem, problemOf } from "../../ui/request";
import { call, type Result } from "../api";
import { SaveQuery } from "../dialogs/SaveQuery";
import * as state from "../state";
import { createEditor } from "./editor";
import { Pager } from "./Pager";

type Answer = Result<"run_sql">;

const text = remembered("sql", "");
interface Outcome {
  sql?: string;
  /** The start of each page so far, since pages differ in length. */
  offsets: number[];
  answer?: Answer;
  problem?: Problem;
  running?: AbortController;
}
const outcome = signal<Outcome>({ offsets: [] });

async function run(sql: string, offsets = [0]): Promise<void> {
  if (!sql.trim()) return;
  outcome.value.running?.abort();
  const running = new AbortController();
  outcome.value = { offsets, running };
  const result = await call("run_sql", { sql, offset: offsets.at(-1), limit: 200 }, { signal: running.signal }).then(
    (answer) => ({ answer }),
    (thrown) => ({ problem: running.signal.aborted ? undefined : problemOf(thrown) }),
  );
  if (outcome.value.running === running) outcome.value = { sql, offsets, ...result };
}

/** What each corrected query took the place of, and the view in which it was offered. */
const replaced = signal<{ text: string; outcome: Outcome; page: state.Page; drawer?: state.DrawerTab; pane: typeof state.pane.value }[]>(
  [],
);

/** Shows a query in the editor and runs it. Back restores what was there. */
export function tryQuery(sql: string): Promise<void> {
  const before = { text: text.value, outcome: { ...outcome.value, running: undefined } };
  replaced.value = [...replaced.value, { ...before, page: state.page.value, drawer: state.drawer.value, pane: state.pane.value }];
  text.value = sql;
  [state.drawer.value, state.page.value, state.pane.value] = ["sql", "map", "map"];
  return run(sql);
}

function goBack(): void {
  const before = replaced.value.at(-1);
  if (!before) return;
  outcome.value.running?.abort();
  replaced.value = replaced.value.slice(0, -1);
  [text.value, outcome.value] = [before.text, before.outcome];
  [state.drawer.value, state.page.value, state.pane.value] = [before.drawer, before.page, before.pane];
}

export function Query(): VNode {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView | null>(null);
  useLayoutEffect(() => {
    const keep = (typed: string): void => {
      text.value = typed;
    };
    editor.current = parent.current && createEditor(parent.current, text.value, keep, () => run(text.value));
    return () => editor.current?.destroy();
  }, []);
  useLayoutEffect(() => {
    const shown = editor.current?.state.doc;
    if (shown && shown.toString() !== text.value) editor.current?.dispatch({ changes: { from: 0, to: shown.length, insert: text.value } });
  }, [text.value]);
  const { sql = "", offsets, answer, problem, running } = outcome.value;
  return (
    <div class="split">
      <div class="contents">
        <div ref={parent} class="editor" />
        <div class="row tools">
          {running ? (
            <Button onClick={() => running.abort()}>{t("Cancel", "取消")}</Button>
          ) : (
            <Button primary icon={Play} title="Ctrl+Enter" disabled={!text.value.trim()} onClick={() => run(text.value)}>
              {t("Run", "运行")}
            </Button>
          )}
          <Button disabled={!text.value.trim()} onClick={() => state.openDialog(<SaveQuery sql={text.value} name="" />)}>
            {t("Save as…", "另存为…")}
          </Button>
          {replaced.value.length > 0 && (
            <Button icon={ArrowLeft} title={t("To where you were before the corrected query", "回到运行更正后的查询之前")} onClick={goBack}>
              {t("Back", "返回")}
            </Button>
          )}
          <span class="grow" />
          {answer && (
            <Pager
              offset={offsets.at(-1) ?? 0}
              shown={answer.rows.length}
              total={answer.row_count}
              back={() => run(sql, offsets.slice(0, -1))}
              forward={() => run(sql, [...offsets, answer.next_offset ?? 0])}
            />
          )}
        </div>
      </div>
      <div class="contents">
        {running && <Busy>{t("Running…", "正在运行…")}</Busy>}
        <Failure problem={problem} />
        {answer && <Grid columns={answer.columns} rows={answer.rows} />}
        {answer?.notes && (
          <Scroller label={t("Notes", "提示")} kind="stack remarks">
            <Notes notes={answer.notes} />
          </Scroller>
        )}
        {!running && !problem && !answer && (
          <Empty icon={SquareTerminal} title={t("Ask in SQL", "用 SQL 查询")}>
            {t(
              "Functions are PostGIS's. Lengths are metres and areas square metres, in every CRS.",
              "函数与 PostGIS 相同。不论何种坐标系，长度单位均为米，面积单位均为平方米。",
            )}
          </Empty>
        )}
      </div>
    </div>
  );
}
