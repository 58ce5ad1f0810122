#!/usr/bin/env bash
# Draws the pictures in docs/gallery from the demo. The series needs pdftoppm, from Poppler.
set -euo pipefail

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
bin/alidade demo "$root" >/dev/null

call() { bin/alidade call --root "$root" "$1" "{$2}" >"$root/reply" || { cat "$root/reply" && exit 1; }; }
edit() { call "$1" "\"map\": \"$map\", $2"; }
save() { call run_sql "\"save_as\": \"$1\", \"sql\": \"${2//$'\n'/}\""; }
start() { # name, title
  map=$1
  edit create_map "\"title\": \"$2\""
  edit update_map '"credit": "The Alidade demo (fictional)", "page": {"dpi": 110}'
}
add() { # dataset, name, and any style
  edit add_layer "\"dataset\": \"$1\", \"name\": \"$2\""
  [[ -z ${3-} ]] || edit style_layer "\"layer\": \"$2\", $3"
}
finish() {
  edit export_map "\"path\": \"$map.png\""
  cp "$root/$map.png" docs/gallery/
}

printf '风向,频率\n北,14\n东北,19\n东,11\n东南,6\n南,8\n西南,13\n西,5\n西北,7\n静风,17\n' >"$root/winds.csv"
save county "SELECT ST_Union_Agg(geom) AS geom FROM townships"
start land-use 县域国土空间用地现状图
add county 县界 '"color": "none", "outline": "#333", "outline_width": 1.6, "more": {"dash": "dash-dot-dot", "band": "#b57edc"}'
add parcels 地类 '"column": "land_use", "preset": "gbt21010"'
add townships 乡镇界 '"color": "none", "outline": "#333", "label": "name_zh", "label_size": 13, "more": {"dash": "dash-dot", "label_bold": true}'
edit update_map '"credit": "示例数据，纯属虚构", "page": {"dpi": 85}, "grid": {"kind": "graticule"}, "sheet": {
  "template": "planning", "plan": "照准县国土空间总体规划（2021-2035年）", "winds": "winds",
  "sign_left": "照准县人民政府　2026年12月　编制", "sign_right": "照准县自然资源局　制图"}'
finish

roads='"column": "class", "label": "name", "categories": [
  {"value": "highway", "label": "Highway", "color": "#f6b680", "casing": "#bd7a42", "size": 4.5},
  {"value": "county", "label": "County road", "color": "#fdf0ae", "casing": "#b5a55a", "size": 3.2},
  {"value": "village", "label": "Village road", "color": "#ffffff", "casing": "#98958c", "size": 1.8}]'
start series "Schools and clinics of {name}"
add townships Townships '"color": "#eef0e0"'
add rivers Rivers '"label": "name", "label_color": "#1d5c94"'
add roads Roads "$roads"
add villages Villages '"color": "#444", "size": 2.5, "label": "name"'
add schools Schools '"marker": "school", "color": "#1f6fb2"'
add clinics Clinics '"marker": "hospital", "color": "#d1344b"'
edit update_map '"series": {"dataset": "Townships", "name": "name"}, "grid": {"kind": "grid"}'
edit export_map '"path": "series.pdf"'
pdftoppm -r 110 -f 2 -singlefile -png "$root/series.pdf" docs/gallery/series

start streets "Meridian and its roads"
add parcels "Built-up land" '"filter": "land_use LIKE '"'07%'"'", "preset": "osm-buildings"'
add parks Parks '"preset": "osm-green"'
add rivers Rivers '"size": 3, "label": "name", "label_color": "#1d5c94"'
add roads Roads "$roads"
add schools Schools '"marker": "school", "color": "#1f6fb2", "label": "name"'
edit update_map '"view": {"center": [117.33, 28.835], "zoom": 12}, "scale": 30000, "page": {"paper": "a4", "dpi": 110},
  "grid": {"kind": "grid"}, "insets": [{"kind": "locator", "layer": "townships"}]'
finish

call run_operation '"operation": "voronoi", "params": {"input": "villages", "boundary": "county"}, "save_as": "served"'
save density "SELECT name, residents / (ST_Area(geom) / 1e6) AS density, geom FROM served"
start choropleth "Residents around each village"
add density Villages '"column": "density", "breaks": [100, 200, 400, 800], "label": "name", "title": "Residents per km²"'
edit update_map '"page": {"paper": "a4", "dpi": 110}, "grid": {"kind": "graticule", "ticks": true},
  "insets": [{"kind": "locator"}, {"kind": "detail", "bbox": [117.305, 28.815, 117.365, 28.85], "title": "The county seat"}],
  "sheet": {"round_scale": true}'
finish

call run_operation '"operation": "square_grid", "params": {"input": "county", "size": 500}, "save_as": "cells"'
save dwellings "SELECT c.geom, coalesce(sum(dwellings), 0) AS dwellings
  FROM cells c LEFT JOIN homes h ON ST_Intersects(c.geom, h.geom) GROUP BY c.geom"
call run_operation '"operation": "hot_spots", "params": {"input": "dwellings", "field": "dwellings"}, "save_as": "hot"'
start hot-spots "Hot spots of dwellings"
add hot "Getis-Ord Gi*"
add townships Townships '"color": "none", "outline": "#444", "label": "name"'
edit update_map '"page": {"dpi": 150}, "sheet": {"template": "report"}, "legend": {"position": "right"}'
finish

start relief "Relief, rivers and clinics"
add dem Relief
add rivers Rivers '"label": "name", "label_color": "#1d5c94"'
add roads Roads
add clinics Clinics '"size_column": "beds", "size": 15'
finish

save ages "SELECT t.name, 100 * under_15 / residents AS young, 100 * over_64 / residents AS old, geom
  FROM townships t JOIN population p ON t.code = p.code::VARCHAR"
start ages "The young and the old, by township"
for age in young old; do
  add ages "$age" "\"column\": \"$age\", \"breaks\": [15, 18, 21, 24], \"ramp\": \"purples\", \"label\": \"name\", \"label_size\": 9, \"title\": \"% of residents\""
done
edit update_map '"panes": [{"title": "Under 15", "layers": ["young"]}, {"title": "65 and over", "layers": ["old"]}]'
finish
