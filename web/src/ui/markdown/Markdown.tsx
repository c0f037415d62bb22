import type { Token, Tokens } from "marked";
import { createElement, memo, type ReactNode, useState } from "react";
import { Code } from "../code/Code";
import { CopyButton } from "../controls/CopyButton";
import { type Block, BlockLexer } from "./block-lexer";
import { Formula } from "./Formula";
import { Inline, LinksContext } from "./Inline";
import type { MathToken } from "./syntax";

/** Builds elements from tokens and never from HTML, so markup in a reply stays text. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const [lexer] = useState(() => new BlockLexer());
  const blocks = lexer.lex(text);
  return (
    <div className="markdown">
      <LinksContext value={lexer.links}>{all(blocks)}</LinksContext>
    </div>
  );
});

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

function List({ parts }: { parts: Tokens.List[] }) {
  const items = parts.map((part, index) => <Items key={index} part={part} />);
  const start = parts[0]?.start;
  return parts[0]?.ordered ? <ol start={start === "" ? 1 : start}>{items}</ol> : <ul>{items}</ul>;
}

/** An item's first paragraph is bare, so that it looks the same whether the list turns out tight or loose. */
const Items = memo(function Items({ part }: { part: Tokens.List }) {
  return part.items.map(({ tokens, task, checked }, index) => {
    const blocks = (tokens as Block[]).filter(({ type }) => type !== "checkbox");
    const first = blocks[0]?.type === "text" || blocks[0]?.type === "paragraph" ? blocks[0].text : undefined;
    return (
      <li key={index}>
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
