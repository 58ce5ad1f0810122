import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, Check, Dialog, Form, Select, Text } from "../../ui/controls";
import { Failure } from "../../ui/feedback";
import { useAction } from "../../ui/hooks";
import { Notes } from "../../ui/Notes";
import { t } from "../../ui/preferences";
import { call, type Result } from "../api";
import { Facts } from "../drawer/Fields";
import { closeDialog } from "../state";
import type { Workflow } from "./model";

export function ExportWorkflow({ flow: { workflow, steps } }: { flow: Workflow }): VNode {
  const withRows = steps.filter(({ kind, draft }) => !draft && kind !== "map" && kind !== "document").map(({ step }) => step);
  const [form, setForm] = useState("folder");
  const [path, setPath] = useState(`workflows/${workflow}`);
  const [pack, setPack] = useState("");
  const [output, setOutput] = useState(withRows.at(-1));
  const [overwrite, setOverwrite] = useState(false);
  const [done, setDone] = useState<Result<"export_workflow">>();
  const action = useAction();
  const write = async (): Promise<void> =>
    setDone(await call("export_workflow", { workflow, overwrite, ...(form === "pack" ? { pack, output } : { path }) }));
  return (
    <Dialog title={t("Export the workflow", "导出工作流")} onClose={closeDialog}>
      {done ? (
        <div class="stack" role="status">
          <Facts
            of={[
              [t("Written to", "已写入"), done.path],
              [t("Files", "文件"), done.files?.join(", ")],
              [t("Tool", "工具"), done.tool],
            ]}
          />
          <Notes notes={done.notes} />
        </div>
      ) : (
        <Form onSubmit={() => action.run(write)}>
          <Select
            label={t("As", "导出为")}
            value={form}
            choices={[
              ["folder", t("A folder, to keep in git and to run anywhere", "文件夹：可纳入 git，并在别处运行")],
              ["pack", t("A read-only tool in a pack, for agents", "工具包中的只读工具：供智能体调用")],
            ]}
            onChange={setForm}
          />
          {form === "pack" ? (
            <div class="pair">
              <Text required label={t("Pack", "工具包名称")} value={pack} onInput={setPack} />
              <Select label={t("Step whose rows it gives", "返回哪一步的记录")} value={output} choices={withRows} onChange={setOutput} />
            </div>
          ) : (
            <Text required label={t("Folder", "文件夹")} value={path} onInput={setPath} />
          )}
          <Check label={t("Replace an earlier export", "替换先前的导出")} checked={overwrite} onChange={setOverwrite} />
          <Failure problem={action.problem} />
          <Button primary type="submit" disabled={action.busy}>
            {t("Export", "导出")}
          </Button>
        </Form>
      )}
    </Dialog>
  );
}
