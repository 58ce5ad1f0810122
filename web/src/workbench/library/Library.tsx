import { LibraryBig, SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Item, Shelf } from "../../shared/api.gen";
import { Scroller, Tabs, Text } from "../../ui/controls";
import { Empty, Pending } from "../../ui/feedback";
import { useLoad } from "../../ui/hooks";
import { Notes } from "../../ui/Notes";
import { t } from "../../ui/preferences";
import { look } from "../api";
import * as state from "../state";
import { Detail } from "./Detail";
import { Groups } from "./Entries";
import { Passages } from "./Passages";
import { ShelfUploads } from "./Shelving";
import { picked, search, shelf } from "./session";
import { kindName, shelves } from "./words";

function matching(items: Item[], text: string): Item[] {
  const words = text.toLowerCase().split(/\s+/);
  return items.filter((item) => {
    const said = [item.name, item.title, item.about, kindName(item)].join(" ").toLowerCase();
    return words.every((word) => said.includes(word));
  });
}

export function Library(): VNode {
  const { conversations, runs } = state.pulse.value ?? {};
  const version = [state.dataVersion.value, conversations, runs].join();
  const loaded = useLoad((signal) => look("library", {}, signal), [version]);
  const items = loaded.data?.items ?? [];
  const wanted = search.value.trim();
  const shown = wanted ? matching(items, wanted) : items.filter((item) => item.shelf === shelf.value);
  const open = items.find(({ id }) => id === picked.value);
  useEffect(() => {
    if (open) shelf.value = open.shelf;
  }, [open?.id]);
  return (
    <div class="library" data-open={Boolean(open)}>
      <div class="commands row wrap">
        <Tabs
          label={t("Shelves", "分类")}
          value={wanted ? undefined : shelf.value}
          tabs={Object.entries(shelves).map(([key, { name }]): [Shelf, string] => [key as Shelf, t(...name)])}
          onChange={(chosen) => {
            [shelf.value, search.value, picked.value] = [chosen, "", undefined];
          }}
        />
        <Text
          quiet
          type="search"
          label={t("Search the library", "搜索资料库")}
          placeholder={t("Search names and documents", "搜索名称和文档内容")}
          value={search.value}
          onInput={(text) => {
            [search.value, picked.value] = [text, undefined];
          }}
        />
      </div>
      <div class="reading">
        <Scroller label={t("Items", "条目")} kind="shelf stack padded">
          {!wanted && <ShelfUploads shelf={shelf.value} />}
          <Pending of={loaded} />
          {loaded.data && shown.length === 0 && !wanted && (
            <Empty icon={LibraryBig} title={t("Nothing here yet", "这里还没有内容")}>
              {t(...shelves[shelf.value].empty)}
            </Empty>
          )}
          {loaded.data && shown.length === 0 && wanted && (
            <p class="row faint">
              <SearchX size={14} aria-hidden="true" />
              {t("No name or description matches.", "没有匹配的名称或说明。")}
            </p>
          )}
          <Groups items={shown} />
          {wanted && !state.holder.value.area && <Passages query={wanted} items={items} />}
          <Notes notes={loaded.data?.notes} />
        </Scroller>
        {open && loaded.data ? (
          <Detail key={open.id} item={open} holdings={loaded.data} version={version} />
        ) : (
          <div class="item">
            <Empty icon={LibraryBig} title={t("Pick an item", "请选择一个条目")}>
              {t(
                "See it, trace where it came from, download it, or cite it to the assistant.",
                "可以预览、追溯来源、下载，或引用到对话中。",
              )}
            </Empty>
          </div>
        )}
      </div>
    </div>
  );
}
