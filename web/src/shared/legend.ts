import type { Key } from "./api.gen";
import { el } from "./dom";
import { toCanvas } from "./images";

type Entry = NonNullable<Key["entries"]>[number];

export interface Switch {
  id: string;
  name: string;
  visible: boolean;
}

function swatch(entry: Entry, key: Key, width: number): HTMLElement {
  const image = key.images?.[entry.image ?? ""];
  const mark = el("i", entry.shape);
  const color = `color-mix(in srgb, ${entry.color} ${entry.opacity * 100}%, transparent)`;
  const stroke = entry.dash === "dotted" ? "dotted" : entry.dash ? "dashed" : "solid";
  if (entry.casing) mark.style.boxShadow = `0 0 0 0.7px ${entry.casing}`;
  else if (entry.band) mark.style.boxShadow = `0 0 0 2px color-mix(in srgb, ${entry.band} 45%, transparent)`;
  if (entry.shape === "line") {
    mark.style.borderTop = `${Math.max(1.5, entry.size ?? 2)}px ${stroke} ${color}`;
  } else {
    if (!entry.unfilled) mark.style.background = color;
    if (entry.outline_width) mark.style.border = `${Math.min(2, entry.outline_width)}px ${stroke} ${entry.outline}`;
  }
  if (entry.shape === "circle") mark.style.width = mark.style.height = `${2 * (entry.size ?? 4)}px`;
  if (image && entry.shape === "square") mark.append(toCanvas(image, 20, 13));
  mark.style.overflow = "hidden";
  mark.style.display = "flex";
  const cell = el("span", "swatch", image && entry.shape === "circle" ? toCanvas(image) : mark);
  cell.style.width = `${width}px`;
  return cell;
}

export function keyBody(key: Key): HTMLElement[] {
  const entries = key.entries ?? [];
  const width = Math.max(20, ...entries.map((entry) => (entry.shape === "circle" ? 2 * (entry.size ?? 0) + 2 : 0)));
  const parts: HTMLElement[] = entries.map((entry) => el("div", "entry", swatch(entry, key, width), el("span", "", entry.label)));
  if (key.caption) parts.unshift(el("div", "caption", key.caption));
  if (key.bar) {
    const bar = el("div", "bar");
    bar.style.background = `linear-gradient(to top, ${key.bar.colors.join(",")})`;
    for (const tick of key.bar.ticks) {
      const label = bar.appendChild(el("span", "", tick.label));
      label.style.bottom = `${tick.at * 100}%`;
    }
    parts.push(bar);
  }
  return parts;
}

/** The legend's content: each layer from the top down with its switch, and then the manual parts. */
export function legendItems(layers: Switch[], keys: Key[], onSwitch: (id: string, visible: boolean) => void): HTMLElement[] {
  const items = layers.toReversed().map((layer) => {
    const box = el("input");
    box.type = "checkbox";
    box.checked = layer.visible;
    box.addEventListener("change", () => onSwitch(layer.id, box.checked));
    const own = keys.filter((key) => key.layer === layer.id);
    const first = own[0];
    if (first && !first.title) return el("section", "", el("label", "", box, ...keyBody(first)));
    const body = layer.visible ? own.flatMap(keyBody) : [];
    return el("section", "", el("label", "", box, el("b", "", first?.title ?? layer.name)), body.length > 0 && el("div", "body", ...body));
  });
  return [
    ...items,
    ...keys.filter((key) => !key.layer).map((key) => el("section", "", key.title && el("b", "", key.title), ...keyBody(key))),
  ];
}
