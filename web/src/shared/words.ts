const english = {
  legend: "Legend",
  places: "Go to…",
  divider: "Divider",
  previous: "Previous",
  next: "Next",
  zoomIn: "Zoom in",
  zoomOut: "Zoom out",
  reset: "Reset the view",
  allow: "Load",
  consent: "Part of this map comes from another server, which would learn where you look:",
  offline: "Some tiles could not be loaded.",
  failed: "The map could not be shown.",
};

export type Words = typeof english;

const chinese: Words = {
  legend: "图例",
  places: "转到…",
  divider: "分隔线",
  previous: "上一步",
  next: "下一步",
  zoomIn: "放大",
  zoomOut: "缩小",
  reset: "恢复视图",
  allow: "加载",
  consent: "本图的部分内容来自其他服务器，对方将得知您浏览的位置：",
  offline: "部分瓦片未能加载。",
  failed: "地图无法显示。",
};

export function wordsFor(isChinese: boolean): Words {
  return isChinese ? chinese : english;
}
