// Takes a note's corrected query to the SQL view.

import type { Note } from "../../shared/api.gen";
import type { Origin } from "../../ui/Notes";
import { look, sqlName } from "../api";
import * as state from "../state";
import { tryQuery } from "./Query";

/** Asks what the names of a note's step stood for, where the view that shows the note does not know. */
async function namesOf(note: Note, origin: Origin): Promise<Origin["names"]> {
  if (origin.names || !origin.run || !note.step) return origin.names;
  const { steps = [] } = await look("workflow", { workflow: origin.workflow, run: origin.run });
  return namesIn(steps.find(({ step }) => step === note.step)?.record);
}

interface StepRecord {
  reads?: { name: string; dataset: string }[];
  outputs?: { name: string; dataset?: string }[];
}

/** The datasets that a step's names stood for. Its checks read its outputs too. */
export function namesIn(record: StepRecord = {}): Record<string, string> {
  const all = [...(record.outputs ?? []), ...(record.reads ?? [])];
  return Object.fromEntries(all.flatMap(({ name, dataset }) => (dataset ? [[name.toLowerCase(), dataset]] : [])));
}

/** Matches a text, a quoted name or a word. */
const token = /'(?:[^']|'')*'|"(?:[^"]|"")*"|[\p{L}\p{N}_]+/gu;

/** A step's query as it must be written outside the step, to read the same versions. It has its parameters' values already. */
function outsideStep(sql: string, names: Origin["names"] = {}): string {
  const words = new Set(sql.toLowerCase().match(token));
  // A correction may tell a dataset's rows apart by this field, which * leaves out.
  const select = words.has("rowid") ? "SELECT *, rowid " : "";
  const aliases = Object.entries(names)
    .filter(([name, dataset]) => name !== dataset && (words.has(name.toLowerCase()) || words.has(sqlName(name.toLowerCase()))))
    .map(([name, dataset]) => `${sqlName(name)} AS (${select}FROM ${sqlName(dataset)})`);
  if (aliases.length === 0) return sql;
  return `WITH ${aliases.join(",\n  ")}\n${/^\s*with\b/i.test(sql) ? `FROM (\n${sql}\n)` : sql}`;
}

export function runCorrection(note: Note, origin: Origin = {}): Promise<boolean> {
  return state.attempt(async () => {
    const sql = outsideStep(note.sql ?? "", await namesOf(note, origin));
    state.closeDialog();
    await tryQuery(sql);
  });
}
