type Child = Node | string | null | undefined | false;

/** Makes an element. Text always goes in as text, so nothing from a dataset can become markup. */
export function el<K extends keyof HTMLElementTagNameMap>(tag: K, className = "", ...children: Child[]): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function button(text: string, label: string, onClick: () => void): HTMLButtonElement {
  const element = el("button", "", text);
  element.type = "button";
  element.title = label;
  element.setAttribute("aria-label", label);
  element.addEventListener("click", onClick);
  return element;
}

export type Field = [name: string, value: unknown];

/** The attributes of a feature that was clicked. */
export function fieldTable(layer: string, fields: Field[]): HTMLElement {
  const text = (value: unknown): string =>
    typeof value === "number" && !Number.isInteger(value) ? String(Number(value.toPrecision(10))) : String(value ?? "–");
  const rows = fields.map(([name, value]) => el("tr", "", el("th", "", name), el("td", "", text(value))));
  return el("section", "fields", el("h3", "", layer), el("table", "", ...rows));
}
