import type { VNode } from "preact";
import { Select } from "../../ui/controls";
import { useLoad } from "../../ui/hooks";
import { fieldsOf } from "../api";
import { fieldChoices } from "../panels/StyleEditor";

/** A choice among a dataset's fields, or none. */
export function FieldSelect(props: {
  label: string;
  dataset?: string;
  numeric?: boolean;
  value?: string;
  onChange: (field: string) => unknown;
}): VNode {
  const { dataset, numeric, label, value, onChange } = props;
  const loaded = useLoad((signal) => (dataset ? fieldsOf(dataset, signal) : undefined), [dataset]);
  const fields = loaded.data?.filter((field) => field.numeric || !numeric) ?? [];
  return <Select label={label} value={value} choices={[["", "–"], ...fieldChoices(fields)]} onChange={onChange} />;
}
