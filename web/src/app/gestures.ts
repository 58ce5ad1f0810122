import { type Camera, type Offset, panned, zoomed } from "./camera";

export interface Gestures {
  move(change: (camera: Camera) => Camera): void;
  click(at: Offset): void;
}

const arrows: Record<string, Offset> = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80], ArrowDown: [0, 80] };

export function listen(surface: HTMLElement, to: Gestures): void {
  const offset = (event: MouseEvent): Offset => {
    const box = surface.getBoundingClientRect();
    return [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
  };
  let last: Offset = [0, 0];
  let travelled = 0;
  surface.addEventListener("pointerdown", (event) => {
    surface.setPointerCapture(event.pointerId);
    last = offset(event);
    travelled = 0;
  });
  surface.addEventListener("pointermove", (event) => {
    if (!event.isPrimary || !surface.hasPointerCapture(event.pointerId)) return;
    const now = offset(event);
    const step: Offset = [last[0] - now[0], last[1] - now[1]];
    last = now;
    travelled += Math.hypot(...step);
    if (travelled > 3) to.move((camera) => panned(camera, step));
  });
  surface.addEventListener("click", (event) => travelled <= 3 && to.click(offset(event)));
  surface.addEventListener("dblclick", (event) => to.move((camera) => zoomed(camera, 1, offset(event))));
  surface.addEventListener("wheel", (event) => {
    // Until the map has been clicked, the wheel scrolls the conversation around it.
    if (document.activeElement !== surface && !event.ctrlKey) return;
    event.preventDefault();
    to.move((camera) => zoomed(camera, Math.max(-1, Math.min(1, -event.deltaY / 200)), offset(event)));
  });
  surface.addEventListener("keydown", (event) => {
    const step = arrows[event.key];
    const change = { "+": 1, "=": 1, "-": -1 }[event.key];
    if (!step && !change) return;
    event.preventDefault();
    to.move((camera) => (step ? panned(camera, step) : zoomed(camera, change ?? 0, [0, 0])));
  });
}
