import { Download } from "lucide-react";
import { useCallback, useMemo } from "react";
import type { FileDiff } from "../../generated/protocol";
import { patchLines } from "../code/lines";
import { Listing, Tally } from "../code/Listing";
import { Disclosure } from "../controls";
import { Loaded, useLoad } from "../controls/load";
import { useProjection, useSession, useStore, useText } from "../hooks";
import { openPanel, panel } from "./state";

const OPEN_FILES = 10;
const PROMPT_CHARS = 60;

export function Changes() {
  const t = useText();
  const session = useSession();
  const { chosen } = useStore(panel);
  const turns = (useProjection("turnOutline") ?? []).filter(({ changedFiles }) => changedFiles).toReversed();
  const turn = chosen?.session === session ? chosen.turn : turns[0]?.turn;
  if (turn === undefined) return <p className="empty">{t("noChanges")}</p>;
  return (
    <>
      <div className="toolbar">
        <select className="field" aria-label={t("turn")} value={turn} onChange={(event) => openPanel("changes", { session, turn: Number(event.target.value) })}>
          {/* The outline holds only the newest turns. */}
          {(turns.some((other) => other.turn === turn) ? turns : [...turns, { turn, prompt: "" }]).map((one) => (
            <option key={one.turn} value={one.turn}>
              {[t("turnNumber", { turn: one.turn }), one.prompt.slice(0, PROMPT_CHARS)].filter(Boolean).join(" · ")}
            </option>
          ))}
        </select>
        <a className="button" href={session.workspace.downloadUrl("patch")} title={t("patchHint")} download>
          <Download aria-hidden />
          {t("downloadPatch")}
        </a>
      </div>
      <TurnChanges key={turn} turn={turn} />
    </>
  );
}

function TurnChanges({ turn }: { turn: number }) {
  const t = useText();
  const { workspace } = useSession();
  return (
    <Loaded load={useLoad(useCallback(() => workspace.diff(turn), [workspace, turn]))}>
      {({ files, truncated }) => (
        <>
          {files.map((file, index) => (
            <ChangedFile key={file.path} file={file} startOpen={index < OPEN_FILES} />
          ))}
          {files.length === 0 && <p className="empty">{t("emptyDiff")}</p>}
          {truncated && <p className="remark">{t("notAll")}</p>}
        </>
      )}
    </Loaded>
  );
}

function ChangedFile({ file: { path, status, added, deleted, patch }, startOpen }: { file: FileDiff; startOpen: boolean }) {
  const t = useText();
  const lines = useMemo(() => patchLines(patch ?? ""), [patch]);
  const summary = (
    <>
      <code className="clip aside name" title={path}>
        {path}
      </code>
      {status !== "modified" && <span className="tag">{t(status)}</span>}
      <Tally added={added} deleted={deleted} />
    </>
  );
  return (
    <Disclosure className="card" summary={summary} startOpen={startOpen}>
      {patch === undefined ? <p className="remark">{t("noPatch")}</p> : <Listing path={path} lines={lines} />}
    </Disclosure>
  );
}
