import type { Links, MarkedToken, Token, Tokens } from "marked";
import { lexBlocks } from "./syntax";

/** More text can change the last block, and can join it to the one before, as a second list item does. */
const OPEN_BLOCKS = 2;
/** The items or rows that a list or a table has before its finished ones are set aside. */
export const PART_SIZE = 40;

/** A long list or table in parts, each of which keeps its reference once it is finished. */
export interface Joined {
  type: "joined";
  raw: string;
  parts: (Tokens.List | Tokens.Table)[];
}

export type Block = MarkedToken | Joined;

/** Parses a growing text without reading its finished blocks again. These keep their references. */
export class BlockLexer {
  links: Links = Object.create(null) as Links;
  private closedText = "";
  private closed: Block[] = [];
  /** The finished parts of the block that goes on at the end of `closedText`, and the lines that restart it. */
  private open: { parts: Joined["parts"]; header: string } | undefined;

  lex(source: string): Block[] {
    const text = source.replace(/\r\n?/g, "\n");
    if (!text.startsWith(this.closedText)) [this.closedText, this.closed, this.open] = ["", [], undefined];
    const header = this.open?.header ?? "";
    // A slice keeps its whole string alive. Without the copy, each block would hold the reply as it was when that block ended.
    const rest = structuredClone(header + text.slice(this.closedText.length));
    const { tokens, links } = lexBlocks(rest);
    const changed = Object.keys(links).some((name) => JSON.stringify(links[name]) !== JSON.stringify(this.links[name]));
    if (changed) this.links = Object.assign(Object.create(null) as Links, this.links, links);
    const tail = tokens.map((token, index) => this.join(token, index === 0));
    const blocks = [...this.closed, ...tail];
    this.close(rest, header, tail);
    return blocks;
  }

  private join(token: Token, first: boolean): Block {
    const block = token as MarkedToken;
    if (block.type !== "list" && block.type !== "table") return block;
    return { type: "joined", raw: block.raw, parts: [...((first && this.open?.parts) || []), block] };
  }

  private close(rest: string, header: string, tail: Block[]): void {
    const solid = tail.filter(({ type }) => type !== "space");
    const last = solid.at(-1);
    const part = last?.type === "joined" ? finishedPart(last) : undefined;
    // A block that is well under way can no longer join the one before it.
    const firstOpen = part ? last : solid.at(-OPEN_BLOCKS);
    const done = firstOpen ? tail.slice(0, tail.indexOf(firstOpen)) : [];
    const raw = done.map((block) => block.raw).join("") + (part?.raw ?? "");
    // The lexer does not always keep a block's exact source, and then the place to go on from is unknown.
    if (raw.length <= header.length || !rest.startsWith(raw)) return;
    this.closedText += raw.slice(header.length);
    this.closed.push(...done);
    this.open = part;
  }
}

/** All of a long list or table but its last two items, which more text may still change. */
function finishedPart({ parts }: Joined): { raw: string; parts: Joined["parts"]; header: string } | undefined {
  const block = parts.at(-1);
  if (!block || (block.type === "list" ? block.items : block.rows).length < PART_SIZE) return undefined;
  if (block.type === "list") {
    const items = block.items.slice(0, -2);
    return { raw: items.map((item) => item.raw).join(""), parts: parts.with(-1, { ...block, items }), header: "" };
  }
  const rows = block.rows.slice(0, -2);
  const lines = block.raw.split(/(?<=\n)/);
  return { raw: lines.slice(0, 2 + rows.length).join(""), parts: parts.with(-1, { ...block, rows }), header: lines.slice(0, 2).join("") };
}
