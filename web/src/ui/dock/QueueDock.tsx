import { CornerDownRight, Pencil, Play, X } from "lucide-react";
import { useEffect, useState } from "react";
import type { Part, QueueAction, QueueEntry } from "../../generated/protocol";
import { textOf } from "../../runtime/nodes/messages";
import { GrowingText, IconButton } from "../controls";
import { attempt } from "../failures";
import { useAccount, useMay, useSession, useStore, useText } from "../hooks";
import { editingKeys, focusMessageBox } from "../keys";

interface Edit {
  id: string;
  original: string;
  text: string;
  /** The sessions that it refers to. */
  rest: Part[];
}

export function QueueDock() {
  const t = useText();
  const { drafts } = useAccount();
  const session = useSession();
  const { items, paused } = useStore(session.queue);
  const mayEdit = useMay("prompter");
  const [edit, setEdit] = useState<Edit>();

  // The agent, or another tab, may take the item in mid-edit. What was typed then moves to the composer.
  useEffect(() => {
    if (!edit) return undefined;
    return session.queue.subscribe(() => {
      if (session.queue.get().items.some(({ id }) => id === edit.id)) return;
      if (edit.text !== edit.original) drafts.restore(session.id, edit.text);
      setEdit(undefined);
    });
  }, [session, drafts, edit]);

  if (items.length === 0) return null;

  const act = (action: Promise<void>) => {
    focusMessageBox();
    void attempt(action);
  };
  const open = async (id: string) => {
    const { content, source } = (await session.queueItem(id)).message;
    const text = textOf(content);
    setEdit({ id, original: text, text, rest: (source.references ?? []).map(({ sessionId }) => ({ type: "session", sessionId })) });
  };
  const close = () => {
    setEdit(undefined);
    focusMessageBox();
  };
  const save = async ({ id, text, rest }: Edit) => {
    if (text.trim() === "") return;
    close();
    if (!(await attempt(session.updateQueue(id, { kind: "edit", content: [{ type: "text", text }, ...rest] })))) drafts.restore(session.id, text);
  };

  return (
    <section className="tray" aria-label={t("queue")}>
      <header>
        <h2>{t(paused ? "queuePaused" : "queueCount", { count: items.length })}</h2>
        {paused && mayEdit && (
          <button className="button primary" onClick={() => act(session.resume())}>
            <Play className="filled" aria-hidden />
            {t("resume")}
          </button>
        )}
      </header>
      <ul>
        {items.map((item) =>
          edit?.id === item.id && mayEdit ? (
            <li key={item.id} className="editing">
              <GrowingText
                autoFocus
                aria-label={t("queuedText")}
                value={edit.text}
                onFocus={({ target }) => target.setSelectionRange(target.value.length, target.value.length)}
                onChange={(event) => setEdit({ ...edit, text: event.target.value })}
                onKeyDown={editingKeys(() => void save(edit), close)}
              />
              <button className="button" onClick={close}>
                {t("cancel")}
              </button>
              <button className="button primary" disabled={edit.text.trim() === ""} onClick={() => void save(edit)}>
                {t("save")}
              </button>
            </li>
          ) : (
            <QueuedItem key={item.id} item={item} edit={() => void attempt(open(item.id))} update={(action) => act(session.updateQueue(item.id, action))} />
          ),
        )}
      </ul>
    </section>
  );
}

function QueuedItem({ item, edit, update }: { item: QueueEntry; edit: () => void; update: (action: QueueAction) => void }) {
  const t = useText();
  const { placement, message } = item;
  const mayEdit = useMay("prompter");
  const attached = message.content.flatMap((block) => ("attachment" in block ? [block.attachment.name ?? t("image")] : []));
  return (
    <li>
      {placement !== "queued" && <span className="tag">{t(placement === "steering" ? "nextStep" : "context")}</span>}
      <p className="text clip">{message.source.summary ?? [textOf(message.content), ...attached].filter(Boolean).join(" · ")}</p>
      {mayEdit && placement === "queued" && <IconButton icon={CornerDownRight} label={t("steer")} title={t("steerHint")} onClick={() => update({ kind: "steer" })} />}
      {mayEdit && placement !== "context" && (
        <>
          {/* An edit replaces the whole content, and could not name the attachments again. */}
          {attached.length === 0 && <IconButton icon={Pencil} label={t("edit")} onClick={edit} />}
          <IconButton icon={X} label={t("remove")} onClick={() => update({ kind: "remove" })} />
        </>
      )}
    </li>
  );
}
