import { Pencil } from "lucide-react";
import { useRef, useState } from "react";
import { IconButton } from "../controls";
import { attempt } from "../failures";
import { useMay, useProjection, useSession, useText } from "../hooks";
import { editingKeys } from "../keys";

const TITLE_CHARS = 500;

export function SessionTitle() {
  const t = useText();
  const session = useSession();
  const title = useProjection("title");
  const mayRename = useMay("prompter");
  const [typed, setTyped] = useState<string>();
  const button = useRef<HTMLButtonElement>(null);
  const cancelled = useRef(false);

  // Enter and Escape move the focus, so every way out of the field ends here.
  const finish = () => {
    const next = typed?.trim();
    if (next && next !== title && !cancelled.current) void attempt(session.rename(next));
    cancelled.current = false;
    setTyped(undefined);
  };
  const leave = (cancel: boolean) => {
    cancelled.current = cancel;
    button.current?.focus();
  };

  return (
    <>
      {typed === undefined ? (
        <h1 className="clip">{title ?? t("untitled")}</h1>
      ) : (
        <input
          autoFocus
          aria-label={t("title")}
          maxLength={TITLE_CHARS}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onFocus={(event) => event.target.select()}
          onBlur={finish}
          onKeyDown={(event) => editingKeys(() => leave(false), () => leave(true))(event)}
        />
      )}
      {mayRename && <IconButton ref={button} icon={Pencil} label={t("rename")} onClick={() => setTyped(title ?? "")} />}
    </>
  );
}
