import { FolderOpen, Grid3x3, Plus, Shapes, Table2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Dataset } from "../../shared/api.gen";
import { Button, Text } from "../../ui/controls";
import { Busy, Empty, Pending } from "../../ui/feedback";
import { useLoad, useSettled } from "../../ui/hooks";
import { Notes } from "../../ui/Notes";
import { t } from "../../ui/preferences";
import { addToMap, openDrawer } from "../actions";
import { listData } from "../api";
import { UploadButton } from "../dialogs/Upload";
import * as state from "../state";

export function Catalogue(): VNode {
  const [search, setSearch] = useState("");
  const filter = useSettled(search.trim(), 150);
  const shown = state.panel.value === "data";
  const listing = useLoad(() => (shown ? listData(filter) : undefined), [filter, shown && state.dataVersion.value]);
  const { datasets = [], unreadable = [], notes, next_offset } = listing.data ?? {};
  const groups: [string, Dataset[]][] = [
    [t("Results", "成果"), datasets.filter(({ saved }) => saved)],
    [t("Files", "文件"), datasets.filter(({ saved, live }) => !saved && !live)],
    [t("Databases", "数据库"), datasets.filter(({ live }) => live)],
  ];
  return (
    <div class="stack padded">
      <div class="row">
        <Text
          quiet
          type="search"
          label={t("Search the data", "搜索数据")}
          placeholder={t("Search", "搜索")}
          value={search}
          onInput={setSearch}
        />
        {state.may("editor") && <UploadButton />}
      </div>
      <Pending of={listing} />
      {listing.data && datasets.length === 0 && (
        <Empty icon={FolderOpen} title={filter ? t("Nothing matches", "没有匹配的数据") : t("No data yet", "还没有数据")}>
          {t("Drop files on this page, or copy them into the project's folder.", "可将文件拖放到本页，或复制到项目文件夹中。")}
        </Empty>
      )}
      {groups.map(
        ([title, members]) =>
          members.length > 0 && (
            <div key={title}>
              <h2 class="group">{title}</h2>
              <ul class="listing">
                {members.map((dataset) => (
                  <Entry key={dataset.path} dataset={dataset} />
                ))}
              </ul>
            </div>
          ),
      )}
      {next_offset && <small>{t("There are more. Search to find them.", "还有更多数据，请用搜索查找。")}</small>}
      <Notes
        notes={[...unreadable.map(({ path, problem }) => ({ code: "unreadable", message: `${path}: ${problem}` })), ...(notes ?? [])]}
      />
    </div>
  );
}

function Entry({ dataset: { name, path, kind, live, stale } }: { dataset: Dataset }): VNode {
  const [adding, setAdding] = useState(false);
  const Icon = { vector: Shapes, table: Table2, raster: Grid3x3 }[kind];
  const add = async (): Promise<void> => {
    setAdding(true);
    await state.attempt(() => addToMap({ dataset: name }));
    setAdding(false);
  };
  return (
    <li class="row" aria-current={state.subject.value.dataset === name ? "true" : undefined}>
      <button
        type="button"
        class="grow row"
        title={path}
        onClick={() => openDrawer({ dataset: name }, kind === "raster" ? "fields" : "table")}
      >
        <Icon size={16} aria-hidden="true" />
        <span class="grow">
          <div class="clip">{live ? name.slice(name.indexOf(".") + 1) : name}</div>
          <div class="clip faint">{path}</div>
        </span>
        {stale && (
          <span class="badge warning" title={t("What it was made from has changed since.", "生成它所用的数据此后已变化。")}>
            {t("Stale", "已过时")}
          </span>
        )}
      </button>
      {adding ? (
        <Busy>{""}</Busy>
      ) : (
        kind !== "table" && <Button icon={Plus} label={t(`Add ${name} to the map`, `将 ${name} 添加到地图`)} onClick={add} />
      )}
    </li>
  );
}
