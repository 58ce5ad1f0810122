import type { VNode } from "preact";
import type { Category, Layer } from "../../shared/api.gen";
import { Check, Select, Text } from "../../ui/controls";
import { Pending } from "../../ui/feedback";
import { useLoad } from "../../ui/hooks";
import { amount, t } from "../../ui/preferences";
import { restyle } from "../actions";
import { look } from "../api";
import * as state from "../state";
import { choiceFor } from "./operationWords";

/** A colour input takes six digits and no more. */
export function hexOf(color = "#888888"): string {
  return color.slice(0, 7);
}

function rampColors(layer: Layer): string[] {
  return state.scene.value?.keys[layer.id]?.[0]?.bar?.colors ?? [];
}

export function Histogram({ layer }: { layer: Layer }): VNode {
  const { map, revision } = state.scene.value ?? {};
  const { column, filter, bands, legend = [], ranges } = layer.style ?? {};
  const loaded = useLoad(
    (signal) => look("histogram", { map: `${map}@${revision}`, layer: layer.id }, signal),
    [layer.data?.version, column, filter, bands],
  );
  if (!loaded.data) return <Pending of={loaded} />;
  const { least, most, counts } = loaded.data;
  const classes = legend.filter(({ role }) => !role);
  const [low, high] = ranges?.[0] ?? [least, most];
  const ramp = rampColors(layer);
  const colorAt = (value: number): string | undefined =>
    classes.findLast(({ from = 0 }, i) => i === 0 || value >= from)?.color ??
    ramp[Math.round(Math.max(0, Math.min(1, (value - low) / (high - low))) * (ramp.length - 1))];
  const [width, height, tallest] = [counts.length * 6, 64, Math.max(1, ...counts)];
  return (
    <figure class="histogram">
      <svg viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none" role="img" aria-label={t("Histogram of the values", "数值直方图")}>
        {counts.map((count, i) => {
          const bar = count && Math.max(2, (count / tallest) * height);
          const middle = least + ((i + 0.5) / counts.length) * (most - least);
          return (
            <rect key={i} x={i * 6 + 0.5} y={height - bar} width={5} height={bar} fill={colorAt(middle)}>
              <title>{`≈ ${amount(middle, 3)}: ${amount(count)}`}</title>
            </rect>
          );
        })}
        {classes.slice(1).map(({ from = 0 }) => (
          <path key={from} d={`M${((from - least) / (most - least || 1)) * width} 0V${height}`} />
        ))}
      </svg>
      <figcaption class="row faint">
        <span class="grow">{amount(least, 4)}</span>
        {amount(most, 4)}
      </figcaption>
    </figure>
  );
}

export function Ramps({ layer }: { layer: Layer }): VNode {
  const { ramp = "", scheme } = layer.style ?? {};
  const name = ramp.replace(/_r$/, "");
  const reversed = name !== ramp;
  const offered = state.choices.value?.ramps.filter(({ suits }) => (suits === "categories") === (scheme === "categories")) ?? [];
  return (
    <fieldset class="field">
      <legend>{t("Ramp", "色带")}</legend>
      <div class="ramps">
        {offered.map((choice) => (
          <button
            key={choice.name}
            type="button"
            title={choice.name}
            aria-label={choice.name}
            aria-pressed={choice.name === name}
            onClick={() => restyle(layer, { ramp: choice.name + (reversed ? "_r" : "") })}
          >
            {(reversed ? choice.colors.toReversed() : choice.colors).map((color, i) => (
              <i key={i} style={{ background: color }} />
            ))}
          </button>
        ))}
      </div>
      {offered.some((choice) => choice.name === name) && (
        <Check label={t("Reversed", "反转")} checked={reversed} onChange={(on) => restyle(layer, { ramp: name + (on ? "_r" : "") })} />
      )}
    </fieldset>
  );
}

/** The classes with their counts. A category's label, colour and symbol can be changed. */
export function ClassList({ layer }: { layer: Layer }): VNode | null {
  const { legend = [], categories = [], scheme } = layer.style ?? {};
  const entries = state.scene.value?.keys[layer.id]?.[0]?.entries ?? [];
  if (legend.length === 0) return null;
  const change = (values: string[], to: Partial<Category>): Promise<boolean> => {
    // Naming some categories would move them to the top, so all are named, in their order.
    const all = legend.flatMap((shown) =>
      (shown.values ?? []).map((value) => ({ value, label: shown.label, ...categories.find((given) => given.value === value) })),
    );
    return restyle(layer, { categories: all.map((category) => (values.includes(category.value) ? { ...category, ...to } : category)) });
  };
  const part = (["marker", "dash", "hatch"] as const)[layer.data?.dimensions?.at(-1) ?? 3];
  const symbols = part && state.choices.value?.[({ marker: "markers", dash: "dashes", hatch: "hatches" } as const)[part]];
  return (
    <ul class="classes">
      {entries.map(({ label, color, count }, i) => {
        const values =
          scheme === "categories"
            ? legend.find((shown) => shown.color === color && (shown.label ?? shown.values?.[0]) === label)?.values
            : undefined;
        return (
          <li key={values?.[0] ?? i} class="row">
            {values ? (
              <>
                <Text
                  quiet
                  type="color"
                  label={t(`Colour of ${label}`, `${label} 的颜色`)}
                  value={hexOf(color)}
                  onCommit={(color) => change(values, { color })}
                />
                <Text
                  quiet
                  label={t(`Label of ${values[0]}`, `${values[0]} 的名称`)}
                  value={label}
                  onCommit={(label) => change(values, { label })}
                />
                {part && symbols && (
                  <Select
                    quiet
                    label={t(`Symbol of ${label}`, `${label} 的符号`)}
                    value={categories.find(({ value }) => value === values[0])?.[part]}
                    choices={[["", "–"], ...symbols.map((name): [string, string] => [name, choiceFor(name)])]}
                    onChange={(name) => change(values, { [part]: name })}
                  />
                )}
              </>
            ) : (
              <>
                <i style={{ background: color }} />
                <span class="grow clip">{label}</span>
              </>
            )}
            <small>{count === undefined ? "" : amount(count)}</small>
          </li>
        );
      })}
    </ul>
  );
}
