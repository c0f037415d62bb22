import { Archive, ArchiveRestore, Pin, PinOff, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Row } from "../../generated/protocol";
import { Confirm } from "../controls/Confirm";
import { Menu, type MenuItem } from "../controls/Menu";
import { attempt } from "../failures";
import { useAccount, useText } from "../hooks";
import { navigate, route } from "../route";

/** `row` is absent for a session that no loaded page lists. */
export function SessionMenu({ id, title, row, label }: { id: string; title: string; row: Row | undefined; label: string }) {
  const t = useText();
  const { sessions, drafts } = useAccount();
  const [asking, setAsking] = useState(false);
  const { pinned = false, archived = false } = row ?? sessions.archive.row(id) ?? {};

  const items: MenuItem[] = [
    { icon: pinned ? PinOff : Pin, label: t(pinned ? "unpin" : "pin"), run: () => void attempt(sessions.setPinned(id, !pinned)) },
    { icon: archived ? ArchiveRestore : Archive, label: t(archived ? "unarchive" : "archive"), run: () => void attempt(sessions.setArchived(id, !archived)) },
    { icon: Trash2, label: t("delete"), danger: true, run: () => setAsking(true) },
  ];
  const answered = async (confirmed: boolean) => {
    setAsking(false);
    if (!confirmed || !(await attempt(sessions.delete(id)))) return;
    drafts.clear(id);
    if (route.get().session === id) navigate(null);
  };
  return (
    <>
      <Menu label={label} items={items} />
      {asking && <Confirm title={t("deleteTitle")} text={t("deleteWhat", { title })} action={t("delete")} done={(confirmed) => void answered(confirmed)} />}
    </>
  );
}
