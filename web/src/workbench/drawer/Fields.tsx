import { Fragment, type VNode } from "preact";
import { useState } from "preact/hooks";
import { Scroller } from "../../ui/controls";
import { Pending } from "../../ui/feedback";
import { cellText } from "../../ui/Grid";
import { useLoad } from "../../ui/hooks";
import { Notes } from "../../ui/Notes";
import { amount, rowCount, t } from "../../ui/preferences";
import { call } from "../api";
import * as state from "../state";
import type { Description } from "../types";

export function Facts({ of }: { of: [string, unknown][] }): VNode {
  return (
    <dl class="facts">
      {of.map(
        ([name, value]) =>
          value !== undefined && (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{typeof value === "number" ? amount(value, 10) : cellText(value)}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}

export function Overview({ of }: { of: Description }): VNode {
  const { raster } = of;
  const system = [...new Set([of.crs, of.crs_name])].filter(Boolean).join(" · ");
  return (
    <>
      <Facts
        of={[
          [t("Size", "规模"), raster ? `${raster.width} × ${raster.height} × ${raster.bands.length}` : rowCount(of.rows ?? 0)],
          [t("Geometry", "几何类型"), of.geometry_types?.join(", ")],
          [t("CRS", "坐标系"), system || (of.kind === "table" ? undefined : t("Unknown", "未知"))],
          [t("Versions", "版本数"), of.versions],
        ]}
      />
      <Notes notes={of.notes} open />
    </>
  );
}

async function describe(dataset: string): Promise<Description> {
  const all = await call("describe_data", { dataset });
  for (let offset = all.next_offset; offset; ) {
    const page = await call("describe_data", { dataset, offset });
    all.fields?.push(...(page.fields ?? []));
    offset = page.next_offset;
  }
  return all;
}

export function Fields({ dataset }: { dataset: string }): VNode {
  const loaded = useLoad(() => describe(dataset), [dataset, state.dataVersion.value]);
  const [picked, setPicked] = useState<string>();
  if (!loaded.data) {
    return (
      <div class="padded">
        <Pending of={loaded} />
      </div>
    );
  }
  const { fields = [], raster } = loaded.data;
  const field = picked ?? fields[0]?.name;
  return (
    <div class="split">
      <Scroller label={t("About the dataset", "数据集概况")} kind="stack padded">
        <Overview of={loaded.data} />
        <div class="listing">
          {fields.map(({ name, alias, type }) => (
            <button key={name} type="button" class="row field-row" aria-pressed={name === field} onClick={() => setPicked(name)}>
              <span class="grow clip">
                {name} <small>{alias}</small>
              </span>
              <small>{type.toLowerCase()}</small>
            </button>
          ))}
        </div>
      </Scroller>
      <Scroller label={t("Profile", "字段概况")} kind="stack padded">
        {field && <Profile key={field} dataset={loaded.data.dataset} field={field} />}
        {raster?.bands.map((band, i) => (
          <Fragment key={i}>
            <h3>{t(`Band ${i + 1}`, `波段 ${i + 1}`)}</h3>
            <Facts of={Object.entries(band as object)} />
          </Fragment>
        ))}
      </Scroller>
    </div>
  );
}

function Profile({ dataset, field }: { dataset: string; field: string }): VNode {
  const loaded = useLoad(() => call("describe_data", { dataset, fields: [field] }), [dataset, field]);
  const profile = loaded.data?.profile?.[0];
  if (!profile) return <Pending of={loaded} />;
  const { top = [] } = profile;
  return (
    <>
      <h3>{field}</h3>
      <Facts
        of={[
          [t("Missing", "空值"), profile.nulls],
          [t("Distinct", "不同值"), profile.distinct],
          [t("Least", "最小值"), profile.min],
          [t("Greatest", "最大值"), profile.max],
          [t("Mean", "平均值"), profile.mean],
          [t("Median", "中位数"), profile.median],
          [t("Sum", "总和"), profile.sum],
        ]}
      />
      {top.length > 0 && <small>{t("Commonest values", "最常见的值")}</small>}
      <div class="bars">
        {top.map(({ value, count, label = "" }, i) => (
          <Fragment key={i}>
            <span class="clip">{`${cellText(value)} ${label}`}</span>
            <i style={{ width: `${(100 * count) / (top[0]?.count ?? 1)}%` }} />
            <small>{amount(count)}</small>
          </Fragment>
        ))}
      </div>
    </>
  );
}
