import type { Layer, Note } from "../shared/api.gen";
import { isGuess, isWarning } from "../ui/Notes";
import { t } from "../ui/preferences";
import { Problem, problemOf } from "../ui/request";
import { callerName, changeName } from "../ui/toolNames";
import { type Args, call, look, nameFrom, type Result } from "./api";
import { bounds } from "./map/geometry";
import * as state from "./state";

export function openMap(name: string): void {
  [state.wantedMap.value, state.pane.value] = [name, "map"];
}

export function openDrawer(about: { layer?: string; dataset?: string }, tab: state.DrawerTab): void {
  [state.subject.value, state.drawer.value, state.page.value, state.pane.value] = [about, tab, "map", "map"];
}

export function warn(notes: Note[] = []): void {
  const worthALook = notes.filter((note) => isWarning(note) || isGuess(note));
  if (worthALook.length > 0) state.toast({ notes: worthALook });
}

/** Edits go one after another, so that they land in the order in which they were made. */
let lastEdit: Promise<unknown> = Promise.resolve();

type MapEdit = "update_map" | "update_layer" | "style_layer";

/** Edits the open map, and resolves to whether that worked. */
export function edit<Name extends MapEdit>(tool: Name, args: Omit<Args<Name>, "map">): Promise<boolean> {
  const map = state.mapName.value;
  const done = lastEdit.then(() => state.attempt(async () => warn((await call(tool, { map, ...args } as Args<Name>)).notes)));
  state.pendingEdits.value++;
  lastEdit = done.finally(() => state.pendingEdits.value--);
  return done;
}

export function editMap(args: Omit<Args<"update_map">, "map">): Promise<boolean> {
  return edit("update_map", args);
}

export function editLayer(layer: Layer, args: Omit<Args<"update_layer">, "map" | "layer">): Promise<boolean> {
  return edit("update_layer", { layer: layer.id, ...args });
}

export function restyle(layer: Layer, args: Omit<Args<"style_layer">, "map" | "layer">): Promise<boolean> {
  return edit("style_layer", { layer: layer.id, ...args });
}

/** Tries name, then name_2 and so on, until one is free. */
export async function underFreeName<T>(name: string, make: (name: string) => Promise<T>): Promise<T> {
  for (let n = 1; ; n++) {
    try {
      return await make(n === 1 ? name : `${name}_${n}`);
    } catch (thrown) {
      if (problemOf(thrown).code !== "exists" || n === 99) throw thrown;
    }
  }
}

export async function createMap(title: string, more: Omit<Args<"create_map">, "map"> = {}): Promise<string> {
  const { map } = await underFreeName(nameFrom(title || "map"), (map) => call("create_map", { map, title, ...more }));
  state.wantedMap.value = map;
  return map;
}

/** Pictures lie under areas, areas under lines, and lines under points. */
async function placeFor(dataset?: string): Promise<number | undefined> {
  if (!dataset) return undefined;
  const { kind, geometry_types: types = [] } = await call("describe_data", { dataset });
  const own = kind === "raster" ? 3 : Math.max(0, ...types.map((type) => (type.includes("Polygon") ? 2 : type.includes("Line") ? 1 : 0)));
  return state.layers.value.findLastIndex(({ data }) => Math.max(...(data?.dimensions ?? [3])) >= own) + 1;
}

/** Starts a map if there is none. It gives the new layer's ID. */
export async function addToMap(
  what: Omit<Args<"add_layer">, "map">,
  options: { continues?: boolean; quiet?: boolean } = {},
): Promise<string> {
  const [open, index] = [state.mapName.value, await placeFor(what.dataset)];
  const map = open ?? (await createMap(""));
  const added = await call("add_layer", { map, index, ...what }, { continues: options.continues || !open });
  if (!options.quiet) warn(added.notes);
  const id = added.layer?.id ?? "";
  [state.page.value, state.pane.value, state.subject.value] = ["map", "map", { layer: id }];
  return id;
}

/** Takes back the person's own last action, or the last change to a target, whoever made it. */
export function undo(redo: boolean, target?: string): Promise<boolean> {
  return state.attempt(async () => {
    await lastEdit;
    const done = await call("undo", { redo, target }).catch((thrown) => {
      if (redo || target) throw thrown;
      return undoBlocker(thrown);
    });
    if (!done) return;
    state.toast({
      text: redo
        ? t(`Redone: ${changeName(done.redone)}`, `已重做：${changeName(done.redone)}`)
        : t(`Undone: ${changeName(done.undone)}`, `已撤销：${changeName(done.undone)}`),
    });
    warn(done.notes);
  });
}

/** When someone else's later change is in the way of an undo, names it and offers to take that back instead. */
async function undoBlocker(thrown: unknown): Promise<Result<"undo"> | undefined> {
  const blocker = state.pulse.value?.undo?.blocker;
  if (!blocker || problemOf(thrown).code !== "conflict") throw thrown;
  const who = callerName(blocker.caller);
  const what = changeName(blocker.summary);
  const question = t(
    `Since your change, ${who} has made another: ${what}. Undo theirs?`,
    `在你的更改之后，${who} 又做了更改：${what}。要撤销对方的更改吗？`,
  );
  return confirm(question) ? call("undo", { target: blocker.target }) : undefined;
}

/** Saves a changed row as a new version, and has the open map and table show that. An original gets a copy, and is left alone. */
export async function editRow(dataset: string, row: number, change: { values?: object; geometry?: string }): Promise<void> {
  if (/#[0-9a-f]{20}$/.test(dataset)) {
    throw new Problem({
      code: "read_only",
      message: t("This is a live table, which Alidade never changes.", "这是实时数据表，Alidade 不会修改它。"),
      hint: t("Save its rows under a name, and edit those.", "请先将其另存为数据集，再作编辑。"),
    });
  }
  const saved = /^(.+)@\d+$/.exec(dataset)?.[1];
  if (saved && (await call("describe_data", { dataset: saved })).dataset !== dataset) {
    throw new Problem({
      code: "conflict",
      message: t(`This is ${dataset}, and there is a newer version.`, `当前显示的是 ${dataset}，已有更新的版本。`),
      hint: t("Refresh the layer's data first, so that its changes are not lost.", "请先刷新图层数据，以免丢失新版本中的修改。"),
    });
  }
  const showing = state.layers.value.filter((layer) => layer.data?.version === dataset);
  const reason = t("Corrected in the workbench", "在工作台中手动修改");
  const save = (save_as: string): Promise<Result<"run_operation">> =>
    call("run_operation", {
      operation: "edit_row",
      params: { input: dataset, row, ...change },
      save_as,
      overwrite: Boolean(saved),
      reason,
    });
  const original = showing[0] ? state.sourceOf(showing[0]) : dataset;
  const made = await (saved ? save(saved) : underFreeName(`${nameFrom(original)}_edited`, save));
  for (const { id } of showing)
    await call("update_layer", { map: state.mapName.value ?? "", layer: id, dataset: made.dataset }, { continues: true });
  if (state.subject.value.dataset && !saved) state.subject.value = { dataset: made.dataset };
  const version = `${made.dataset}@${made.version}`;
  state.toast({
    text: t(`Saved as ${version}.${saved ? "" : " The original is unchanged."}`, `已保存为 ${version}。${saved ? "" : "原始文件未改动。"}`),
  });
}

export async function shapesOf({ dataset, rows }: state.Selection, signal?: AbortSignal): Promise<GeoJSON.FeatureCollection> {
  const shapes: unknown = await look("shapes", { dataset, rows }, signal);
  return shapes as GeoJSON.FeatureCollection;
}

export function zoomToRows(chosen: state.Selection): Promise<boolean> {
  return state.attempt(async () => {
    const bbox = bounds(await shapesOf(chosen));
    if (bbox) state.destination.value = { view: { bbox }, closest: 15 };
  });
}
