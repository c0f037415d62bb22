import type { ToolData } from "../../runtime/nodes/tool";
import { Disclosure } from "../controls";
import { useText } from "../hooks";
import { PlainBlocks } from "./blocks";

const STATUS_TEXT = { running: "toolRunning", done: "toolDone", failed: "toolFailed" } as const;
const PREVIEW_CHARS = 200;

export function ToolRow({ data }: { data: ToolData }) {
  const t = useText();
  const summary = (
    <>
      <code className="clip name">{data.name}</code>
      <code className="clip aside preview">{data.arguments.slice(0, PREVIEW_CHARS)}</code>
      <span className={`tag ${data.status}`}>{t(STATUS_TEXT[data.status])}</span>
    </>
  );
  return (
    <Disclosure className="tool" summary={summary}>
      <pre tabIndex={0}>{data.arguments}</pre>
      <PlainBlocks blocks={data.output} />
    </Disclosure>
  );
}
