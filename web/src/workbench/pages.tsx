import type { VNode } from "preact";
import { Library } from "./library/Library";
import { Review } from "./review/Review";
import type { Page } from "./state";
import { Workflows } from "./workflows/Workflows";

interface Entry {
  name: [english: string, chinese: string];
  /** The map has none: it stays in the page, hidden, while another is shown. */
  View?: (props: { person?: string }) => VNode;
}

/** The top-level views, in the order of their tabs. */
export const pages: Record<Page, Entry> = {
  map: { name: ["Map", "地图"] },
  workflows: { name: ["Workflows", "工作流"], View: Workflows },
  library: { name: ["Library", "资料库"], View: Library },
  review: { name: ["Review", "审图"], View: Review },
};
