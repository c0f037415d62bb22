import { FileDiff, GitFork } from "lucide-react";
import { use, useState } from "react";
import type { CompactionSummary, TurnRef } from "../../generated/protocol";
import { textOf } from "../../runtime/nodes/messages";
import { Disclosure, IconButton } from "../controls";
import { CopyButton } from "../controls/CopyButton";
import { attempt } from "../failures";
import { formatCount } from "../format";
import { SessionContext, useText } from "../hooks";
import { Markdown } from "../markdown/Markdown";
import { openPanel } from "../panels/state";
import { navigate } from "../route";
import { useIsImported } from "./imported";
import { useLocationData } from "./location";

export function TurnActions({ data: { seq } }: { data: { seq: number } }) {
  const t = useText();
  const session = use(SessionContext);
  const reply = useLocationData("turn", "assistant");
  const [forking, setForking] = useState(false);
  const fork = async () => {
    setForking(true);
    if (session) await attempt(session.fork(seq).then(navigate));
    setForking(false);
  };
  return (
    <div className="turn-actions">
      {typeof reply === "string" && <CopyButton text={reply} label={t("copyReply")} />}
      <IconButton className="small" icon={GitFork} label={t("forkHere")} disabled={forking} onClick={() => void fork()} />
    </div>
  );
}

export function ChangesLink({ data: { turn, seq } }: { data: TurnRef & { seq: number } }) {
  const t = useText();
  const session = use(SessionContext);
  // An import brings no checkpoints to compare.
  if (useIsImported(seq)) return null;
  return (
    <button className="button" onClick={() => openPanel("changes", { session, turn })}>
      <FileDiff aria-hidden />
      {t("filesChanged")}
    </button>
  );
}

export function CompactionMark({ data }: { data: CompactionSummary }) {
  const t = useText();
  const summary = (
    <>
      {t("compacted")}
      <span className="clip aside">{t("compactedTokens", { count: formatCount(data.shadowedTokenCount) })}</span>
    </>
  );
  return (
    <Disclosure className="compaction" summary={summary}>
      <Markdown text={textOf(data.summary)} />
    </Disclosure>
  );
}
