import { Map as MapLibre, NavigationControl, ScaleControl, type StyleSpecification } from "maplibre-gl";
import type { View } from "../shared/api.gen";
import { el } from "../shared/dom";
import { supplyImages } from "../shared/images";
import type { Words } from "../shared/words";
import { baseID, owner, page } from "./page";

/** The maps of a page, which move together: one, or one for each pane, or one for each side of a swipe. */
export class Sides {
  readonly maps: MapLibre[];

  constructor(stage: HTMLElement, style: StyleSpecification, words: Words) {
    const count = page.sides.length;
    stage.classList.toggle("swipe", Boolean(page.swipe));
    stage.style.setProperty("--columns", String(count <= 3 ? count : Math.ceil(Math.sqrt(count))));
    const containers = page.sides.map((side) => stage.appendChild(el("div", "side", side.title && el("h2", "card", side.title))));
    this.maps = containers.map((container) => new MapLibre({ container, style, attributionControl: false, maxPitch: 85 }));
    for (const map of this.maps) supplyImages(map, () => style.metadata);
    this.synchronise();
    this.maps[0]?.addControl(new NavigationControl({ visualizePitch: true }), "top-left").addControl(new ScaleControl(), "bottom-left");
    if (page.swipe) stage.append(divider(stage, words));
  }

  private synchronise(): void {
    let following = false;
    for (const leader of this.maps) {
      leader.on("move", () => {
        if (following) return;
        following = true;
        const camera = { center: leader.getCenter(), zoom: leader.getZoom(), bearing: leader.getBearing(), pitch: leader.getPitch() };
        for (const map of this.maps) if (map !== leader) map.jumpTo(camera);
        following = false;
      });
    }
  }

  look(view: View, animate: boolean): void {
    const options = { bearing: view.bearing ?? 0, pitch: view.pitch ?? 0, animate };
    if (!view.bbox) {
      this.maps[0]?.flyTo({ ...options, center: view.center, zoom: view.zoom });
      return;
    }
    this.maps[0]?.fitBounds(view.bbox, options);
  }

  /** Shows the layers that are switched on. One that belongs to some sides stays out of the others. */
  show(visible: Set<string>): void {
    const belongsTo = (id: string): boolean[] => page.sides.map((side) => side.layers?.includes(id) ?? false);
    this.maps.forEach((map, side) => {
      for (const { id } of page.style.layers.filter((layer) => owner(layer.id) !== baseID)) {
        const sides = belongsTo(owner(id));
        map.setLayoutProperty(id, "visibility", visible.has(owner(id)) && (sides[side] || !sides.includes(true)) ? "visible" : "none");
      }
    });
  }
}

function divider(stage: HTMLElement, words: Words): HTMLElement {
  const horizontal = page.swipe?.horizontal ?? false;
  const handle = el("div", "divider");
  let position = 50;
  const move = (percent: number): void => {
    position = Math.max(0, Math.min(100, percent));
    stage.style.setProperty("--divider", `${position}%`);
    handle.setAttribute("aria-valuenow", position.toFixed());
  };
  stage.classList.toggle("horizontal", horizontal);
  Object.assign(handle, { role: "slider", ariaLabel: words.divider, tabIndex: 0 });
  handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
  handle.addEventListener("pointermove", (event) => {
    const box = stage.getBoundingClientRect();
    if (handle.hasPointerCapture(event.pointerId))
      move(100 * (horizontal ? (event.clientY - box.top) / box.height : (event.clientX - box.left) / box.width));
  });
  handle.addEventListener("keydown", (event) =>
    move(position + ({ ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 }[event.key] ?? 0)),
  );
  move(page.swipe?.position ?? 50);
  return handle;
}
