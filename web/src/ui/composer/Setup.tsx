import { FolderGit2, GitBranch } from "lucide-react";
import type { ModelRef, Permission } from "../../generated/protocol";
import type { Setup } from "../../runtime/model/outbox";
import { Store } from "../../runtime/store";
import { useStore, useText } from "../hooks";
import { ModelPicker, PermissionPicker } from "./pickers";

/** The start page's choices. They stay for the next session, since a person tends to work on one repository. */
const choices = new Store<{ git: string; ref: string; permission: Permission; model?: ModelRef }>({ git: "", ref: "", permission: "workspace-write" });

const choose = (change: Partial<ReturnType<typeof choices.get>>) => choices.setNow({ ...choices.get(), ...change });

export function chosenSetup(): Setup {
  const { git, ref, permission, model } = choices.get();
  return { permission, model, workspace: git.trim() ? { git: git.trim(), ref: ref.trim() || undefined } : undefined };
}

export function SetupPickers() {
  const { permission, model } = useStore(choices);
  return (
    <>
      <PermissionPicker value={permission} pick={(next) => choose({ permission: next })} />
      <ModelPicker value={model} pick={(next) => choose({ model: next })} gone={() => choose({ model: undefined })} />
    </>
  );
}

export function RepositoryFields() {
  const t = useText();
  const { git, ref } = useStore(choices);
  const exact = { autoCapitalize: "off", autoCorrect: "off", spellCheck: false };
  return (
    <div className="repository">
      <label>
        <FolderGit2 aria-hidden />
        <input {...exact} inputMode="url" aria-label={t("repository")} placeholder={t("repository")} value={git} onChange={(event) => choose({ git: event.target.value })} />
      </label>
      {git.trim() && (
        <label className="ref">
          <GitBranch aria-hidden />
          <input {...exact} aria-label={t("gitRef")} placeholder={t("gitRef")} value={ref} onChange={(event) => choose({ ref: event.target.value })} />
        </label>
      )}
    </div>
  );
}
