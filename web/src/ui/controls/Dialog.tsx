import { X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { createPortal } from "react-dom";
import { IconButton } from ".";
import { useText } from "../hooks";

/** A modal dialog. It ends through the browser's own `close`, which gives the focus back to its opener. */
export function Dialog({ title, closed, children }: { title: string; closed: () => void; children: (close: () => void) => ReactNode }) {
  const t = useText();
  const [dialog, setDialog] = useState<HTMLDialogElement | null>(null);
  useEffect(() => dialog?.showModal(), [dialog]);
  const close = () => dialog?.close();
  return createPortal(
    <dialog ref={setDialog} className="confirm dialog" aria-label={title} onClose={closed}>
      <h2>{title}</h2>
      {children(close)}
      <IconButton className="close" icon={X} label={t("close")} onClick={close} />
    </dialog>,
    document.body,
  );
}
