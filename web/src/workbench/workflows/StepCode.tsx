import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Choice, Select, Text } from "../../ui/controls";
import { t } from "../../ui/preferences";
import { createEditor } from "../drawer/editor";
import * as state from "../state";
import { OperationFields } from "./OperationFields";
import type { Editing } from "./StepEditor";

export function StepCode(editing: Editing): VNode {
  const { step, edit, change } = editing;
  const value = edit.code[edit.kind] ?? "";
  const set = (text: string): void => change({ code: { ...edit.code, [edit.kind]: text } });
  switch (edit.kind) {
    case "sql":
      return <SQLField value={value} onInput={set} />;
    case "operation":
      return <OperationFields {...editing} />;
    case "script": {
      const hint = t(
        'Starlark. sql(query) gives rows, save(name, query or rows) keeps them, and print() writes to the log. "@step" is another step.',
        'Starlark 语言。sql(查询) 返回记录，save(名称, 查询或记录) 保存成果，print() 写入日志。"@步骤" 指其他步骤。',
      );
      return <Text required code lines={16} label={t("Script", "脚本")} hint={hint} value={value} onInput={set} />;
    }
    case "document":
      return <Text required code lines={16} label={t("Text, in Markdown", "正文（Markdown）")} value={value} onInput={set} />;
    case "map": {
      const maps = (state.pulse.value?.maps ?? []).map(({ name, title }): Choice => [name, title || name]);
      const isKept = step?.kind === "map";
      return (
        <Select
          required={!isKept}
          label={t("Map", "地图")}
          hint={t(
            "Its layers and styles are copied as they are now, and drawn again in each run.",
            "按当前状态复制其图层和样式，每次运行时重新绘制。",
          )}
          value={value}
          choices={[["", isKept ? t("As it was saved", "保持已保存的地图") : "–"], ...maps]}
          onChange={set}
        />
      );
    }
  }
}

function SQLField({ value, onInput }: { value: string; onInput: (text: string) => void }): VNode {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<ReturnType<typeof createEditor> | null>(null);
  const latest = useRef(onInput);
  latest.current = onInput;
  useLayoutEffect(() => {
    const submit = (): void => parent.current?.closest("form")?.requestSubmit();
    editor.current = parent.current && createEditor(parent.current, value, (text) => latest.current(text), submit);
    return () => editor.current?.destroy();
  }, []);
  // Changing a connection can rewrite the code.
  useLayoutEffect(() => {
    const shown = editor.current?.state;
    if (shown && !shown.doc.eq(shown.toText(value)))
      editor.current?.dispatch({ changes: { from: 0, to: shown.doc.length, insert: value } });
  }, [value]);
  return (
    <div class="field">
      <div ref={parent} class="editor" />
      <small>
        {t(
          'Read another step as "@step", in double quotes, or by the name of a connection.',
          '用带双引号的 "@步骤" 或连接的名称读取其他步骤。',
        )}
      </small>
    </div>
  );
}
