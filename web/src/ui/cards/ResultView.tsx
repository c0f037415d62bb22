import { Download } from "lucide-react";
import { use, useMemo } from "react";
import type { ReadResult, ResultCard, SearchResult, WebResult } from "../../generated/protocol";
import type { Line } from "../code/lines";
import { Listing } from "../code/Listing";
import { OutsideLink } from "../controls";
import { SessionContext, useText } from "../hooks";
import { Markdown } from "../markdown/Markdown";
import { Json } from "../nodes/blocks";
import { useImportedSubagent } from "../nodes/imported";
import { hrefOf } from "../route";
import { Diffs } from "./Diffs";
import { Output } from "./Terminal";

/** Maps the shape that the host chose to a component. It knows no tool by name. */
export function ResultView({ card }: { card: ResultCard }) {
  switch (card.card) {
    case "generic":
      return card.sessionId === undefined ? <Output text={card.text} /> : <Report text={card.text} sessionId={card.sessionId} />;
    case "terminal":
      return (
        <>
          <Output text={card.output} />
          <Whole id={card.whole} />
        </>
      );
    case "diff":
      return <Diffs diffs={card.diffs} named={card.diffs.length > 1} />;
    case "search":
      return <Search result={card} />;
    case "read":
      return <Read result={card} />;
    case "web":
      return <Web result={card} />;
    default:
      return <Json value={card} />;
  }
}

function Report({ text, sessionId }: { text: string; sessionId: string }) {
  const t = useText();
  return (
    <div className="padded">
      <Markdown text={text} />
      <a href={hrefOf(useImportedSubagent(sessionId) ?? sessionId)}>{t("openSubagent")}</a>
    </div>
  );
}

function Whole({ id }: { id: string | undefined }) {
  const t = useText();
  const session = use(SessionContext);
  if (id === undefined) return null;
  return (
    <a className="remark with-icon" href={session?.workspace.blobUrl(id)} download="output.txt">
      <Download aria-hidden />
      {t("wholeOutput")}
    </a>
  );
}

function Search({ result }: { result: SearchResult }) {
  const t = useText();
  return (
    <>
      {result.shape === "paths" && result.paths.length > 0 && <Output text={result.paths.join("\n")} />}
      {result.shape === "matches" && result.files.length > 0 && (
        <div className="matches" tabIndex={0}>
          {result.files.map(({ path, matches }) => (
            <div key={path}>
              <p className="file-name">
                <code>{path}</code>
              </p>
              <Listing path={path} lines={matches.map(({ lineNumber, line }) => ({ kind: "same", text: line, number: lineNumber }))} />
            </div>
          ))}
        </div>
      )}
      <p className="remark">{t(result.truncated ? "foundCut" : "found", { count: result.total })}</p>
    </>
  );
}

function Read({ result: { path, lines, totalLines } }: { result: ReadResult }) {
  const t = useText();
  const listed = useMemo(() => lines.map((line): Line => ({ kind: "same", ...line })), [lines]);
  return (
    <>
      {lines.length > 0 && <Listing path={path} lines={listed} />}
      <p className="remark">{t("linesOf", { from: lines[0]?.number ?? 0, to: lines.at(-1)?.number ?? 0, total: totalLines })}</p>
    </>
  );
}

function Web({ result }: { result: WebResult }) {
  if (result.kind === "fetch") {
    return (
      <>
        <p className="file-name">
          <OutsideLink href={result.url}>{result.url}</OutsideLink>
          <span className={result.status < 400 ? "tag" : "tag failed"}>{result.status}</span>
        </p>
        <Output text={result.excerpt} />
        <Whole id={result.whole} />
      </>
    );
  }
  return (
    <ul className="sources padded">
      {result.sources.map(({ url, title, snippet }, index) => (
        <li key={index}>
          <OutsideLink href={url}>{title || url}</OutsideLink>
          <small className="clip">{url}</small>
          <p>{snippet}</p>
        </li>
      ))}
    </ul>
  );
}
