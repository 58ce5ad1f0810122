import { ArrowLeft } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Item, OpenedItem } from "../../shared/api.gen";
import { Button, Scroller, Tabs } from "../../ui/controls";
import { Pending } from "../../ui/feedback";
import { useLoad } from "../../ui/hooks";
import { Notes } from "../../ui/Notes";
import { moment, t } from "../../ui/preferences";
import { callerName, toolName } from "../../ui/toolNames";
import { look } from "../api";
import { Lineage } from "../drawer/Lineage";
import { Actions } from "./Actions";
import { Badges, Entries } from "./Entries";
import { type Holdings, isData } from "./model";
import { Preview } from "./Preview";
import { picked } from "./session";
import { kindName, labelOf, sizeOf } from "./words";

export function Detail({ item, holdings, version }: { item: Item; holdings: Holdings; version: string }): VNode {
  const [tab, setTab] = useState<"preview" | "lineage">("preview");
  const opened = useLoad((signal) => look("library_item", { item: item.id }, signal), [version]);
  const hasLineage = isData(item) || item.kind === "export" || item.kind === "report";
  const stale = { code: "source_changed", message: t("What it was made from has changed since.", "生成它所用的数据或地图此后已变化。") };
  return (
    <section class="item" aria-label={labelOf(item)}>
      <header class="stack padded">
        <div class="heading">
          <span class="back">
            <Button
              icon={ArrowLeft}
              label={t("Back to the shelf", "返回列表")}
              onClick={() => {
                picked.value = undefined;
              }}
            />
          </span>
          <div class="grow">
            <h2>{labelOf(item)}</h2>
            <small>{[kindName(item), sizeOf(item)].filter(Boolean).join(" · ")}</small>
          </div>
          <Badges item={item} />
        </div>
        <Actions item={item} opened={opened.data} holdings={holdings} />
      </header>
      {hasLineage && (
        <Tabs
          label={t("Views of the item", "条目视图")}
          value={tab}
          tabs={[
            ["preview", t("Preview", "预览")],
            ["lineage", t("Lineage", "溯源")],
          ]}
          onChange={setTab}
        />
      )}
      {tab === "lineage" ? (
        <Lineage dataset={item.name} />
      ) : (
        <Scroller label={t("Preview", "预览")} kind="sheets padded">
          <div class="stack">
            {item.stale && <Notes notes={[stale]} />}
            {item.about && <p>{item.about}</p>}
            <Pending of={opened} />
            {opened.data && <Preview item={opened.data} />}
          </div>
          <div class="stack">
            <Facts item={item} />
            {opened.data && <Links item={opened.data} all={holdings.items} />}
          </div>
        </Scroller>
      )}
    </section>
  );
}

function Facts({ item: { kind, name, version, tool, by, time } }: { item: Item }): VNode {
  const facts = [
    [t("Name", "名称"), kind !== "conversation" && name],
    [t("Version", "版本"), kind !== "run" && version],
    [t("Made with", "生成方式"), tool && toolName(tool)],
    [t("By", "操作者"), by && callerName(by)],
    [t("Date", "时间"), time && moment(time)],
  ];
  return <dl class="facts">{facts.map(([term, value]) => value && [<dt key="term">{term}</dt>, <dd key="value">{value}</dd>])}</dl>;
}

function Links({ item, all }: { item: OpenedItem; all: Item[] }): VNode {
  const groups: [string, string[] | undefined][] = [
    [t("Made from", "来源"), item.made_from],
    [t("Made in", "产生于"), item.made_in],
    [t("Used in", "被用于"), item.used_in],
    [t("It made", "产出"), item.made],
  ];
  return (
    <>
      {groups.map(
        ([title, ids]) =>
          ids && (
            <div key={title}>
              <h3 class="group">{title}</h3>
              <Entries items={all.filter(({ id }) => ids.includes(id))} />
            </div>
          ),
      )}
    </>
  );
}
