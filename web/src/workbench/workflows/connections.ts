import type { Choice } from "../../ui/controls";
import { t } from "../../ui/preferences";
import type { Step, Workflow } from "./model";

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** The step that a source such as @step.output names. */
export function stepOf({ steps }: Workflow, source: string): Step | undefined {
  return steps.find(({ step }) => sameName(`@${step}`, source.split(".")[0] ?? ""));
}

/** The dataset that a source stands for now. A step that has not run has none. */
export function datasetOf(flow: Workflow, source: string): string {
  if (!source.startsWith("@")) return source;
  const output = source.split(".")[1];
  return stepOf(flow, source)?.outputs?.find(({ name }) => !output || sameName(name, output))?.dataset ?? "";
}

/** The outputs that a step could read without making a cycle. */
export function outputsFor(flow: Workflow, reader: Step | undefined, withMaps: boolean): Choice[] {
  const later = new Set([reader]);
  return flow.steps.flatMap((step): Choice[] => {
    if (reader && Object.values(step.reads ?? {}).some((source) => later.has(stepOf(flow, source)))) later.add(step);
    if (later.has(step) || step.kind === "document" || (step.kind === "map" && !withMaps)) return [];
    const names = step.definition.outputs ?? step.outputs?.map(({ name }) => name) ?? ["result"];
    const isPlain = names.length === 1 && (step.kind !== "script" || names[0] === "result");
    const sources = isPlain ? [step.step] : names.map((name) => `${step.step}.${name}`);
    return sources.map((source) => [`@${source}`, t(`Step: ${source}`, `步骤：${source}`)]);
  });
}
