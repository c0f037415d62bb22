import { Archive, ArchiveRestore, FileArchive, FileText, Pin, PinOff, Trash2, Users } from "lucide-react";
import { useState } from "react";
import type { Row, SessionRole } from "../../generated/protocol";
import { routeUrl } from "../../runtime/model/routes";
import { Confirm } from "../controls/Confirm";
import { Menu, type MenuItem } from "../controls/Menu";
import { attempt } from "../failures";
import { useAccount, useText } from "../hooks";
import { navigate, route } from "../route";
import { ShareDialog } from "../sharing";

const download = (href: string) => Object.assign(document.createElement("a"), { href, download: "" }).click();

/** `row` is absent for a session that no loaded page lists. */
export function SessionMenu({ id, title, row, role, label }: { id: string; title: string; row: Row | undefined; role: SessionRole | undefined; label: string }) {
  const t = useText();
  const { sessions, drafts } = useAccount();
  const [asking, setAsking] = useState(false);
  const [sharing, setSharing] = useState(false);
  const { pinned = false, archived = false } = row ?? sessions.archive.row(id) ?? {};

  const exports: MenuItem[] = [
    { icon: FileArchive, label: t("exportZip"), run: () => download(routeUrl("session.export", id)) },
    { icon: FileText, label: t("exportMarkdown"), run: () => download(routeUrl("session.export", id, { format: "markdown" })) },
  ];
  const all: MenuItem[] = [
    { icon: pinned ? PinOff : Pin, label: t(pinned ? "unpin" : "pin"), run: () => void attempt(sessions.setPinned(id, !pinned)) },
    { icon: archived ? ArchiveRestore : Archive, label: t(archived ? "unarchive" : "archive"), run: () => void attempt(sessions.setArchived(id, !archived)) },
    ...(row?.origin === "subagent" ? [] : [{ icon: Users, label: t("share"), run: () => setSharing(true) }]),
    ...exports,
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
      <Menu label={label} items={role === "owner" ? all : exports} />
      {sharing && <ShareDialog sessionId={id} title={title} closed={() => setSharing(false)} />}
      {asking && <Confirm title={t("deleteTitle")} text={t("deleteWhat", { title })} action={t("delete")} done={(confirmed) => void answered(confirmed)} />}
    </>
  );
}
