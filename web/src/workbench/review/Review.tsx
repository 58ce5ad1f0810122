import { BadgeCheck, Download, Map as MapIcon } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { ReviewState, Revision, Scene } from "../../shared/api.gen";
import { Button, type Choice, Form, Scroller, Select, Text } from "../../ui/controls";
import { Busy, Empty, Failure, Pending } from "../../ui/feedback";
import { useAction, useLoad } from "../../ui/hooks";
import { Notes } from "../../ui/Notes";
import { moment, remembered, t } from "../../ui/preferences";
import { request } from "../../ui/request";
import { callerName, changeName } from "../../ui/toolNames";
import { call, pictureURL } from "../api";
import { Export } from "../dialogs/Export";
import * as state from "../state";
import { Details } from "./Details";
import { differences } from "./differences";

const reviewer = remembered<string | null>("reviewer", null);

export function Review({ person = "" }: { person?: string }): VNode {
  const scene = state.scene.value;
  if (scene) return <Desk key={scene.map} scene={scene} person={person} />;
  return (
    <Empty icon={MapIcon} title={t("There is no map to review", "没有可审的地图")}>
      {t("Make one first, or ask the assistant to.", "请先制作一幅地图，或请助手制作。")}
    </Empty>
  );
}

function Desk({ scene, person }: { scene: Scene; person: string }): VNode {
  const { map, revision } = scene;
  const [other, setOther] = useState("");
  // A layer that was being styled on the Map page must not hide the review's own form.
  useLayoutEffect(() => {
    state.styled.value = undefined;
  }, []);
  /** The revision whose picture has loaded. Nobody can approve what they have not been shown. */
  const [seen, setSeen] = useState(0);
  const stamp = state.dataVersion.value;
  const revisions = useLoad(() => request<Revision[]>(`/ui/revisions?map=${encodeURIComponent(map)}`), [stamp]);
  const described = useLoad(() => call("describe_map", { map: `${map}@${revision}` }), [revision, stamp]);
  const earlier = (revisions.data ?? []).filter((one) => one.revision !== revision);
  const choices = earlier.map(
    ({ revision, summary, caller, approvedBy }): Choice => [
      String(revision),
      `${revision}${approvedBy && " ✓"} · ${changeName(summary)} · ${callerName(caller)}`,
    ],
  );
  const compared = earlier.find((one) => String(one.revision) === other);
  return (
    <div class="review">
      <div class="form">
        <div class="panel">
          <Details scene={scene} standing={described.data?.review} />
        </div>
        <div class="stack padded verdict">
          <Pending of={described} />
          {described.data?.review && (
            <Verdict
              scene={scene}
              standing={described.data.review}
              ready={seen === revision && !described.loading && state.pendingEdits.value === 0}
              person={person}
            />
          )}
        </div>
      </div>
      <div class="table-top">
        <div class="row wrap">
          <h2 class="grow">{t(`Print preview of revision ${revision}`, `第 ${revision} 版打印预览`)}</h2>
          {choices.length > 0 && (
            <Select
              quiet
              label={t("Compare with a revision", "与其他版本对比")}
              value={compared ? other : ""}
              choices={[["", t("Compare with…", "与其他版本对比…")], ...choices]}
              onChange={setOther}
            />
          )}
        </div>
        <Scroller label={t("Print preview", "打印预览")} kind="grow stack">
          {compared && <Comparison scene={scene} other={compared} />}
          <div class={`prints ${compared ? "two" : ""}`}>
            {compared && (
              <Print
                map={map}
                revision={compared.revision}
                caption={t(`Revision ${other}, ${moment(compared.time)}`, `第 ${other} 版，${moment(compared.time)}`)}
              />
            )}
            <Print
              map={map}
              revision={revision}
              caption={compared && t(`Revision ${revision}, the current one`, `第 ${revision} 版（当前）`)}
              onShown={setSeen}
            />
          </div>
        </Scroller>
      </div>
    </div>
  );
}

function Print({
  map,
  revision,
  caption,
  onShown,
}: {
  map: string;
  revision: number;
  caption?: string;
  onShown?: (revision: number) => void;
}): VNode {
  const [chosen, setChosen] = useState({ revision, sheet: 1 });
  // The next revision may have fewer sheets, or be no series.
  const sheet = chosen.revision === revision && chosen.sheet > 1 ? chosen.sheet : undefined;
  const drawn = useLoad(() => call("show_map", { map: `${map}@${revision}`, sheet }), [revision, sheet, state.online.value]);
  const { data } = drawn;
  return (
    <figure class="stack" aria-busy={drawn.loading}>
      {caption && <figcaption>{caption}</figcaption>}
      {data?.sheets && (
        <Select
          quiet
          label={t("Sheet", "图幅")}
          value={String(sheet ?? 1)}
          choices={Array.from({ length: data.sheets }, (_, i) => [
            String(i + 1),
            t(`Sheet ${i + 1} of ${data.sheets}`, `第 ${i + 1} 幅，共 ${data.sheets} 幅`),
          ])}
          onChange={(number) => setChosen({ revision, sheet: Number(number) })}
        />
      )}
      {drawn.loading && <Busy>{t("Drawing…", "正在绘制…")}</Busy>}
      <Failure problem={drawn.problem} retry={drawn.retry} />
      {data && (
        <img
          src={pictureURL(data.picture)}
          alt={t(`Revision ${data.revision} as it prints`, `第 ${data.revision} 版的打印效果`)}
          onLoad={() => onShown?.(data.revision ?? revision)}
        />
      )}
      <Notes notes={data?.notes?.filter(({ code }) => code !== "review")} />
    </figure>
  );
}

function Comparison({ scene, other }: { scene: Scene; other: Revision }): VNode {
  const source = `${scene.map}@${other.revision}`;
  const then = useLoad(() => request<Scene>(`/ui/scene?map=${encodeURIComponent(source)}`), [source]);
  if (!then.data) return <Pending of={then} />;
  const changes = differences(then.data.document, scene.document);
  return (
    <div class="stack boxed changes">
      <div class="heading">
        <h3>
          {changes.length > 0
            ? t(`Changed since revision ${other.revision}`, `相对第 ${other.revision} 版的变化`)
            : t("The two are the same", "两个版本相同")}
        </h3>
        <Button onClick={() => state.attempt(() => call("create_map", { map: scene.map, source, overwrite: true }))}>
          {t(`Go back to revision ${other.revision}`, `恢复到第 ${other.revision} 版`)}
        </Button>
      </div>
      <ul>
        {changes.map((change) => (
          <li key={change}>{change}</li>
        ))}
      </ul>
    </div>
  );
}

function Verdict({ scene, standing, ready, person }: { scene: Scene; standing: ReviewState; ready: boolean; person: string }): VNode {
  const { map, revision } = scene;
  const name = reviewer.value ?? person;
  const setName = (typed: string): void => {
    reviewer.value = typed;
  };
  const action = useAction();
  const approve = (): Promise<unknown> => request("/ui/approve", { map, revision, person: name });
  const exporting = (
    <Button
      primary={standing.approved}
      icon={Download}
      disabled={standing.required && !standing.approved}
      onClick={() => state.openDialog(<Export map={`${map}@${revision}`} name={scene.document.title || map} />)}
    >
      {t("Export…", "导出…")}
    </Button>
  );
  if (standing.approved) {
    return (
      <>
        <div class="notice good" role="status">
          <BadgeCheck size={14} aria-hidden="true" />
          <p>
            <b>{t(`Approved by ${standing.approved_by}`, `已由 ${standing.approved_by} 审定`)}</b> {moment(standing.approved_at ?? "")}
            {t(". Any edit voids this.", "。再作修改则审定失效。")}
          </p>
        </div>
        {exporting}
      </>
    );
  }
  if (!state.may("reviewer")) {
    return (
      <>
        <p class="faint">{t("It is not approved. That takes a reviewer.", "尚未审定，须由审定人审定。")}</p>
        {state.may("editor") && exporting}
      </>
    );
  }
  return (
    <Form onSubmit={() => action.run(approve)}>
      {scene.document.layers?.some(({ data }) => data?.live) && (
        <small>{t("Approving keeps the live layers as they are now.", "审定时，实时图层将固定为当前的数据。")}</small>
      )}
      <Text required label={t("Your name", "审定人")} value={name} onInput={setName} />
      <Failure problem={action.problem} />
      <div class="row wrap">
        <Button primary type="submit" icon={BadgeCheck} disabled={!ready || action.busy}>
          {t(`Approve revision ${revision}`, `审定第 ${revision} 版`)}
        </Button>
        {exporting}
      </div>
      {standing.required && <small>{t("This project exports only approved maps.", "本项目只允许导出已审定的地图。")}</small>}
    </Form>
  );
}
