import { History, MessageSquare, SquarePen, Trash2, Undo2 } from "lucide-preact";
import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Note } from "../shared/api.gen";
import { Button, Select } from "../ui/controls";
import { Busy, Empty, Failure, Pending } from "../ui/feedback";
import { useAction, useLoad } from "../ui/hooks";
import { isMethod, isWarning, Notes } from "../ui/Notes";
import { moment, t } from "../ui/preferences";
import { Card, type Links } from "./Card";
import { Chips } from "./Chips";
import { Composer, type Uploader } from "./Composer";
import type { Conversation } from "./conversation";
import { type Turn, turnsOf } from "./events";
import { Markdown } from "./Markdown";

interface Props {
  conversation: Conversation;
  links?: Links;
  uploader?: Uploader;
  /** What goes with each question, such as the open map. */
  context?: () => object;
  openSettings?: () => void;
  /** Changes when the profiles may have. */
  settingsVersion?: unknown;
  /** Stands at the end of the heading. */
  children?: ComponentChildren;
}

export function Chat({ conversation, links, uploader, context, openSettings, settingsVersion, children }: Props): VNode {
  const [browsing, setBrowsing] = useState(false);
  const models = useLoad(() => conversation.get<{ profiles: string[]; default?: string; ready: boolean }>("models"), [settingsVersion]);
  const turns = turnsOf(conversation.events.value);
  const log = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) log.current?.scrollTo({ top: log.current.scrollHeight });
  });
  const ask = (prompt: string, more: object = {}): Promise<boolean> => {
    following.current = true;
    setBrowsing(false);
    // Whoever is offered no profiles may not name one, not even the one that their transcript shows.
    if (models.data?.profiles.length === 0) conversation.profile.value = "";
    return conversation.ask(prompt, { ...context?.(), ...more });
  };
  const undo = (turn: Turn): Promise<boolean> => ask(t("undo", "撤销"), { undo_turn: turn.number });
  const open = (id: string): void => {
    following.current = true;
    setBrowsing(false);
    void conversation.open(id);
  };
  return (
    <div class="chat">
      <div class="heading">
        <h2>{t("Assistant", "助手")}</h2>
        <Button icon={History} label={t("History", "历史对话")} pressed={browsing} onClick={() => setBrowsing(!browsing)} />
        <Button icon={SquarePen} label={t("New conversation", "新对话")} onClick={() => open("")} />
        {children}
      </div>
      {browsing ? (
        <Earlier conversation={conversation} open={open} />
      ) : (
        <div
          ref={log}
          class="log"
          role="log"
          aria-label={t("Conversation", "对话")}
          aria-busy={conversation.running.value}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
          tabIndex={0}
          onScroll={({ currentTarget: box }) => {
            following.current = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
          }}
        >
          <Failure problem={models.problem} retry={models.retry} />
          {turns.length === 0 && models.data && <Welcome ready={models.data.ready} openSettings={openSettings} ask={ask} />}
          {turns.map((turn) => (
            <Exchange key={turn.number} turn={turn} links={links} undo={turn === turns.at(-1) ? () => undo(turn) : undefined} />
          ))}
          {conversation.running.value && (
            <Busy>{conversation.reconnecting.value ? t("Reconnecting…", "正在重新连接…") : t("Working…", "正在处理…")}</Busy>
          )}
        </div>
      )}
      <Composer conversation={conversation} ask={ask} uploader={uploader}>
        {Boolean(models.data?.profiles.length) && (
          <Select
            quiet
            label={t("Model", "模型")}
            value={conversation.profile.value || models.data?.default}
            choices={models.data?.profiles ?? []}
            onChange={(name) => {
              conversation.profile.value = name;
            }}
          />
        )}
      </Composer>
    </div>
  );
}

function Welcome({ ready, openSettings, ask }: { ready: boolean; openSettings?: () => void; ask: (prompt: string) => unknown }): VNode {
  if (!ready) {
    return (
      <Empty icon={MessageSquare} title={t("No model is connected yet", "尚未连接模型")}>
        <p>
          {openSettings
            ? t(
                "Connect one to ask questions in plain words. Everything else here works without it.",
                "连接后即可用日常语言提问。其他功能无需模型也能使用。",
              )
            : t("Whoever runs this server can connect one in the workbench's settings.", "服务器的管理员可在工作台的设置中连接模型。")}
        </p>
        {openSettings && (
          <Button primary onClick={openSettings}>
            {t("Connect a model", "连接模型")}
          </Button>
        )}
      </Empty>
    );
  }
  const examples = [
    t("What data is in this project?", "这个项目里有哪些数据？"),
    t("Which datasets have problems?", "哪些数据存在质量问题？"),
  ];
  return (
    <Empty icon={MessageSquare} title={t("Ask in plain words", "用日常语言提问")}>
      <p>{t("Every step is shown with its SQL, and can be undone.", "每一步及其 SQL 都会列出，且可以撤销。")}</p>
      {examples.map((example) => (
        <Button key={example} onClick={() => ask(example)}>
          {example}
        </Button>
      ))}
    </Empty>
  );
}

function Exchange({ turn, links, undo }: { turn: Turn; links?: Links; undo?: () => unknown }): VNode {
  const said = new Set<string>();
  const unsaid = (notes: Note[] = []): Note[] =>
    notes.filter((note) => isWarning(note) && !said.has(note.message + note.sql) && said.add(note.message + note.sql));
  const method = turn.items
    .flatMap((item) => (item.kind === "call" ? (item.result?.notes ?? []) : item.kind === "notice" ? [item.note] : []))
    .filter(isMethod);
  const changes = turn.end?.changes?.length ?? 0;
  return (
    <article class="turn">
      <p class="question">{turn.question}</p>
      <Chips references={turn.cited} open={links && (({ id }) => links.openItem(id))} />
      {turn.items.map((item, i) => (
        <Fragment key={i}>
          {item.kind === "words" && <Markdown text={item.text} />}
          {item.kind === "notice" && !isMethod(item.note) && <Notes notes={[item.note]} />}
          {item.kind === "call" && <Card call={item} ended={turn.end !== undefined} links={links} />}
          {item.kind === "call" && <Notes notes={unsaid(item.result?.notes)} origin={item.result} />}
        </Fragment>
      ))}
      <Notes notes={method} />
      <Failure problem={turn.end?.error} />
      {undo && changes > 0 && (
        <div class="row">
          <Button icon={Undo2} onClick={undo}>
            {t(changes === 1 ? "Undo this change" : `Undo these ${changes} changes`, `撤销这 ${changes} 项更改`)}
          </Button>
        </div>
      )}
    </article>
  );
}

function Earlier({ conversation, open }: { conversation: Conversation; open: (id: string) => void }): VNode {
  const listed = useLoad(() => conversation.history(), []);
  const removal = useAction();
  const remove = (id: string, title: string): unknown =>
    confirm(t(`Delete the conversation “${title}”? What it made stays.`, `删除对话“${title}”？它生成的成果会保留。`)) &&
    removal.run(() => conversation.remove(id)).then(listed.retry);
  return (
    <div class="log">
      <Pending of={listed} />
      <Failure problem={removal.problem} />
      {listed.data?.length === 0 && <Empty icon={History} title={t("No conversations yet", "还没有对话")} />}
      <ul class="history">
        {listed.data?.map(({ id, title, updated }) => (
          <li key={id} class="row">
            <button type="button" class="grow" onClick={() => open(id)}>
              <div class="clip">{title}</div>
              <small>{moment(updated)}</small>
            </button>
            <Button icon={Trash2} label={t(`Delete ${title}`, `删除 ${title}`)} onClick={() => remove(id, title)} />
          </li>
        ))}
      </ul>
    </div>
  );
}
