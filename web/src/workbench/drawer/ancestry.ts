import type { Note } from "../../ui/request";
import { call } from "../api";
import type { Linked } from "../graph/layout";
import type { Checked } from "../workflows/model";

export interface Step {
  output: string;
  rows?: number;
  archived?: boolean;
  tool: string;
  sql?: string;
  params?: { operation?: string; params?: object; markdown?: string };
  inputs?: { dataset: string; fingerprint: string; changed_since?: boolean }[];
  run?: { workflow?: string; step?: string; run: number; values?: Record<string, unknown>; checks?: Checked[] };
  reason?: string;
  caller: string;
  time: string;
  notes?: Note[];
  libraries?: Record<string, string>;
}

export interface Version extends Linked {
  name: string;
  /** An original has none. */
  step?: Step;
  fingerprint?: string;
  changed?: boolean;
}

/** The steps that led to a dataset, and then those that it led to, each the oldest first. */
export async function readLineage(dataset: string): Promise<{ subject: string; steps: Step[] }> {
  const steps: Step[] = [];
  let subject = dataset;
  for (const downstream of [false, true]) {
    for (let offset: number | undefined = 0; offset !== undefined; ) {
      const page: { dataset: string; steps: Step[]; next_offset?: number } = await call("lineage", {
        dataset,
        downstream,
        offset,
        detail: true,
      });
      steps.push(...page.steps);
      [subject, offset] = [downstream ? subject : page.dataset, page.next_offset];
    }
  }
  return { subject, steps };
}

/** Links each step to what it read. */
export function connect(subject: string, steps: Step[]): Version[] {
  const versions: Version[] = [];
  const add = (version: Omit<Version, "key">): Version => {
    const added = { ...version, key: `${versions.length} ${version.name}` };
    versions.push(added);
    return added;
  };
  for (const step of steps) {
    const from = (step.inputs ?? []).map(({ dataset: name, fingerprint, changed_since: changed }) => {
      // A file that was read before and after it changed is two originals.
      const known = versions.findLast((other) => other.name === name && (other.step || other.fingerprint === fingerprint));
      return Object.assign(known ?? add({ name, from: [] }), { fingerprint, changed }).key;
    });
    add({ name: step.output, step, from });
  }
  if (!versions.some(({ name }) => name === subject)) add({ name: subject, from: [] });
  return versions;
}
