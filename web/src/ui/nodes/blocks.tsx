import { File } from "lucide-react";
import { use, useState } from "react";
import type { Attachment, Block } from "../../generated/protocol";
import { piecesOf } from "../code/pieces";
import { Disclosure } from "../controls";
import { formatBytes } from "../format";
import { SessionContext, useText } from "../hooks";

/** Anything that has no rendering of its own. */
export function Unknown({ label, value }: { label: string; value: unknown }) {
  return (
    <Disclosure name={label} summary={<code className="clip">{label}</code>}>
      <Json value={value} />
    </Disclosure>
  );
}

export function Json({ value }: { value: unknown }) {
  return (
    <pre className="output" tabIndex={0}>
      {JSON.stringify(value, null, 2)}
    </pre>
  );
}

/** Text exactly as it was written. A long one may scroll, so the keyboard can reach it. */
export function PlainText({ text }: { text: string }) {
  return (
    <p className="plain" dir="auto" tabIndex={text.length > 400 || text.split("\n").length > 12 ? 0 : undefined}>
      {piecesOf(text, "prose").map((piece, index) => (
        <span key={index} className="piece">
          {piece}
        </span>
      ))}
    </p>
  );
}

function Attached({ attachment: { attachmentId, name, bytes, width, height }, image }: { attachment: Attachment; image: boolean }) {
  const t = useText();
  const url = use(SessionContext)?.workspace.blobUrl(attachmentId);
  const [broken, setBroken] = useState(false);
  const label = name ?? t(image ? "image" : "download");
  return image && !broken ? (
    <a className="picture" href={url} download={label}>
      <img src={url} alt={label} width={width} height={height} onError={() => setBroken(true)} />
    </a>
  ) : (
    <a className="chip" href={url} download={label}>
      <File aria-hidden />
      <span className="clip">{label}</span>
      {bytes !== undefined && <small>{formatBytes(bytes)}</small>}
    </a>
  );
}

export function PlainBlocks({ blocks }: { blocks: readonly Block[] }) {
  return blocks.map((block, index) => {
    if (block.type === "text") return <PlainText key={index} text={block.text} />;
    if (block.type === "image" || block.type === "file") return <Attached key={index} attachment={block.attachment} image={block.type === "image"} />;
    return <Unknown key={index} label={block.type} value={block} />;
  });
}
