import type { Token, Tokens } from "marked";
import { createElement, memo, type ReactNode, useState } from "react";
import { shallowEqual } from "../../runtime/store";
import { Code } from "../code/Code";
import { CopyButton } from "../controls/CopyButton";
import { type Block, BlockLexer } from "./block-lexer";
import { Formula } from "./Formula";
import { Inline, LinksContext } from "./Inline";
import type { MathToken } from "./syntax";

const GROUP_BLOCKS = 24;

/** Builds elements from tokens and never from HTML, so markup in a reply stays text. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const [lexer] = useState(() => new BlockLexer());
  const blocks = lexer.lex(text).filter(({ type }) => type !== "space" && type !== "def");
  const groups = Array.from({ length: Math.ceil(blocks.length / GROUP_BLOCKS) }, (_, index) => blocks.slice(index * GROUP_BLOCKS, (index + 1) * GROUP_BLOCKS));
  return (
    <div className="markdown">
      <LinksContext value={lexer.links}>
        {groups.map((group, index) => (
          <Group key={index} blocks={group} />
        ))}
      </LinksContext>
    </div>
  );
});

/** React and the browser both pass over a finished group in one step. */
const Group = memo(
  function Group({ blocks }: { blocks: Block[] }) {
    return <div>{all(blocks)}</div>;
  },
  (before, after) => shallowEqual(before.blocks, after.blocks),
);

function all(blocks: (Block | Token)[]): ReactNode {
  return blocks.map((block, index) => <BlockView key={index} block={block as Block} />);
}

const BlockView = memo(function BlockView({ block }: { block: Block | MathToken }): ReactNode {
  switch (block.type) {
    case "paragraph":
      return createElement("p", null, <Inline text={block.text} />);
    // The page's own title is the only first-level heading.
    case "heading":
      return createElement(`h${Math.min(block.depth + 1, 6)}`, null, <Inline text={block.text} />);
    case "text":
      return <Inline text={block.text} />;
    case "blockquote":
      return <blockquote>{all(block.tokens)}</blockquote>;
    case "hr":
      return <hr />;
    case "joined":
      return block.parts[0]?.type === "list" ? <List parts={block.parts as Tokens.List[]} /> : <Table parts={block.parts as Tokens.Table[]} />;
    case "list":
      return <List parts={[block]} />;
    case "table":
      return <Table parts={[block]} />;
    case "code":
      return <CodeBlock token={block} />;
    case "math":
      return <Formula source={block.text} display />;
    case "html":
      return <p className="plain">{block.raw.trimEnd()}</p>;
    default:
      return null;
  }
});

/** Each part is a list element of its own, since the browser lays out all items of one again when it gains another. */
function List({ parts }: { parts: Tokens.List[] }) {
  const first = parts[0]?.start === "" ? 1 : (parts[0]?.start ?? 1);
  return parts.map((part, index) => {
    const start = parts.slice(0, index).reduce((sum, { items }) => sum + items.length, first);
    const className = index < parts.length - 1 ? "finished" : undefined;
    return createElement(part.ordered ? "ol" : "ul", { key: index, start: part.ordered ? start : undefined, className }, <Items part={part} />);
  });
}

/** An item's first paragraph is bare, so that it looks the same whether the list turns out tight or loose. */
const Items = memo(function Items({ part }: { part: Tokens.List }) {
  return part.items.map(({ tokens, task, checked }, index) => {
    const blocks = (tokens as Block[]).filter(({ type }) => type !== "checkbox");
    const first = blocks[0]?.type === "text" || blocks[0]?.type === "paragraph" ? blocks[0].text : undefined;
    return (
      <li key={index} className={task ? "task" : undefined}>
        {task && (checked ? "☑ " : "☐ ")}
        {first !== undefined && <Inline text={task ? first.replace(/^\[[ xX]\] +/, "") : first} />}
        {all(first === undefined ? blocks : blocks.slice(1))}
      </li>
    );
  });
});

function cells(row: Tokens.TableCell[], key: number) {
  return <tr key={key}>{row.map((cell, index) => createElement(cell.header ? "th" : "td", { key: index, "data-align": cell.align }, <Inline text={cell.text} />))}</tr>;
}

const Rows = memo(function Rows({ part }: { part: Tokens.Table }) {
  return part.rows.map(cells);
});

function Table({ parts }: { parts: Tokens.Table[] }) {
  return (
    <div className="table" tabIndex={0}>
      <table>
        <thead>{cells(parts[0]?.header ?? [], 0)}</thead>
        <tbody>
          {parts.map((part, index) => (
            <Rows key={index} part={part} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function CodeBlock({ token }: { token: Tokens.Code }) {
  const language = token.lang?.split(/\s/)[0];
  return (
    <figure className="code">
      <figcaption>
        <span className="clip">{language}</span>
        <CopyButton text={token.text} />
      </figcaption>
      <Code text={token.text} language={language} />
    </figure>
  );
}
