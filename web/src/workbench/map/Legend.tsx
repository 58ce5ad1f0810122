import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Key } from "../../shared/api.gen";
import { keyBody } from "../../shared/legend";
import { Scroller } from "../../ui/controls";
import { t } from "../../ui/preferences";
import * as state from "../state";

/** One block of a legend, drawn as the exported page draws it. */
export function KeyView({ of }: { of: Key }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.replaceChildren(...keyBody(of)), [of]);
  return <div ref={box} class="key" />;
}

export function MapLegend(): VNode | null {
  const [open] = useState(innerWidth > 820);
  const scene = state.scene.value;
  const own = state.visited.value?.layers;
  const keys = own ? state.layers.value.toReversed().flatMap(({ id }) => (own.includes(id) && scene?.keys[id]) || []) : scene?.legend;
  if (!keys?.length) return null;
  const title = scene?.document.legend?.title || t("Legend", "图例");
  return (
    <Scroller kind="sheet map-legend" label={title}>
      <details open={open}>
        <summary>{title}</summary>
        {keys.map((key, i) => (
          <div key={i}>
            {key.group && key.group !== keys[i - 1]?.group && <h2 class="group">{key.group}</h2>}
            {key.title && <b>{key.title}</b>}
            <KeyView of={key} />
          </div>
        ))}
      </details>
    </Scroller>
  );
}
