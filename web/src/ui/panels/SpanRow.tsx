import type { Span } from "../../runtime/nodes/spans";
import { formatCount, formatDuration } from "../format";
import { useText } from "../hooks";

/** One bar of a turn's timeline, which runs `from` a time `to` a time. Its pale part is the wait. */
export function SpanRow({ kind, span, from, to }: { kind: string; span: Span; from: number; to: number }) {
  const t = useText();
  const { start, end = to, usage } = span;
  const working = Math.min(end, Math.max(start, span.working ?? (span.end === undefined ? end : start)));
  const share = (ms: number) => `${(100 * Math.max(0, ms)) / Math.max(1, to - from)}%`;
  const input = usage && usage.inputTokens + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0);
  const detail = usage ? t("spanTokens", { input: formatCount(input ?? 0), output: formatCount(usage.outputTokens) }) : span.gist;
  return (
    <li className="span" data-kind={kind} data-failed={span.failed}>
      <span className="clip" title={detail}>
        {kind === "model-span" ? t("model") : span.name} <small>{span.failed ? t("toolFailed") : detail}</small>
      </span>
      <span className="track" aria-hidden>
        <span className="wait" style={{ marginInlineStart: share(start - from), width: share(working - start) }} />
        <span className="work" style={{ width: share(end - working) }} />
      </span>
      <small>{formatDuration(end - start)}</small>
    </li>
  );
}
