import type { VNode } from "preact";
import { isWarning } from "../../ui/Notes";
import { t } from "../../ui/preferences";
import { Graph, type GraphNode } from "../graph/Graph";
import { sameName, stepOf } from "./connections";
import type { Workflow } from "./model";
import { picked, side } from "./session";
import { kindName, standing, whyText } from "./words";

export function StepGraph({ flow }: { flow: Workflow }): VNode {
  const { inputs = [], steps, used } = flow;
  const keysOf = (source: string): string[] => {
    const step = stepOf(flow, source);
    return step ? [`@${step.step}`] : inputs.map(({ dataset }) => dataset).filter((dataset) => sameName(dataset, source));
  };
  const nodes: GraphNode[] = [
    ...inputs.map(({ name, dataset }) => ({
      key: dataset,
      name: used?.inputs?.[name] || dataset,
      caption: t("Input", "输入数据"),
      from: [],
      classes: ["original"],
    })),
    ...steps.map((step) => {
      const { text, tone } = standing(step.state);
      return {
        key: `@${step.step}`,
        name: step.step,
        title: [step.description, step.why && whyText(step)].filter(Boolean).join("\n"),
        caption: (
          <>
            <span class="state">{text}</span> · {step.draft && `${t("Draft", "草稿")} · `}
            {kindName(step)}
          </>
        ),
        from: Object.values(step.reads ?? {}).flatMap(keysOf),
        classes: ["step", tone, step.draft && "draft", step.record?.notes?.some(isWarning) && "warned"],
      };
    }),
  ];
  return (
    <Graph
      label={t("Steps of the workflow", "工作流步骤图")}
      nodes={nodes}
      flow="down"
      picked={picked.value}
      onPick={(key) => {
        [picked.value, side.value] = [key, "step"];
      }}
    />
  );
}
