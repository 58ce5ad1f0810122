import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { Scroller } from "../../ui/controls";
import { type Flow, type Linked, layOut, nodeSize } from "./layout";

export interface GraphNode extends Linked {
  name: string;
  caption: ComponentChildren;
  /** Its tooltip, where that says more than its name. */
  title?: string;
  classes: (string | false | undefined)[];
}

interface Props {
  label: string;
  nodes: GraphNode[];
  flow: Flow;
  picked: string | undefined;
  onPick: (key: string) => void;
}

export function Graph({ label, nodes, flow, picked, onPick }: Props): VNode {
  const shape = JSON.stringify(nodes.map(({ key, from }) => [key, from]));
  const { corners, edges, width, height } = useMemo(() => layOut(nodes, flow), [shape, flow]);
  const sheet = useRef<HTMLDivElement>(null);
  useEffect(() => {
    sheet.current?.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [picked, shape]);
  const isLit = ({ from, to }: { from: string; to: string }): boolean => from === picked || to === picked;
  return (
    <Scroller label={label} kind={`graph ${flow}`}>
      <div ref={sheet} style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          {[...edges.filter((edge) => !isLit(edge)), ...edges.filter(isLit)].map((edge) => (
            <path key={`${edge.from} ${edge.to}`} d={edge.path} class={isLit(edge) ? "lit" : undefined} />
          ))}
        </svg>
        {nodes.map(({ key, name, caption, title, classes }) => (
          <button
            key={key}
            type="button"
            class={classes.filter(Boolean).join(" ")}
            title={title ?? name}
            aria-pressed={key === picked}
            style={{
              left: `${corners.get(key)?.x}px`,
              top: `${corners.get(key)?.y}px`,
              width: `${nodeSize.width}px`,
              height: `${nodeSize.height}px`,
            }}
            onClick={() => onPick(key)}
          >
            <b class="clip">{name}</b>
            <small class="clip">{caption}</small>
          </button>
        ))}
      </div>
    </Scroller>
  );
}
