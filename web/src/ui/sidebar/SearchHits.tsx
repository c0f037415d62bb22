import { useCallback } from "react";
import { Loaded, useLoad } from "../controls/load";
import { useAccount, useText } from "../hooks";
import { hrefOf } from "../route";
import { titleOf } from "./rows";
import { closeDrawer } from "./state";

/** How much of a snippet may come before its first match, so that two short lines show it. */
const LEAD_CHARS = 24;

export function SearchHits({ query }: { query: string }) {
  const t = useText();
  const { sessions } = useAccount();
  const load = useLoad(useCallback(() => sessions.search(query), [sessions, query]), { delayMs: 150 });
  return (
    <Loaded load={load}>
      {({ items, hasMore }) => (
        <>
          <ul aria-busy={load.stale}>
            {items.map(({ sessionId, seq, snippet, row }) => (
              <li key={sessionId}>
                <a className="hit" href={hrefOf(sessionId, seq)} onClick={closeDrawer}>
                  <span className="clip">
                    <Marked text={titleOf(row, t)} query={query} />
                  </span>
                  {snippet !== titleOf(row, t) && (
                    <small>
                      <Marked text={snippet} query={query} leadChars={LEAD_CHARS} />
                    </small>
                  )}
                </a>
              </li>
            ))}
          </ul>
          {(items.length === 0 || hasMore) && <p className="remark">{t(hasMore ? "moreHits" : "noHits")}</p>}
        </>
      )}
    </Loaded>
  );
}

function Marked({ text, query, leadChars = Infinity }: { text: string; query: string; leadChars?: number }) {
  const words = query.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const [lead = "", ...parts] = text.split(new RegExp(`(${words.join("|")})`, "i"));
  return (
    <>
      {parts.length > 0 && lead.length > leadChars ? `…${Array.from(lead).slice(-leadChars).join("")}` : lead}
      {parts.map((part, index) => (index % 2 ? part : <mark key={index}>{part}</mark>))}
    </>
  );
}
