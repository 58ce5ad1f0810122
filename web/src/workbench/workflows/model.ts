// These mirror the JSON of internal/workflow and of describe_workflow.
import type { Fault, Note } from "../../ui/request";

export type Kind = "sql" | "operation" | "script" | "map" | "document";
export type StepState = "not_run" | "current" | "stale" | "unpublished" | "failed" | "running" | "interrupted" | "ran" | "reused";
export type Value = string | number | boolean;

export interface Parameter {
  type: "string" | "integer" | "number" | "boolean";
  description: string;
  default?: Value;
  optional?: boolean;
  min?: number;
  max?: number;
  one_of?: string[];
}

export interface Assertion {
  name: string;
  sql: string;
}

export interface Checked {
  name: string;
  passed: boolean;
  found?: string;
}

export interface Definition {
  name: string;
  description: string;
  reason?: string;
  draft?: boolean;
  inputs?: Record<string, string>;
  outputs?: string[];
  sql?: string;
  operation?: string;
  params?: Record<string, unknown>;
  script?: string;
  document?: string;
  checks?: Assertion[];
  deliver?: boolean;
  format?: string;
}

export interface Output {
  name: string;
  dataset?: string;
  rows?: number;
  map?: string;
}

export interface StepRecord {
  computed_in_run: number;
  seconds: number;
  reads?: { name: string; dataset: string; fingerprint?: string }[];
  files?: string[];
  checks?: Checked[];
  notes?: Note[];
  log?: string[];
  result?: unknown;
  failure?: Fault;
}

export interface Step {
  step: string;
  kind: Kind;
  description: string;
  draft?: boolean;
  /** From a name in its code to a dataset, or to @step.output. */
  reads?: Record<string, string>;
  state: StepState;
  why?: string;
  outputs?: Output[];
  definition: Definition;
  record?: StepRecord;
}

export interface Input {
  name: string;
  dataset: string;
  optional?: boolean;
  steps: string[];
}

export interface Run {
  run: number;
  state: "running" | "done" | "failed" | "interrupted";
  caller: string;
  reason?: string;
  started: string;
}

export interface Workflow {
  workflow: string;
  title?: string;
  description?: string;
  /** "saved", "built in", or a folder. */
  from?: string;
  problem?: Fault;
  inputs?: Input[];
  parameters?: Record<string, Parameter>;
  used?: { inputs?: Record<string, string>; parameters?: Record<string, Value | null> };
  /** In the order in which they run. */
  steps: Step[];
  runs?: Run[];
}

export interface Listed {
  name: string;
  title?: string;
}
