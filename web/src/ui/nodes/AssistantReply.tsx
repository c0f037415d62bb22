import type { Block } from "../../generated/protocol";
import type { AssistantData } from "../../runtime/nodes/assistant";
import { Disclosure } from "../controls";
import { useText } from "../hooks";
import { Markdown } from "../markdown/Markdown";
import { PlainText, Unknown } from "./blocks";

const PREVIEW_CHARS = 200;

export function AssistantReply({ data: { blocks, status } }: { data: AssistantData }) {
  const streaming = status === "streaming";
  return (
    <article className="reply" aria-busy={streaming}>
      {blocks.map((block, index) => (
        <ReplyBlock key={index} name={String(index)} block={block} growing={streaming && index === blocks.length - 1} />
      ))}
    </article>
  );
}

function ReplyBlock({ name, block, growing }: { name: string; block: Block; growing: boolean }) {
  const label: string = block.type;
  switch (block.type) {
    case "text":
      return <Markdown text={block.text} />;
    case "reasoning":
      return block.text && <Reasoning name={name} text={block.text} growing={growing} />;
    case "tool-call":
      return null;
    default:
      return <Unknown label={label} value={block} />;
  }
}

function Reasoning({ name, text, growing }: { name: string; text: string; growing: boolean }) {
  const t = useText();
  const preview = growing ? text.slice(-PREVIEW_CHARS).trim().split("\n").at(-1) : text.slice(0, PREVIEW_CHARS);
  const summary = (
    <>
      {t(growing ? "thinking" : "reasoning")}
      <span className="clip aside preview" aria-hidden>
        {preview}
      </span>
    </>
  );
  return (
    <Disclosure name={name} summary={summary}>
      <PlainText text={text} />
    </Disclosure>
  );
}
