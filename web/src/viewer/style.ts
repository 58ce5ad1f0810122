import { addProtocol, type Map as MapLibre, type StyleSpecification } from "maplibre-gl";
import { Protocol } from "pmtiles";
import { baseID, blob, owner, page, unpack } from "./page";

/** The page's style, with the data that the file holds put into its sources. */
export async function embeddedStyle(): Promise<StyleSpecification> {
  addProtocol("pmtiles", new Protocol().tile);
  const style = structuredClone(page.style);
  for (const [name, source] of Object.entries(style.sources)) {
    const embedded = page.embedded[name];
    if (!embedded) continue;
    const data = await blob(embedded.blob);
    if (source.type === "geojson") source.data = await unpack(data).json();
    if (source.type === "image") source.url = URL.createObjectURL(data);
    if (source.type === "vector") {
      const scheme = `embedded${embedded.blob}`;
      source.tiles = [`${scheme}://{z}/{x}/{y}`];
      addProtocol(scheme, async ({ url }) => {
        const place = embedded.tiles?.[url.slice(scheme.length + 3)];
        return { data: place ? await unpack(data.slice(...place)).arrayBuffer() : new ArrayBuffer(0) };
      });
    }
  }
  if (page.globe) style.projection = { type: "globe" };
  return style;
}

/** Puts a remote basemap between the offline land and the layers, once it has arrived. The map works without it. */
export async function addBasemap(map: MapLibre, address: string): Promise<void> {
  const base: StyleSpecification = await (await fetch(address)).json();
  const absolute = (url: string): string => (url.includes("://") ? url : decodeURI(new URL(url, address).href));
  const prefix = `${baseID}/remote/`;
  if (base.glyphs) map.setGlyphs(absolute(base.glyphs));
  if (typeof base.sprite === "string") map.setSprite(absolute(base.sprite));
  for (const [name, source] of Object.entries(base.sources)) {
    if ("url" in source && source.url) source.url = absolute(source.url);
    if ("tiles" in source && source.tiles) source.tiles = source.tiles.map(absolute);
    map.addSource(prefix + name, source);
  }
  const above = page.style.layers.find((layer) => owner(layer.id) !== baseID)?.id;
  for (const layer of base.layers) {
    layer.id = prefix + layer.id;
    if ("source" in layer) layer.source = prefix + layer.source;
    map.addLayer(layer, above);
  }
}
