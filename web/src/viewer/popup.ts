import { type MapGeoJSONFeature, type Map as MapLibre, type Point, Popup } from "maplibre-gl";
import { el, type Field, fieldTable } from "../shared/dom";
import { blob, type Layer, owner, page, unpack } from "./page";

const tables = new Map<number, Promise<Record<string, unknown[]>>>();

async function fieldsOf(layer: Layer, feature: MapGeoJSONFeature): Promise<Field[]> {
  if (layer.rows === undefined) {
    return Object.entries(feature.properties).filter(([name]) => layer.fields?.includes(name) ?? true);
  }
  const table = tables.get(layer.rows) ?? blob(layer.rows).then((packed) => unpack(packed).json());
  tables.set(layer.rows, table);
  const row = (await table)[feature.id ?? 0];
  return (layer.fields ?? []).map((name, i) => [name, row?.[i]]);
}

/** The top feature of each layer that has a popup. Polygons must be hit, and points and lines only nearly. */
function featuresAt(map: MapLibre, { x, y }: Point): [Layer, MapGeoJSONFeature][] {
  const near = map.queryRenderedFeatures([
    [x - 4, y - 4],
    [x + 4, y + 4],
  ]);
  const features = [...map.queryRenderedFeatures([x, y]), ...near.filter((f) => !f.geometry.type.endsWith("Polygon"))].filter(
    (f) => f.layer.type !== "symbol",
  );
  return page.layers.toReversed().flatMap((layer): [Layer, MapGeoJSONFeature][] => {
    const own = features.filter((f) => owner(f.layer.id) === layer.id);
    const feature = own.find((f) => f.layer.type !== "line") ?? own[0];
    return feature && layer.fields?.length !== 0 ? [[layer, feature]] : [];
  });
}

let open: Popup | undefined;

export function addPopups(map: MapLibre): void {
  map.on("mousemove", (event) => {
    map.getCanvas().style.cursor = featuresAt(map, event.point).length > 0 ? "pointer" : "";
  });
  map.on("click", async (event) => {
    const found = await Promise.all(
      featuresAt(map, event.point).map(async ([layer, feature]) => fieldTable(layer.name, await fieldsOf(layer, feature))),
    );
    open?.remove();
    if (found.length === 0) return;
    open = new Popup({ maxWidth: "340px" })
      .setLngLat(event.lngLat)
      .setDOMContent(el("div", "popup", ...found))
      .addTo(map);
    // A side of a swipe is clipped, and would cut its popup in two.
    if (page.swipe) map.getContainer().parentElement?.append(open.getElement());
  });
}
