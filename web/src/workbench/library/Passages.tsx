import type { VNode } from "preact";
import type { Item } from "../../shared/api.gen";
import { Busy, Failure } from "../../ui/feedback";
import { useLoad, useSettled } from "../../ui/hooks";
import { isWarning, Notes } from "../../ui/Notes";
import { t } from "../../ui/preferences";
import { call } from "../api";
import * as state from "../state";
import type { Passage } from "./model";
import { picked } from "./session";

export function placeOf({ page, heading }: Passage): string {
  return [heading, page && t(`page ${page}`, `第 ${page} 页`)].filter(Boolean).join(" · ");
}

/** A text with the words that were searched for marked. */
function Marked({ text, query }: { text: string; query: string }): VNode {
  const words = query.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(${words.join("|")})`, "i");
  // Only a few lines show, so they start near the first match.
  const first = text.search(pattern);
  const parts = (first > 70 ? `…${text.slice(first - 40).replace(/^\w+ /, "")}` : text).split(pattern);
  return <p>{parts.map((part, i) => (i % 2 ? <mark key={i}>{part}</mark> : part))}</p>;
}

export function Passages({ query: typed, items }: { query: string; items: Item[] }): VNode {
  const query = useSettled(typed, 350);
  const found = useLoad((signal) => call("search_knowledge", { query }, { signal }), [query, state.filesVersion.value]);
  const hits = found.data?.hits ?? [];
  const waiting = found.loading || query !== typed;
  return (
    <div class="stack tight">
      <h2 class="group">{t("Passages in documents", "文档中的段落")}</h2>
      {waiting && <Busy>{t("Searching…", "正在检索…")}</Busy>}
      {!waiting && hits.length === 0 && !found.problem && <small>{t("No passage matches.", "没有匹配的段落。")}</small>}
      <Failure problem={found.problem} retry={found.retry} />
      {hits.map((hit, i) => {
        // One from RAGFlow is on no shelf.
        const source = items.find(
          ({ name }) => name === hit.file || (name.startsWith("$ROOT") && hit.file.endsWith(name.slice(name.indexOf("/")))),
        );
        const open = (): void => {
          picked.value = source?.id;
        };
        const name = hit.file.split("/").at(-1);
        return (
          <figure key={i} class="hit">
            <figcaption>
              {source ? (
                <button type="button" onClick={open}>
                  {name}
                </button>
              ) : (
                <b>{name}</b>
              )}
              <div class="clip faint">{placeOf(hit)}</div>
            </figcaption>
            <Marked text={hit.text} query={query} />
          </figure>
        );
      })}
      <Notes notes={found.data?.notes?.filter((note) => isWarning(note) && note.code !== "empty" && note.code !== "words_only")} />
    </div>
  );
}
