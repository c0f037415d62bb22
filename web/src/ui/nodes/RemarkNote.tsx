import { Bot, CircleAlert, Cpu, FileUp, FolderGit2, GitFork, Hourglass, Shield } from "lucide-react";
import type { Remark } from "../../runtime/nodes/notes";
import { permissionName } from "../composer/pickers";
import { useText } from "../hooks";
import { hrefOf } from "../route";
import { nameOf } from "./authors";
import { useImportedSubagent, useIsImported } from "./imported";
import { Note } from "./notes";

export function RemarkNote({ data: { type, data, seq } }: { data: Remark }) {
  const t = useText();
  switch (type) {
    case "permission/preset":
      return <Note icon={Shield}>{t("setPermission", { name: nameOf(data.by, t), mode: permissionName(data.preset, t) })}</Note>;
    case "model/chosen":
      return <Note icon={Cpu}>{t("setModel", { name: nameOf(data.by, t), model: data.model })}</Note>;
    case "session/end-seed":
      return <Note icon={GitFork}>{t("forkedHere")}</Note>;
    case "session/imported":
      return <Note icon={FileUp}>{data.by ? t("importedBy", { name: nameOf(data.by, t) }) : t("importedHere")}</Note>;
    case "subagent/catalog":
      return (
        <Note icon={Bot}>
          {t("startedSubagent")} <SubagentLink id={data.childId} seq={seq} label={data.label || t("untitled")} />
        </Note>
      );
    case "workspace/requested":
      return <Note icon={FolderGit2}>{t("repositoryIs", { url: data.ref ? `${data.git} (${data.ref})` : data.git })}</Note>;
    case "workspace/clone-failed":
      return <Note icon={CircleAlert}>{t("cloneFailed", { reason: data.message })}</Note>;
    case "workspace/waiting":
      return <Note icon={Hourglass}>{data.message}</Note>;
    case "compaction/failed":
      return <Note icon={CircleAlert}>{t("compactionFailed", { reason: data.message })}</Note>;
  }
}

function SubagentLink({ id, seq, label }: { id: string; seq: number; label: string }) {
  const copy = useImportedSubagent(id);
  const target = useIsImported(seq) ? copy : id;
  return target === undefined ? label : <a href={hrefOf(target)}>{label}</a>;
}
