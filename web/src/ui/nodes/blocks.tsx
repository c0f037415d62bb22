import type { Block } from "../../generated/protocol";
import { Disclosure } from "../controls";

/** Anything that has no rendering of its own. */
export function Unknown({ label, value }: { label: string; value: unknown }) {
  return (
    <Disclosure summary={<code className="clip">{label}</code>}>
      <Json value={value} />
    </Disclosure>
  );
}

function Json({ value }: { value: unknown }) {
  return <pre tabIndex={0}>{JSON.stringify(value, null, 2)}</pre>;
}

/** Text exactly as it was written. */
export function PlainBlocks({ blocks }: { blocks: readonly Block[] }) {
  return blocks.map((block, index) =>
    block.type === "text" ? (
      <p key={index} className="plain">
        {block.text}
      </p>
    ) : (
      <Unknown key={index} label={block.type} value={block} />
    ),
  );
}
