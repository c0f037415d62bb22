import { FilePen, FileText, Globe, type LucideIcon, Search, SquareTerminal, Wrench } from "lucide-react";
import { use } from "react";
import { textOf } from "../../runtime/nodes/messages";
import { gistOf, type ToolData } from "../../runtime/nodes/tool";
import { Arguments } from "../cards/CallView";
import { Diffs, DiffTally } from "../cards/Diffs";
import { ResultView } from "../cards/ResultView";
import { Command, LiveOutput, Output } from "../cards/Terminal";
import { Disclosure } from "../controls";
import { SessionContext, useOptionalStore, useText } from "../hooks";
import { PlainBlocks } from "./blocks";

const PREVIEW_CHARS = 200;
const ICONS: Partial<Record<string, LucideIcon>> = { terminal: SquareTerminal, diff: FilePen, read: FileText, search: Search, web: Globe };

export function ToolRow({ data }: { data: ToolData }) {
  const { call, name } = data;
  const Icon = ICONS[call?.card ?? ""] ?? ICONS[data.result?.card ?? ""] ?? Wrench;
  const title = (call?.card === "terminal" ? call.description : call?.title) ?? name;
  const gist = gistOf(call, data.arguments).slice(0, PREVIEW_CHARS);
  const summary = (
    <>
      <Icon aria-hidden />
      <span className="clip name">{title}</span>
      <code className="clip aside">{title.includes(gist) ? "" : gist}</code>
      <Outcome data={data} />
    </>
  );
  return (
    <Disclosure className="card tool" summary={summary} startOpen={call?.card === "diff"}>
      <Body data={data} />
    </Disclosure>
  );
}

function Outcome({ data: { callId, status, call, result } }: { data: ToolData }) {
  const t = useText();
  const pending = useOptionalStore(use(SessionContext)?.pending);
  if (status === "running") {
    const among = (asks: readonly { callId: string }[] = []) => asks.some((ask) => ask.callId === callId);
    return <span className="tag running">{t(among(pending?.approvals) ? "toolWaiting" : among(pending?.questions) ? "toolAsking" : "toolRunning")}</span>;
  }
  if (result?.card === "terminal" && result.exitCode) return <span className="tag failed">{t("exitCode", { code: result.exitCode })}</span>;
  if (status === "failed") return <span className="tag failed">{t("toolFailed")}</span>;
  if (result?.card === "diff") return <DiffTally diffs={result.diffs} />;
  return call?.card === "terminal" && call.background && <span className="tag">{t("background")}</span>;
}

function Body({ data }: { data: ToolData }) {
  const { call, result, status, output } = data;
  const attached = output.filter(({ type }) => type !== "text");
  return (
    <>
      {call?.card === "terminal" && <Command command={call.command} />}
      {call?.card === "diff" && result?.card !== "diff" && <Diffs diffs={call.diffs} named={call.diffs.length > 1} />}
      {call?.card !== "terminal" && call?.card !== "diff" && (!call || status !== "done") && <Arguments json={data.arguments} />}
      {status === "running" && call?.card === "terminal" && <LiveOutput address={`remuda-resource://call-output/${data.callId}`} />}
      {status !== "running" && (result ? <ResultView card={result} /> : <Output text={textOf(output)} />)}
      {attached.length > 0 && (
        <div className="padded">
          <PlainBlocks blocks={attached} />
        </div>
      )}
    </>
  );
}
