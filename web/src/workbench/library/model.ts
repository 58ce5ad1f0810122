// These mirror internal/library.
import type { Note } from "../../ui/request";
import type { Run } from "../workflows/model";

export type Shelf = "results" | "sources" | "templates" | "process";

export type Kind =
  | "report"
  | "map"
  | "dataset"
  | "export"
  | "document"
  | "file"
  | "table"
  | "template"
  | "word_template"
  | "workflow"
  | "conversation"
  | "run";

export interface Item {
  id: string;
  shelf: Shelf;
  kind: Kind;
  name: string;
  title?: string;
  about?: string;
  holds?: "vector" | "table" | "raster";
  shows?: string;
  version?: number;
  rows?: number;
  bytes?: number;
  parts?: number;
  state?: Run["state"];
  stale?: boolean;
  approved?: boolean;
  download?: boolean;
  tool?: string;
  by?: string;
  time?: string;
  made_from?: string[];
  made_in?: string[];
}

export interface Holdings {
  items: Item[];
  /** From an item's id to the one that the chat opens. */
  conversations: Record<string, string>;
  notes?: Note[];
}

export interface TemplateLayer {
  id: string;
  name: string;
  kind: string;
  dataset?: string;
  columns?: string[];
}

export interface Passage {
  page?: number;
  heading?: string;
  text: string;
}

export interface Excerpt {
  passages?: Passage[];
  pages?: number;
  more?: boolean;
  problem?: string;
}

export interface Opened extends Item {
  used_in?: string[];
  made?: string[];
  layers?: TemplateLayer[];
  steps?: { name: string; about?: string; deliver?: boolean }[];
  excerpt?: Excerpt;
}

export function isData({ kind }: Item): boolean {
  return kind === "dataset" || kind === "file" || kind === "table";
}
