import { CircleAlert, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { Fault } from "../shared/api.gen";
import { Button } from "./controls";
import type { Loaded } from "./hooks";
import { t } from "./preferences";

/** The server's messages are English, so a heading says in the user's language what kind of thing each is. */
const headings: Record<string, [string, string]> = {
  measure: ["Measuring method", "量算方法"],
  cleared: ["Cleared data passed over", "已跳过被清理的数据"],
  crs_transformed: ["CRS transformed", "已转换坐标系"],
  crs_assumed: ["CRS assumed", "坐标系为推定"],
  crs_suspect: ["CRS looks wrong", "坐标系可能有误"],
  crs_missing: ["No CRS", "缺少坐标系"],
  datum_unknown: ["Datum shift unknown", "缺少基准转换参数"],
  degrees_suspect: ["Degrees for metres?", "可能误用了度作单位"],
  long_edges: ["Very long edges", "存在很长的边"],
  invalid_geometry: ["Invalid geometry", "存在无效几何"],
  curves_linearised: ["Curves made straight", "曲线已折线化"],
  encoding_guessed: ["Encoding guessed", "文字编码为推测"],
  layout_guessed: ["Layout guessed", "表格结构为推测"],
  values_unread: ["Values not read", "部分值未能读取"],
  fields_renamed: ["Fields renamed", "字段已改名"],
  join_fanout: ["Rows counted twice", "连接造成重复计数"],
  overlap: ["Overlaps", "存在重叠"],
  dissolve: ["Dissolve", "融合"],
  on_boundary: ["On a boundary", "有要素位于边界上"],
  unmatched: ["Unmatched rows", "存在未匹配的记录"],
  undivided: ["Amounts not divided", "数量未按面积分摊"],
  centroid_outside: ["Centroid outside its polygon", "质心落在面外"],
  unit_suspect: ["Unit converted twice?", "单位换算可能有误"],
  unchecked: ["Not fully checked", "未能完整检查"],
  slivers: ["Slivers", "存在碎片"],
  area_differs: ["Areas differ", "面积不一致"],
  words_only: ["Ranked by words", "仅按字词排序"],
  unindexed: ["Slow join", "连接未使用索引"],
  not_finite: ["Not a finite number", "出现无穷或非数值"],
  shortened: ["Shortened", "内容已截短"],
  lossy: ["Something was lost", "有信息损失"],
  source_changed: ["Source changed", "源数据已变化"],
  empty: ["Empty result", "结果为空"],
  area_limited: ["Limited to your area", "仅限授权范围"],
  resampled: ["Resampled", "已重采样"],
  nodata: ["Missing data", "存在缺失数据"],
  unit_assumed: ["Unit assumed", "单位为假定值"],
  speed_assumed: ["Speeds assumed", "速度为假定值"],
  snapped: ["Away from the network", "不在路网上"],
  disconnected: ["Not connected", "路网不连通"],
  ran_on_source: ["Ran on the server", "在数据源上运行"],
  sampled: ["Part of a large table", "大表的一部分"],
  advisory: ["Take care", "提示"],
  confirm: ["To be confirmed", "请确认"],
  role_can_write: ["The role can write", "该账号有写权限"],
  not_drawn: ["Not drawn", "有内容未绘制"],
  review: ["To review", "待核查"],
  credentials_removed: ["Keys removed", "已移除密钥"],
  name_shadowed: ["Name hides a file", "名称与文件重名"],
  unchecked_figures: ["Unchecked figures", "这些数字没有工具结果作依据"],
  prompt_cut: ["Request cut short", "模型只读到部分请求"],
  retrying: ["Trying again", "正在重试"],
  compacted: ["Conversation shortened", "对话已压缩"],
  left_out: ["Left out", "已略过"],
  not_found: ["Not found", "未找到"],
  ambiguous: ["Ambiguous name", "名称不唯一"],
  invalid_argument: ["That cannot be used", "输入有误"],
  read_only: ["Read-only", "只读"],
  forbidden: ["Not allowed", "不允许"],
  outside_root: ["Outside the project", "超出项目范围"],
  exists: ["The name is taken", "名称已被占用"],
  conflict: ["Changed meanwhile", "内容已被改动"],
  unreadable: ["Cannot be read", "无法读取"],
  unreachable: ["No connection", "无法连接"],
  review_required: ["Approval needed", "须先审定"],
  check_failed: ["A check failed", "检查未通过"],
  limit: ["Past a limit", "超出限制"],
  unavailable: ["Not available", "暂不可用"],
  cancelled: ["Stopped", "已停止"],
  internal: ["Something went wrong", "内部错误"],
};

export function heading(code: string): string {
  return t(...(headings[code] ?? [code, code]));
}

export function Failure({ problem, retry }: { problem?: Fault; retry?: () => void }): VNode | null {
  if (!problem) return null;
  return (
    <div class="notice failure" role="alert">
      <CircleAlert size={14} aria-hidden="true" />
      <p>
        <b>{heading(problem.code)}</b> {problem.message} {problem.hint}
      </p>
      {retry && <Button onClick={retry}>{t("Try again", "重试")}</Button>}
    </div>
  );
}

export function Busy({ children }: { children?: ComponentChildren }): VNode {
  return (
    <div class="busy" role="status">
      <i />
      {children ?? t("Loading…", "正在加载…")}
    </div>
  );
}

/** What stands in for something that has not arrived. */
export function Pending({ of }: { of: Loaded<unknown> }): VNode | null {
  if (of.loading && of.data === undefined) return <Busy />;
  return <Failure problem={of.problem} retry={of.retry} />;
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <Icon size={28} strokeWidth={1.5} aria-hidden="true" />
      <b>{title}</b>
      {children}
    </div>
  );
}
