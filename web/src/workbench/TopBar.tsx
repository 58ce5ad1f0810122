import { MessageSquare, Plus, Redo2, Settings as SettingsIcon, Undo2 } from "lucide-preact";
import type { VNode } from "preact";
import { Button, Select, Tabs } from "../ui/controls";
import { language, t } from "../ui/preferences";
import { changeName } from "../ui/toolNames";
import { openMap, undo } from "./actions";
import { NewMap } from "./dialogs/NewMap";
import { Settings } from "./dialogs/Settings";
import { pages } from "./pages";
import * as state from "./state";

export function Brand(): VNode {
  return (
    <h1 class="brand">
      <img src="/assets/icon.svg" alt="" width="22" height="22" />
      <span>Alidade</span>
    </h1>
  );
}

export function LanguageSwitch(): VNode {
  const other = language.value === "en" ? "zh" : "en";
  return (
    <button
      type="button"
      class="button bare language"
      lang={other}
      onClick={() => {
        language.value = other;
      }}
    >
      {t("中文", "English")}
    </button>
  );
}

export function TopBar(): VNode {
  const { maps = [], undo: undoable, redo: redoable } = state.pulse.value ?? {};
  const approved = maps.find(({ name }) => name === state.mapName.value)?.approved;
  return (
    <header class="top">
      <Brand />
      <div class="row picker">
        {maps.length > 0 && (
          <Select
            quiet
            label={t("Open map", "当前地图")}
            value={state.mapName.value}
            choices={maps.toSorted((a, b) => a.name.localeCompare(b.name)).map(({ name, title }) => [name, title || name])}
            onChange={openMap}
          />
        )}
        <Button icon={Plus} label={t("New map", "新建地图")} onClick={() => state.openDialog(<NewMap />)} />
      </div>
      <Tabs
        label={t("Views", "视图")}
        value={state.page.value}
        tabs={Object.entries(pages).map(([page, { name }]): [state.Page, string] => [page as state.Page, t(...name)])}
        onChange={(page) => {
          [state.page.value, state.pane.value] = [page, "map"];
        }}
      />
      {approved && <span class="badge good roomy">{t("Approved", "已审定")}</span>}
      <span class="grow" />
      <Button
        icon={Undo2}
        label={`${t("Undo", "撤销")} ${changeName(undoable?.summary)}`.trim()}
        disabled={!undoable}
        onClick={() => undo(false)}
      />
      <Button
        icon={Redo2}
        label={`${t("Redo", "重做")} ${changeName(redoable?.summary)}`.trim()}
        disabled={!redoable}
        onClick={() => undo(true)}
      />
      <span class="roomy">
        <LanguageSwitch />
      </span>
      <Holder />
      <Button icon={SettingsIcon} label={t("Settings", "设置")} onClick={() => state.openDialog(<Settings />)} />
      <span class="roomy">
        <Button
          icon={MessageSquare}
          label={t("Assistant", "助手")}
          pressed={state.chatOpen.value}
          onClick={() => {
            state.chatOpen.value = !state.chatOpen.value;
          }}
        />
      </span>
    </header>
  );
}

function Holder(): VNode | null {
  const { person, role, area } = state.holder.value;
  if (!role) return null;
  const roles = {
    viewer: t("viewer", "查看者"),
    editor: t("editor", "编辑者"),
    reviewer: t("reviewer", "审定人"),
    admin: t("admin", "管理员"),
  };
  const text = `${person} · ${roles[role]}${area ? t(` · only ${area}`, ` · 仅限${area}`) : ""}`;
  return (
    <span class="badge clip" title={text}>
      {text}
    </span>
  );
}
