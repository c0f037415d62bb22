import { useMemo, useState } from "react";
import { Groups } from "../../runtime/collections";
import type { ViewNode } from "../../runtime/conversation/definition";
import { type Span, turnSpan } from "../../runtime/nodes/spans";
import { Disclosure } from "../controls";
import { formatDuration } from "../format";
import { useProjection, useSession, useStore, useText } from "../hooks";
import { useNow } from "../time";
import { SpanRow } from "./SpanRow";
import { Usage } from "./Usage";

const PAGE_TURNS = 10;

function useSpan(key: string): ViewNode<Span> | undefined {
  const view = useSession().conversation.views.trajectory;
  return useStore(useMemo(() => view.node(key), [view, key])) as ViewNode<Span> | undefined;
}

/** Where the time and the tokens went, newest turn first. */
export function Trajectory() {
  const t = useText();
  const session = useSession();
  const view = session.conversation.views.trajectory;
  const keys = useStore(view.order);
  const hasMore = useStore(session.window.hasMore);
  const [limit, setLimit] = useState(PAGE_TURNS);
  const turns = useMemo(() => {
    const byTurn = new Groups<number, string>();
    for (const key of keys) {
      const location = view.get(key)?.location;
      if (location && "turn" in location) byTurn.add(location.turn, key);
    }
    return byTurn.keys().map((turn) => ({ turn, keys: byTurn.get(turn) })).toReversed();
  }, [view, keys]);
  const more = () => {
    if (turns.length <= limit + PAGE_TURNS) void session.loadOlder();
    setLimit(limit + PAGE_TURNS);
  };
  return (
    <>
      <Usage />
      {turns.length === 0 ? (
        <p className="empty">{t("noTurns")}</p>
      ) : (
        <p className="legend">
          <span data-kind="model-span">{t("model")}</span>
          <span data-kind="tool-span">{t("tool")}</span>
          <span>{t("waitingTime")}</span>
        </p>
      )}
      {turns.slice(0, limit).map((turn, index) => (
        <Turn key={turn.turn} {...turn} startOpen={index < 3} />
      ))}
      {(turns.length > limit || hasMore) && (
        <button className="more" onClick={more}>
          {t("earlierTurns")}
        </button>
      )}
    </>
  );
}

/** A turn whose start is not loaded runs from its first loaded span to its last. */
function Turn({ turn, keys, startOpen }: { turn: number; keys: string[]; startOpen: boolean }) {
  const t = useText();
  const [first, last] = [useSpan(keys[0] ?? ""), useSpan(keys.at(-1) ?? "")];
  const prompt = useProjection("turnOutline", (outline) => outline?.find((other) => other.turn === turn)?.prompt);
  const whole = first?.kind === turnSpan.kind;
  const end = (whole ? first : last)?.data.end;
  const now = useNow(end === undefined);
  const [from, to] = [first?.data.start ?? 0, end ?? Math.max(now, last?.data.end ?? last?.data.start ?? 0)];
  const summary = (
    <>
      <span className="name">{t("turnNumber", { turn })}</span>
      <span className="clip aside">{prompt}</span>
      <small>{formatDuration(to - from)}</small>
    </>
  );
  return (
    <Disclosure className="card" summary={summary} startOpen={startOpen}>
      <ul className="spans">
        {keys.slice(whole ? 1 : 0).map((key) => (
          <Seat key={key} nodeKey={key} from={from} to={to} />
        ))}
      </ul>
    </Disclosure>
  );
}

function Seat({ nodeKey, from, to }: { nodeKey: string; from: number; to: number }) {
  const node = useSpan(nodeKey);
  return node && <SpanRow kind={node.kind} span={node.data} from={from} to={to} />;
}
