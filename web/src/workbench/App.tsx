import { Upload as UploadIcon, X } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button, Tabs } from "../ui/controls";
import { Busy, Empty, Failure } from "../ui/feedback";
import { Notes } from "../ui/Notes";
import { t } from "../ui/preferences";
import { Assistant } from "./Assistant";
import { undo } from "./actions";
import { droppedFiles } from "./dialogs/sending";
import { Drawer } from "./drawer/Drawer";
import { uploadOf } from "./library/Shelving";
import { MapView } from "./map/MapView";
import { openChapter } from "./map/Story";
import { pages } from "./pages";
import { Catalogue } from "./panels/Catalogue";
import { Layers } from "./panels/Layers";
import { Operations } from "./panels/Operations";
import { Splitter } from "./Splitter";
import * as state from "./state";
import { TopBar } from "./TopBar";

function onKey(event: KeyboardEvent): void {
  const typing =
    event.target instanceof Element &&
    event.target.closest("textarea, [contenteditable], dialog, input:not([type=checkbox], [type=range], [type=color])");
  const key = event.key.toLowerCase();
  if (key === "escape" && !typing && state.chapter.value !== undefined) openChapter();
  if (typing || !(event.ctrlKey || event.metaKey) || event.altKey || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  void undo(key === "y" || event.shiftKey);
}

/** Whether files are being dragged over the page. Dropping them starts an upload. */
function useDrop(): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const control = new AbortController();
    const on = (name: "dragover" | "dragleave" | "drop", handle: (event: DragEvent, files: DataTransfer) => unknown): void =>
      addEventListener(name, (event) => event.dataTransfer?.types.includes("Files") && handle(event, event.dataTransfer), control);
    on("dragover", (event) => [event.preventDefault(), setOver(true)]);
    on("dragleave", (event) => setOver(event.relatedTarget !== null));
    on("drop", (event, dropped) => {
      event.preventDefault();
      setOver(false);
      return state.attempt(async () => state.openDialog(uploadOf(await droppedFiles(dropped))));
    });
    addEventListener("keydown", onKey, control);
    return () => control.abort();
  }, []);
  return over;
}

export function App({ person }: { person?: string }): VNode {
  const dropping = useDrop();
  const title = [state.scene.value?.document.title || state.mapName.value, state.choices.value?.project, "Alidade"]
    .filter(Boolean)
    .join(" · ");
  useEffect(() => {
    document.title = title;
  }, [title]);
  const { View } = pages[state.page.value];
  return (
    <div class="app" data-pane={state.pane.value} data-chat={state.chatOpen.value}>
      <TopBar />
      {!state.online.value && (
        <div class="offline">
          <Busy>{t("The connection is lost. Reconnecting…", "连接已断开，正在重新连接…")}</Busy>
        </div>
      )}
      <div class="body">
        <Sidebar hidden={Boolean(View)} />
        <main>
          <div class="centre" hidden={Boolean(View)}>
            <MapView />
            <Drawer />
          </div>
          {View && <View person={person} />}
          <Toasts />
        </main>
        <aside class="dock" aria-label={t("Assistant", "助手")}>
          <Splitter name="chat" label={t("Width of the chat", "对话宽度")} edge="left" first={360} />
          <Assistant />
        </aside>
      </div>
      <Tabs
        label={t("Parts", "区域")}
        value={state.pane.value}
        tabs={[
          ["panel", t("Layers and data", "图层与数据")],
          ["map", t(...pages[state.page.value].name)],
          ["chat", t("Assistant", "助手")],
        ]}
        onChange={(pane) => {
          state.pane.value = pane;
          if (pane === "panel") state.page.value = "map";
        }}
      />
      {dropping && (
        <div class="dropping">
          <Empty icon={UploadIcon} title={t("Drop to upload", "松开即可上传")} />
        </div>
      )}
      {state.dialog.value}
    </div>
  );
}

function Sidebar({ hidden }: { hidden: boolean }): VNode {
  const shown = state.panel.value;
  return (
    <aside class="sidebar" hidden={hidden} aria-label={t("Layers, data and operations", "图层、数据与操作")}>
      <Tabs
        label={t("Panels", "面板")}
        value={shown}
        tabs={[
          ["layers", t("Layers", "图层")],
          ["data", t("Data", "数据")],
          ["operations", t("Operations", "地理处理")],
        ]}
        onChange={(panel) => {
          state.panel.value = panel;
        }}
      />
      {/* All stay in the page, so that a half-filled form survives a look at another. */}
      <div class="panel" hidden={shown !== "layers"}>
        <Layers />
      </div>
      <div class="panel" hidden={shown !== "data"}>
        <Catalogue />
      </div>
      <div class="panel" hidden={shown !== "operations"}>
        <Operations />
      </div>
      <Splitter name="sidebar" label={t("Width of the panel", "面板宽度")} edge="right" first={300} />
    </aside>
  );
}

function Toasts(): VNode {
  return (
    <div class="toasts" aria-live="polite">
      {state.toasts.value.map((toast, i) => (
        <div key={i} class="toast">
          <div class="grow stack">
            {toast.text && <p>{toast.text}</p>}
            <Notes notes={toast.notes} open />
            <Failure problem={toast.problem} />
          </div>
          {toast.action && <Button onClick={() => [state.dismiss(toast), toast.action?.run()]}>{toast.action.text}</Button>}
          <Button icon={X} label={t("Dismiss", "关闭提示")} onClick={() => state.dismiss(toast)} />
        </div>
      ))}
    </div>
  );
}
