import { MessagesSquare } from "lucide-react";
import type { InjectedData, UserData } from "../../runtime/nodes/messages";
import { Disclosure } from "../controls";
import { useText } from "../hooks";
import { hrefOf } from "../route";
import { useTime } from "../time";
import { isImported } from "./authors";
import { PlainBlocks } from "./blocks";
import { useIsImported } from "./imported";

export function UserMessage({ data }: { data: UserData }) {
  const t = useText();
  // dsh logs no author.
  const imported = useIsImported(data.seq) || (data.author !== undefined && isImported(data.author));
  return (
    <article className="prompt">
      <header>
        <strong className="clip" title={data.author?.email}>
          {data.author?.name || t("someone")}
        </strong>
        {imported && <span className="tag">{t("imported")}</span>}
        {data.steering && <span className="tag">{t("steered")}</span>}
        <time {...useTime(data.time)} />
      </header>
      <PlainBlocks blocks={data.content} />
      {data.references?.map(({ sessionId, title }) => (
        <a key={sessionId} className="chip" href={hrefOf(sessionId)}>
          <MessagesSquare aria-hidden />
          <span className="clip">{title ?? t("untitled")}</span>
        </a>
      ))}
    </article>
  );
}

export function InjectedContext({ data }: { data: InjectedData }) {
  const t = useText();
  const summary = (
    <>
      {t("context")}
      <span className="clip aside">{data.summary ?? data.source}</span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <PlainBlocks blocks={data.content} />
    </Disclosure>
  );
}
