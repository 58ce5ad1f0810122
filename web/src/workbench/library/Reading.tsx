import { Fragment, type VNode } from "preact";
import { Markdown } from "../../chat/Markdown";
import type { Excerpt } from "../../shared/api.gen";
import { Grid } from "../../ui/Grid";
import { Notes } from "../../ui/Notes";
import { t } from "../../ui/preferences";
import type { Passage } from "./model";
import { placeOf } from "./Passages";

/** Passages of one place are put together again, each table's repeated heading left out. */
function sectionsOf(passages: Passage[]): { place: string; blocks: string[][][] }[] {
  const sections: { place: string; blocks: string[][][] }[] = [];
  for (const passage of passages) {
    if (sections.at(-1)?.place !== placeOf(passage)) sections.push({ place: placeOf(passage), blocks: [] });
    const blocks = sections.at(-1)?.blocks ?? [];
    for (const line of passage.text.split("\n").filter((line) => line.trim())) {
      // A table's row comes as its cells between bars.
      const cells = ` ${line} `.split(/(?<= )\|(?= )/).map((cell) => cell.trim());
      const table = blocks.at(-1);
      if (cells.length === 1 || table?.[0]?.length !== cells.length) blocks.push([cells]);
      else if (table[0].join() !== cells.join()) table.push(cells);
    }
  }
  return sections;
}

function Document({ passages }: { passages: Passage[] }): VNode {
  return (
    <>
      {sectionsOf(passages).map(({ place, blocks }, i) => (
        <Fragment key={i}>
          {place && <h3>{place}</h3>}
          {blocks.map(([first = [], ...rows], j) =>
            rows.length > 0 ? <Grid key={j} columns={first} rows={rows} /> : <p key={j}>{first.join(" | ")}</p>,
          )}
        </Fragment>
      ))}
    </>
  );
}

/** The text of a document, a report or a conversation. */
export function Reading({ excerpt: { passages = [], more, problem }, isTalk }: { excerpt: Excerpt; isTalk: boolean }): VNode {
  return (
    <>
      {problem && <Notes notes={[{ code: passages.length > 0 ? "left_out" : "unreadable", message: problem }]} />}
      {passages.length > 0 && (
        <div class="excerpt">
          {isTalk ? (
            passages.map(({ heading, text }, i) => [<h3 key={`q${i}`}>{heading}</h3>, <Markdown key={i} text={text} />])
          ) : (
            <Document passages={passages} />
          )}
        </div>
      )}
      {more && <small>{t("This is only its beginning.", "此处只显示开头部分。")}</small>}
      {passages.length > 0 && !isTalk && (
        <small>{t("Only the text is shown here, without pictures or layout.", "此处只显示文字，不含图片和版式。")}</small>
      )}
    </>
  );
}
