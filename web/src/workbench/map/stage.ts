import { signal } from "@preact/signals";
import { Map as MapLibre, ScaleControl, type StyleSpecification, setMaxParallelImageRequests, setWorkerUrl } from "maplibre-gl";
import type { Box, View } from "../../shared/api.gen";
import { supplyImages } from "../../shared/images";
import { t } from "../../ui/preferences";
import { look } from "../api";
import * as state from "../state";
import { wrapped } from "./geometry";
import { attachPointer } from "./pointer";
import { owner } from "./style";

setWorkerUrl(`/assets/worker.js?${document.documentElement.dataset.bundle}`);
// A slow tile server must leave some of the browser's six connections for edits.
setMaxParallelImageRequests(3);

/** The maps on the screen, which move together: one, or one for each pane or side of a swipe. */
export const maps: MapLibre[] = [];
export const drawing = signal(false);
// Scripts and tests can reach the maps here.
Object.assign(window, { maps });

let following = false;
let pose: { center: [number, number]; zoom: number; bearing?: number; pitch?: number } = { center: [20, 20], zoom: 0.8 };

export function mount(container: HTMLElement, style: StyleSpecification): MapLibre {
  const map = new MapLibre({
    container,
    style,
    ...pose,
    maxPitch: 80,
    boxZoom: false,
    attributionControl: false,
    locale: { "Map.Title": t("Map", "地图") },
    transformRequest: (url) => ({ url: new URL(url, location.href).href }),
  });
  map.addControl(new ScaleControl(), "bottom-left");
  map.on("move", () => lead(map));
  map.on("moveend", () => following || reportCamera(map));
  map.on("dataloading", () => {
    drawing.value = true;
  });
  map.on("idle", () => {
    drawing.value = false;
  });
  map.on("error", (event) => void noteFailure(event));
  supplyImages(map, () => state.scene.value?.style.metadata);
  attachPointer(map);
  maps.push(map);
  return map;
}

export function unmount(map: MapLibre): void {
  maps.splice(maps.indexOf(map), 1);
  map.remove();
}

function lead(leader: MapLibre): void {
  if (following) return;
  following = true;
  pose = { center: leader.getCenter().toArray(), zoom: leader.getZoom(), bearing: leader.getBearing(), pitch: leader.getPitch() };
  for (const map of maps) if (map !== leader) map.jumpTo(pose);
  following = false;
}

function reportCamera(map: MapLibre): void {
  // A hidden map has no size, and so no view.
  if (!map.getContainer().clientWidth) return;
  const round = (n: number): number => Number(n.toFixed(6));
  const seen = map.getBounds();
  const width = seen.getEast() - seen.getWest();
  const west = width >= 360 ? -180 : wrapped(seen.getWest());
  const bbox = [west, seen.getSouth(), west + Math.min(360, width), seen.getNorth()].map(round) as Box;
  const { lng, lat } = map.getCenter().wrap();
  const [zoom, bearing, pitch] = [Number(map.getZoom().toFixed(2)), Math.round(map.getBearing()), Math.round(map.getPitch())];
  state.camera.value = { bbox, center: [round(lng), round(lat)], zoom, bearing, pitch };
}

async function noteFailure({ error, sourceId }: { error: { message: string; body?: Blob }; sourceId?: string }): Promise<void> {
  if (!sourceId) return console.error(error);
  const reply = await error.body
    ?.text()
    .then(JSON.parse)
    .catch(() => undefined);
  const text = reply?.error ? `${reply.error.message} ${reply.error.hint}` : error.message;
  if (state.online.value) state.layerProblems.value = { ...state.layerProblems.value, [owner(sourceId)]: text };
}

let journeys = 0;

export async function goTo(view: View, animate: boolean, closest = 18): Promise<void> {
  const journey = ++journeys;
  const scene = state.scene.value;
  const framed = { map: `${scene?.map}@${scene?.revision}`, view: { layer: view.layer } };
  const box = view.center ? undefined : (view.bbox ?? (await look("frame", framed)).bbox);
  const [map] = maps;
  if (!map || journey !== journeys) return;
  const options = { bearing: view.bearing ?? 0, pitch: view.pitch ?? 0, animate, maxDuration: 1500, speed: 2.5 };
  if (!box) return void map.flyTo({ ...options, center: view.center, zoom: view.zoom });
  const [west, south, east, north] = box;
  const { clientWidth, clientHeight } = map.getCanvas();
  map.fitBounds([west, south, east < west ? east + 360 : east, north], {
    ...options,
    maxZoom: closest,
    padding: Math.min(clientWidth, clientHeight) / 14,
  });
}

/** The view as a map stores it. */
export function currentView(): View {
  const { bbox, center, zoom, bearing, pitch } = state.camera.value ?? {};
  return bearing || pitch ? { center, zoom, bearing, pitch } : { bbox };
}
