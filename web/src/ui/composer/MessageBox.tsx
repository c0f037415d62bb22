import { type ClipboardEvent, type KeyboardEvent, useId, useState } from "react";
import { flushSync } from "react-dom";
import type { Session } from "../../runtime/model/session";
import { GrowingText } from "../controls";
import { useAccount, useStore, useText } from "../hooks";
import { composing, editingKeys, MESSAGE_BOX_ID } from "../keys";
import { type Suggestion, useSuggestions } from "./suggestions";
import { type Trigger, triggerAt } from "./trigger";

interface MessageBoxProps {
  session: Session | undefined;
  placeholder: string;
  submit: (event: KeyboardEvent) => void;
  attach: (files: File[]) => void;
}

/** The text box, with its suggestions for `/` and `@`. */
export function MessageBox({ session, placeholder, submit, attach }: MessageBoxProps) {
  const t = useText();
  const listId = useId();
  const { drafts } = useAccount();
  const to = session?.id ?? null;
  const text = useStore(drafts.text(to));
  // Typing alone brings suggestions, so a draft that was restored or a moved caret brings none.
  const [typed, setTyped] = useState<{ text: string; trigger: Trigger | undefined; chosen: number }>();
  const trigger = typed?.text === text ? typed.trigger : undefined;
  const suggestions = useSuggestions(session, trigger);
  const chosen = Math.min(typed?.chosen ?? 0, suggestions.length - 1);

  const take = ({ insert, enclosure }: Suggestion) => {
    if (!trigger) return;
    flushSync(() => drafts.set(to, text.slice(0, trigger.from) + insert + text.slice(trigger.to)));
    const caret = trigger.from + insert.length;
    (document.getElementById(MESSAGE_BOX_ID) as HTMLTextAreaElement).setSelectionRange(caret, caret);
    if (enclosure) drafts.enclose(to, [...drafts.enclosures(to).get().filter(({ id }) => id !== enclosure.id), enclosure]);
  };

  const pressed = (event: KeyboardEvent) => {
    const { key } = event;
    const suggestion = suggestions[chosen];
    // A command that is typed out and takes nothing more is ready to run.
    const complete = key === "Enter" && suggestion?.label === text;
    if (!suggestion || !typed || complete || composing(event) || event.shiftKey) {
      editingKeys(submit)(event);
      return;
    }
    if (key === "Enter" || key === "Tab") take(suggestion);
    else if (key === "ArrowDown" || key === "ArrowUp") setTyped({ ...typed, chosen: (chosen + (key === "ArrowUp" ? suggestions.length - 1 : 1)) % suggestions.length });
    else if (key === "Escape") setTyped(undefined);
    else return;
    event.preventDefault();
  };

  // Office programs put a picture of the text beside the text, and then the text is what was meant.
  const pasted = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    if (files.length === 0 || (types.includes("text/html") && types.includes("text/plain"))) return;
    event.preventDefault();
    attach([...files]);
  };

  return (
    <div>
      {suggestions.length > 0 && (
        <ul id={listId} className="suggestions" role="listbox" aria-label={t("suggestions")} onMouseDown={(event) => event.preventDefault()}>
          {suggestions.map((suggestion, index) => (
            <li key={index} id={`${listId}${index}`} role="option" aria-selected={index === chosen} onClick={() => take(suggestion)}>
              <suggestion.icon aria-hidden />
              <span className="clip">{suggestion.label}</span>
              <small className="clip">{suggestion.detail}</small>
            </li>
          ))}
        </ul>
      )}
      <GrowingText
        id={MESSAGE_BOX_ID}
        aria-label={t("message")}
        aria-autocomplete="list"
        aria-controls={chosen < 0 ? undefined : listId}
        aria-activedescendant={chosen < 0 ? undefined : `${listId}${chosen}`}
        placeholder={placeholder}
        enterKeyHint="send"
        dir="auto"
        value={text}
        onChange={({ target: { value, selectionStart } }) => {
          drafts.set(to, value);
          setTyped({ text: value, trigger: triggerAt(value, selectionStart), chosen: 0 });
        }}
        onKeyDown={pressed}
        onPaste={pasted}
        onBlur={() => setTyped(undefined)}
      />
    </div>
  );
}
