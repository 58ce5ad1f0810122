#!/usr/bin/env bash
# Draws the pictures in docs/gallery from the demo.
set -euo pipefail

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
bin/alidade demo "$root" >/dev/null

start() { # name, title
  map=$1
  edit create_map "\"title\": \"$2\""
  edit update_map '"credit": "The Alidade demo (fictional)", "page": {"dpi": 110}'
}
edit() { bin/alidade call --root "$root" "$1" "{\"map\": \"$map\", $2}" >"$root/reply" || { cat "$root/reply" && exit 1; }; }
finish() {
  edit export_map "\"path\": \"$map.png\""
  mkdir -p docs/gallery && cp "$root/$map.png" docs/gallery/
}

start land-use 照准县土地利用现状图
edit add_layer '"dataset": "parcels", "name": "地类"'
edit style_layer '"layer": "地类", "column": "land_use", "preset": "gbt21010", "title": "地类"'
edit add_layer '"dataset": "townships", "name": "乡镇界"'
edit style_layer '"layer": "乡镇界", "color": "none", "outline": "#333", "outline_width": 1.2, "dashed": true, "label": "name_zh", "label_size": 13'
finish

start relief "Relief, rivers and clinics"
edit add_layer '"dataset": "dem", "name": "Relief"'
edit add_layer '"dataset": "rivers", "name": "Rivers"'
edit style_layer '"layer": "Rivers", "label": "name", "label_color": "#1d5c94"'
edit add_layer '"dataset": "roads", "name": "Roads"'
edit add_layer '"dataset": "clinics", "name": "Clinics"'
edit style_layer '"layer": "Clinics", "size_column": "beds", "size": 15'
finish

bin/alidade call --root "$root" run_sql '{"save_as": "ages", "sql": "SELECT t.name, 100 * under_15 / residents AS young, 100 * over_64 / residents AS old, geom FROM townships t JOIN population p ON t.code = p.code::VARCHAR"}' >/dev/null
start ages "The young and the old, by township"
for age in young old; do
  edit add_layer "\"dataset\": \"ages\", \"name\": \"$age\""
  edit style_layer "\"layer\": \"$age\", \"column\": \"$age\", \"breaks\": [15, 18, 21, 24], \"ramp\": \"purples\", \"label\": \"name\", \"label_size\": 9, \"title\": \"% of residents\""
done
edit update_map '"panes": [{"title": "Under 15", "layers": ["young"]}, {"title": "65 and over", "layers": ["old"]}]'
finish
