import { useEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { useText } from "../hooks";

/** Asks before something that cannot be undone. It lies outside its opener, and so takes none of its styles. */
export function Confirm({ title, text, action, done }: { title: string; text: string; action: string; done: (confirmed: boolean) => void }) {
  const t = useText();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return createPortal(
    <dialog ref={dialog} className="confirm" aria-label={title} onClose={(event) => done(event.currentTarget.returnValue === "yes")}>
      <h2>{title}</h2>
      <p>{text}</p>
      <form method="dialog" className="buttons">
        <button className="button">{t("cancel")}</button>
        <button className="button destructive" value="yes">
          {action}
        </button>
      </form>
    </dialog>,
    document.body,
  );
}
