import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import { Button } from "./controls";

interface Props {
  icon: LucideIcon;
  label?: string;
  /** Extensions, with their dots. */
  accept?: string[];
  disabled?: boolean;
  onPick: (files: File[]) => unknown;
  children?: ComponentChildren;
}

export function FilePicker({ accept, onPick, ...button }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  const chosen = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const files = [...(currentTarget.files ?? [])];
    currentTarget.value = "";
    if (files.length > 0) onPick(files);
  };
  return (
    <>
      <Button {...button} onClick={() => input.current?.click()} />
      <input ref={input} type="file" multiple hidden accept={accept?.join()} onChange={chosen} />
    </>
  );
}
