title: Sites for a logistics park
credit: Alidade County (fictional)
basemap: none
layers:
  - { name: Townships, data: { source: townships }, style: { color: "#f4f2ec", outline: "#b5b0a3", label: { column: name, text: [get, name], color: "#77715f" } } }
  - { name: Kept clear, data: { source: "@keep_clear" }, style: { color: "#a9cbe6", fill_opacity: 0.7, outline_width: 0 } }
  - { name: Main roads, data: { source: roads }, style: { color: "#6b6b6b", size: 1.4, filter: "class IN ('highway', 'county')" } }
  - { name: Sites, title: "Site area (ha)", data: { source: "@sites" }, style: { column: hectares, scheme: natural-breaks, classes: 3, ramp: "#f6b26b,#b4350f" } }
