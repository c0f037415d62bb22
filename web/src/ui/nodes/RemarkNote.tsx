import { Bot, CircleAlert, Cpu, FolderGit2, GitFork, Hourglass, Shield } from "lucide-react";
import type { Remark } from "../../runtime/nodes/notes";
import { permissionName } from "../composer/pickers";
import { useText } from "../hooks";
import { hrefOf } from "../route";
import { nameOf } from "./authors";
import { Note } from "./notes";

export function RemarkNote({ data: { type, data } }: { data: Remark }) {
  const t = useText();
  switch (type) {
    case "permission/preset":
      return <Note icon={Shield}>{t("setPermission", { name: nameOf(data.by, t), mode: permissionName(data.preset, t) })}</Note>;
    case "model/chosen":
      return <Note icon={Cpu}>{t("setModel", { name: nameOf(data.by, t), model: data.model })}</Note>;
    case "session/end-seed":
      return <Note icon={GitFork}>{t("forkedHere")}</Note>;
    case "subagent/catalog":
      return (
        <Note icon={Bot}>
          {t("startedSubagent")} <a href={hrefOf(data.childId)}>{data.label || t("untitled")}</a>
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
