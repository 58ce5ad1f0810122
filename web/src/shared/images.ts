import type { Map as MapLibre } from "maplibre-gl";
import type { Diagram, Image, Images } from "./api.gen";

type Part = Image["parts"][number];

/** Dots in a pixel. A marker stays sharp when it is turned or enlarged. */
const sharpness = 2;

/** Draws an image, or a box that is filled with it as a tile. */
export function toCanvas(image: Image, width = image.size, height = image.size): HTMLCanvasElement {
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(width * sharpness);
  canvas.height = Math.ceil(height * sharpness);
  canvas.style.width = `${width}px`;
  const pen = canvas.getContext("2d");
  if (!pen) return canvas;
  pen.lineJoin = pen.lineCap = "round";
  for (let y = image.size / 2; y < height + image.size / 2; y += image.size) {
    for (let x = image.size / 2; x < width + image.size / 2; x += image.size) {
      pen.setTransform(sharpness, 0, 0, sharpness, x * sharpness, y * sharpness);
      for (const part of image.parts ?? []) drawPart(pen, part, !image.hatch);
    }
  }
  return canvas;
}

function drawPart(pen: CanvasRenderingContext2D, part: Part, closed: boolean): void {
  pen.beginPath();
  for (const path of part.paths) {
    for (let i = 0; i < path.length; i += 2) pen[i ? "lineTo" : "moveTo"](path[i] ?? 0, path[i + 1] ?? 0);
    if (closed) pen.closePath();
  }
  if (part.fill) {
    pen.fillStyle = part.fill;
    pen.fill();
  }
  if (part.stroke && part.width) {
    pen.strokeStyle = part.stroke;
    pen.lineWidth = part.width;
    pen.stroke();
  }
}

function sector(radius: number, from: number, to: number): number[] {
  const steps = Math.ceil((to - from) * 96);
  const angles = Array.from({ length: steps + 1 }, (_, step) => 2 * Math.PI * (from + ((to - from) * step) / steps));
  const arc = angles.flatMap((angle) => [radius * Math.sin(angle), -radius * Math.cos(angle)]);
  return to - from >= 1 ? arc : [...arc, 0, 0];
}

/** A feature's pie or bars, as internal/graphics/marks draws them on paper. */
function diagramImage({ kind, colors, radius, largest }: Diagram, values: number[]): Image {
  const sum = (count: number): number => values.slice(0, count).reduce((total, value) => total + value, 0);
  const total = sum(values.length);
  const width = Math.min(0.55, 2 / values.length) * radius;
  const foot = radius / 4;
  const outline = (value: number, i: number): number[] => {
    if (kind === "pie") return sector(radius * Math.sqrt(total / largest), sum(i) / total, sum(i + 1) / total);
    const [left, top] = [(i - values.length / 2) * width, foot - (2 * radius * value) / largest];
    return [left, top, left + width, top, left + width, foot, left, foot];
  };
  const parts = values.flatMap((value, i) =>
    value > 0 ? { paths: [outline(value, i)], fill: colors[i], stroke: "#fff", width: 0.6 } : [],
  );
  return { size: (2 * Math.ceil(radius) + 2) * (kind === "pie" ? 1 : 2), parts };
}

/** Draws the markers, hatches and diagrams that a style names, as the map comes to need them. */
export function supplyImages(map: MapLibre, described: () => unknown): void {
  map.setMissingStyleImageResolver((name) => {
    const images = (described() ?? {}) as Images;
    // A diagram's values follow the last slash.
    const cut = name.lastIndexOf("/") + 1;
    const diagram = images["alidade:diagrams"]?.[name.slice(0, cut)];
    const image = diagram ? diagramImage(diagram, name.slice(cut, -1).split(",").map(Number)) : images["alidade:images"]?.[name];
    const canvas = image && toCanvas(image);
    const dots = canvas?.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height);
    if (dots && !map.hasImage(name)) map.addImage(name, dots, { pixelRatio: sharpness });
  });
}
