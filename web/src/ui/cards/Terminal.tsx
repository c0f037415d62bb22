import { useLayoutEffect, useMemo, useRef } from "react";
import type { JobOutput } from "../../runtime/model/workspace";
import { Code } from "../code/Code";
import { terminalText } from "../code/terminal-text";
import { useText } from "../hooks";
import { useResource } from "../nodes/location";

export function Command({ command }: { command: string }) {
  return <Code className="command" text={command} language="bash" />;
}

/** With `live`, it follows the end until the reader scrolls up. */
export function Output({ text, live = false }: { text: string; live?: boolean }) {
  const t = useText();
  const shown = useMemo(() => terminalText(text), [text]);
  const ref = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (live && following.current) ref.current?.scrollTo({ top: ref.current.scrollHeight });
  }, [live, shown]);
  if (shown === "") return <p className="remark">{live ? "…" : t("noOutput")}</p>;
  return (
    <pre ref={ref} className="output" tabIndex={0} onScroll={({ currentTarget: box }) => (following.current = box.scrollHeight - box.clientHeight - box.scrollTop < 8)}>
      {shown}
    </pre>
  );
}

export function LiveOutput({ address }: { address: string }) {
  const t = useText();
  const resource = useResource<JobOutput>(address);
  if (resource.status === "failed") return <p className="remark">{resource.reason}</p>;
  const output = resource.status === "ready" ? resource.value : undefined;
  return (
    <>
      {output?.cut && <p className="remark">{t("outputCut")}</p>}
      <Output text={output?.text ?? ""} live={output?.job?.finishedAt === undefined} />
    </>
  );
}
