import { Paperclip, Quote, X } from "lucide-preact";
import type { VNode } from "preact";
import { t } from "../ui/preferences";
import type { Reference } from "./events";

interface Props {
  references: Reference[];
  open?: (reference: Reference) => unknown;
  remove?: (reference: Reference) => unknown;
}

/** What is cited in a question, or attached to it. */
export function Chips({ references, open, remove }: Props): VNode | null {
  if (references.length === 0) return null;
  return (
    <ul class="chips" aria-label={t("Cited and attached", "引用与附件")}>
      {references.map((reference) => {
        const Icon = reference.attached ? Paperclip : Quote;
        const label = reference.title || reference.name.split("/").at(-1);
        const words = [
          <Icon key="icon" size={12} aria-hidden="true" />,
          <span key="label" class="clip">
            {label}
          </span>,
        ];
        return (
          <li key={reference.id} title={reference.name}>
            {open ? (
              <button type="button" class="row" onClick={() => open(reference)}>
                {words}
              </button>
            ) : (
              <span class="row">{words}</span>
            )}
            {remove && (
              <button type="button" aria-label={t(`Take away ${label}`, `移除 ${label}`)} onClick={() => remove(reference)}>
                <X size={13} aria-hidden="true" />
              </button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
