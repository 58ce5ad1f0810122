import type { Layer, MapDocument } from "../../shared/api.gen";
import { cellText } from "../../ui/Grid";
import { t } from "../../ui/preferences";

function nameOf(member: string): string {
  const chinese: Record<string, string> = {
    title: "标题",
    subtitle: "副标题",
    purpose: "用途",
    credit: "来源",
    basemap: "底图",
    view: "视图",
    globe: "地球视图",
    page: "页面",
    legend: "图例",
    swipe: "卷帘",
    panes: "分屏",
    story: "故事",
    review_items: "待核查事项",
    scale_bar: "比例尺",
    north_arrow: "指北针",
    scale: "比例尺分母",
    grid: "格网",
    insets: "附图",
    series: "系列图",
    sheet: "版式",
    contents: "标志、风玫瑰或图表",
    marker: "点符号",
    hatch: "填充图案",
    dash: "线型",
    casing: "边线",
    band: "晕带",
    diagram: "统计符号",
    name: "名称",
    hidden: "隐藏",
    opacity: "不透明度",
    data: "数据",
    column: "着色字段",
    scheme: "分级方法",
    classes: "分级数",
    breaks: "断点",
    ramp: "色带",
    color: "颜色",
    filter: "筛选",
    label: "标注",
    size: "大小",
    outline: "轮廓",
    preset: "标准配色",
    categories: "分类",
  };
  return t(member.replaceAll("_", " "), chinese[member] ?? member);
}

/** Every member is compared, so that one which this page does not know is still reported. */
function changedMembers(before: object, after: object): string[] {
  const [was, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...was.keys(), ...now.keys()])].flatMap((member) => {
    const [from, to] = [was.get(member), now.get(member)];
    if (JSON.stringify(from) === JSON.stringify(to)) return [];
    const simple = typeof from !== "object" && typeof to !== "object";
    return simple
      ? `${nameOf(member)}: ${cellText(from) || "–"} → ${cellText(to) || "–"}`
      : t(`${nameOf(member)} changed`, `${nameOf(member)}已修改`);
  });
}

function flat({ style, data, ...rest }: Layer): object {
  return { ...style, caption: undefined, whole: undefined, palette: undefined, ...rest, data: data?.version };
}

export function differences({ layers: was = [], ...before }: MapDocument, { layers: now = [], ...after }: MapDocument): string[] {
  const twin = (layer: Layer, among: Layer[]): Layer | undefined => among.find(({ id }) => id === layer.id);
  const order = (layers: Layer[], others: Layer[]): string => layers.flatMap((layer) => twin(layer, others)?.id ?? []).join();
  return [
    ...changedMembers(before, after),
    ...was.filter((layer) => !twin(layer, now)).map(({ name }) => t(`${name} was removed`, `已移除 ${name}`)),
    ...now.flatMap((layer) => {
      const earlier = twin(layer, was);
      if (!earlier) return t(`${layer.name} was added`, `已添加 ${layer.name}`);
      return changedMembers(flat(earlier), flat(layer)).map((change) => `${layer.name}, ${change}`);
    }),
    ...(order(was, now) === order(now, was) ? [] : [t("The layers are in another order", "图层顺序已调整")]),
  ];
}
