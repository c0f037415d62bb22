import { useId, useState } from "react";
import type { PendingQuestion, Question, Reply } from "../../generated/protocol";
import { attempt } from "../failures";
import { useMay, useSession, useText } from "../hooks";
import { editingKeys, offerMessageBox } from "../keys";

export function QuestionForm({ pending: { questionId, questions } }: { pending: PendingQuestion }) {
  const t = useText();
  const { agent } = useSession();
  const [replies, setReplies] = useState(() => questions.map(({ id }): Reply => ({ id, selected: [] })));
  const [sent, setSent] = useState(false);
  const mayAnswer = useMay("prompter");
  const ready = !sent && replies.every(({ selected, custom }) => selected.length > 0 || custom?.trim());
  const submit = async () => {
    if (!ready) return;
    setSent(true);
    offerMessageBox();
    setSent(await attempt(agent.answer(questionId, replies.map((reply) => ({ ...reply, custom: reply.custom?.trim() || undefined })))));
  };
  return (
    <section className="ask" aria-label={t("question")}>
      <div className="questions" onKeyDown={editingKeys(() => void submit())}>
        {questions.map((question, index) => (
          <Field key={index} disabled={!mayAnswer} question={question} reply={replies[index] as Reply} change={(reply) => setReplies(replies.with(index, reply))} />
        ))}
      </div>
      <div className="buttons" hidden={!mayAnswer}>
        <button className="button primary" disabled={!ready} onClick={() => void submit()}>
          {t("answer")}
        </button>
      </div>
    </section>
  );
}

/** Where only one answer is wanted, an option and the person's own words put each other out. */
function Field({ question: { header, question, options = [], multiSelect }, reply, disabled, change }: { question: Question; reply: Reply; disabled: boolean; change: (reply: Reply) => void }) {
  const t = useText();
  const name = useId();
  const toggle = (label: string, on: boolean) =>
    change(multiSelect ? { ...reply, selected: on ? [...reply.selected, label] : reply.selected.filter((other) => other !== label) } : { id: reply.id, selected: [label] });
  return (
    <fieldset disabled={disabled}>
      <legend>
        {header && <span className="tag">{header}</span>} {question}
      </legend>
      {options.map(({ label, description }, index) => (
        <label key={index} className="choice">
          <input type={multiSelect ? "checkbox" : "radio"} name={name} checked={reply.selected.includes(label)} onChange={({ target }) => toggle(label, target.checked)} />
          <span>
            {label} <small>{description}</small>
          </span>
        </label>
      ))}
      <input
        className="field"
        aria-label={t("ownAnswer")}
        placeholder={t("ownAnswer")}
        value={reply.custom ?? ""}
        onChange={({ target }) => change({ ...reply, selected: multiSelect ? reply.selected : [], custom: target.value })}
      />
    </fieldset>
  );
}
