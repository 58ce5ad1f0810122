import type { AgentTools, ChatEvent, Fault, Note, OpenedItem } from "../shared/api.gen";
import { parseJSON } from "../shared/json";

/** An item of the library that comes with a question. Until an attachment is sent, its id is the folder of its upload. */
export type Reference = Pick<OpenedItem, "id" | "name" | "title" | "attached">;

type ResultOf<Name extends keyof AgentTools> = AgentTools[Name]["result"];

/** The members of tools' results that a card makes something of. */
export type Result = Partial<
  Pick<ResultOf<"add_layer">, "map" | "layer" | "notes"> &
    Pick<ResultOf<"run_sql">, "dataset" | "columns" | "row_count"> &
    Pick<ResultOf<"run_operation">, "preview"> &
    Pick<ResultOf<"run_workflow">, "workflow" | "run"> &
    Pick<ResultOf<"show_map">, "picture"> &
    Pick<ResultOf<"export_data">, "path"> & { rows: ResultOf<"run_sql" | "export_data">["rows"]; error: Fault }
>;

export interface Call {
  kind: "call";
  event: ChatEvent;
  progress?: ChatEvent;
  result?: Result;
}

export type Item = Call | { kind: "words"; text: string; whole: boolean } | { kind: "notice"; note: Note };

export interface Turn {
  number: number;
  question: string;
  cited: Reference[];
  items: Item[];
  end?: ChatEvent;
}

export function turnsOf(events: ChatEvent[]): Turn[] {
  const turns: Turn[] = [];
  for (const event of events) {
    if (event.type === "start") turns.push({ number: event.turn, question: event.text ?? "", cited: event.cited ?? [], items: [] });
    const turn = turns.at(-1);
    if (turn) add(turn, event);
  }
  return turns;
}

function add(turn: Turn, event: ChatEvent): void {
  const text = event.text ?? "";
  const open = turn.items.findLast((item) => item.kind === "words" && !item.whole);
  const call = turn.items.findLast((item): item is Call => item.kind === "call" && item.event.call === event.call);
  if ((event.type === "text" || event.type === "message") && !event.agent) {
    const whole = event.type === "message";
    if (open?.kind === "words") Object.assign(open, { text: whole ? text : open.text + text, whole });
    else turn.items.push({ kind: "words", text, whole });
  }
  if (event.type === "tool_call") turn.items.push({ kind: "call", event });
  if (event.type === "progress" && call) call.progress = event;
  if (event.type === "tool_result" && call) call.result = event.result;
  if (event.type === "notice")
    turn.items.push({ kind: "notice", note: { code: event.code ?? "", message: text, sql: event.sql, figure: event.figure } });
  if (event.type === "end") turn.end = event;
}

export async function* readEvents(response: Response): AsyncGenerator<ChatEvent> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) yield parseJSON<ChatEvent>(line.slice("data: ".length));
  }
}
