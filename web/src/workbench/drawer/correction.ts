// Takes a note's corrected query to the SQL view.

import type { Note } from "../../shared/api.gen";
import type { Origin } from "../../ui/Notes";
import { look, sqlName } from "../api";
import * as state from "../state";
import { tryQuery } from "./Query";

type Scope = Pick<Origin, "names" | "values">;

/** Asks what the names and parameters of a note's step stood for, where the view that shows the note does not know. */
async function scopeOf(note: Note, origin: Origin): Promise<Scope> {
  if (origin.names || !origin.run || !note.step) return origin;
  const { steps = [], used } = await look("workflow", { workflow: origin.workflow, run: origin.run });
  return { names: namesIn(steps.find(({ step }) => step === note.step)?.record), values: used?.parameters };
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

/** Matches a text, a quoted name, a comment, a parameter or a word. */
const token = /'(?:[^']|'')*'|"(?:[^"]|"")*"|--.*|\/\*[\s\S]*?\*\/|\$?[\p{L}\p{N}_]+/gu;

function literal(value: unknown): string {
  if (typeof value === "string") return `'${value.replaceAll("'", "''")}'`;
  // After a minus, another would start a comment.
  return Number(value) < 0 ? `(${value})` : String(value);
}

/** A step's query as it must be written outside the step, to read the same versions with the same parameters. */
function outsideStep(sql: string, { names = {}, values = {} }: Scope): string {
  const bound = sql.replace(token, (word) =>
    word[0] === "$" && Object.hasOwn(values, word.slice(1)) ? literal(values[word.slice(1)]) : word,
  );
  const words = new Set(bound.toLowerCase().match(token));
  const aliases = Object.entries(names)
    .filter(([name, dataset]) => name !== dataset && (words.has(name.toLowerCase()) || words.has(sqlName(name.toLowerCase()))))
    .map(([name, dataset]) => `${sqlName(name)} AS (FROM ${sqlName(dataset)})`);
  if (aliases.length === 0) return bound;
  return `WITH ${aliases.join(",\n  ")}\n${/^\s*with\b/i.test(bound) ? `FROM (\n${bound}\n)` : bound}`;
}

export function runCorrection(note: Note, origin: Origin = {}): Promise<boolean> {
  return state.attempt(async () => {
    const sql = outsideStep(note.sql ?? "", await scopeOf(note, origin));
    state.closeDialog();
    await tryQuery(sql);
  });
}
