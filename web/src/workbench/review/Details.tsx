import { Plus, Check as Tick } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ReviewState, Scene } from "../../shared/api.gen";
import { Button, Form, Section, Text } from "../../ui/controls";
import { Notes } from "../../ui/Notes";
import { t } from "../../ui/preferences";
import { editMap } from "../actions";
import { StyleEditor } from "../panels/StyleEditor";
import * as state from "../state";
import { LegendForm } from "./LegendForm";
import { PanelsForm } from "./PanelsForm";
import { PageForm, SeriesForm, SignatureForm } from "./SheetForm";

/** What a reviewer may change beside the preview. */
export function Details({ scene, standing }: { scene: Scene; standing?: ReviewState }): VNode {
  const map = scene.document;
  const styled = map.layers?.find(({ id }) => id === state.styled.value);
  if (styled) return <StyleEditor key={styled.id} layer={styled} />;
  return (
    <>
      <div class="stack padded">
        <Text label={t("Title", "标题")} value={map.title} onCommit={(title) => editMap({ title })} />
        <Text label={t("Subtitle", "副标题")} value={map.subtitle} onCommit={(subtitle) => editMap({ subtitle })} />
        <Text
          lines={2}
          label={t("Purpose", "用途")}
          placeholder={t("What should it show?", "这幅图要说明什么？")}
          value={map.purpose}
          onCommit={(purpose) => editMap({ purpose })}
        />
        <Text label={t("Credit", "制图单位与来源")} value={map.credit} onCommit={(credit) => editMap({ credit })} />
      </div>
      <Items written={map.review_items ?? []} standing={standing} />
      <LegendForm map={map} />
      <PageForm map={map} />
      <PanelsForm map={map} />
      <SeriesForm map={map} />
      <SignatureForm map={map} />
      <Section title={t("Symbols and labels", "符号与标注")}>
        {map.layers?.toReversed().map(({ id, name }) => (
          <Button
            key={id}
            onClick={() => {
              state.styled.value = id;
            }}
          >
            {name}
          </Button>
        ))}
      </Section>
    </>
  );
}

function Items({ written, standing }: { written: string[]; standing?: ReviewState }): VNode {
  const [draft, setDraft] = useState("");
  const automatic = standing?.items.filter(({ kind }) => kind !== "written") ?? [];
  const set = (review_items: string[]): Promise<boolean> => editMap({ review_items });
  return (
    <Section open title={t(`To check (${written.length + automatic.length})`, `待核查事项（${written.length + automatic.length}）`)}>
      <Notes notes={automatic.map(({ text }) => ({ code: "review", message: text }))} />
      {written.map((item, i) => (
        <div key={item} class="row">
          <Text
            quiet
            lines={2}
            label={t(`Item ${i + 1}`, `事项 ${i + 1}`)}
            value={item}
            onCommit={(text) => set(written.with(i, text).filter(Boolean))}
          />
          <Button icon={Tick} label={t(`Settle item ${i + 1}`, `事项 ${i + 1} 已核查`)} onClick={() => set(written.toSpliced(i, 1))} />
        </div>
      ))}
      <Form kind="row" onSubmit={async () => draft.trim() && (await set([...written, draft.trim()])) && setDraft("")}>
        <Text
          quiet
          label={t("A new item", "新事项")}
          placeholder={t("Add something to check", "添加待核查事项")}
          value={draft}
          onInput={setDraft}
        />
        <Button type="submit" icon={Plus} label={t("Add the item", "添加事项")} />
      </Form>
    </Section>
  );
}
