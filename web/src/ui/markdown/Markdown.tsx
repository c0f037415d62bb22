import type { MarkedToken, Token, Tokens } from "marked";
import { parseEntities } from "parse-entities";
import { createElement, Fragment, memo, type ReactNode, useState } from "react";
import { useText } from "../hooks";
import { BlockLexer } from "./block-lexer";

/** Builds elements from tokens and never from HTML, so markup in a reply stays text. */
export const Markdown = memo(function Markdown({ text, growing }: { text: string; growing: boolean }) {
  const [lexer] = useState(() => new BlockLexer());
  return (
    <div className="markdown">
      {lexer.lex(text, growing).map((token, index) => (
        <TopBlock key={index} token={token} />
      ))}
    </div>
  );
});

const TopBlock = memo(function TopBlock({ token }: { token: Token }) {
  return render(token as MarkedToken);
});

function all(tokens: Token[]): ReactNode {
  return tokens.map((token, index) => <Fragment key={index}>{render(token as MarkedToken)}</Fragment>);
}

const decode = (text: string) => (text.includes("&") ? parseEntities(text, { nonTerminated: false }) : text);

function render(token: MarkedToken): ReactNode {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    // The page's own title is the only first-level heading.
    case "heading":
      return createElement(`h${Math.min(token.depth + 1, 6)}`, null, all(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, all(token.tokens));
    case "hr":
    case "br":
      return createElement(token.type);
    case "list":
      return token.ordered ? <ol start={token.start === "" ? 1 : token.start}>{all(token.items)}</ol> : <ul>{all(token.items)}</ul>;
    case "list_item":
      return <li>{all(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "code":
      return <CodeBlock token={token} />;
    case "codespan":
      return <code>{token.text}</code>;
    case "table":
      return <Table token={token} />;
    case "link":
      return <Link href={token.href}>{all(token.tokens)}</Link>;
    case "image":
      return <ImageLink token={token} />;
    case "text":
      return token.tokens ? all(token.tokens) : decode(token.raw);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p className="plain">{token.raw.trimEnd()}</p> : token.raw;
  }
}

function CodeBlock({ token }: { token: Tokens.Code }) {
  const language = token.lang?.split(/\s/)[0];
  return (
    <figure className="code">
      {language && <figcaption>{language}</figcaption>}
      <pre tabIndex={0}>
        <code>{token.text}</code>
      </pre>
    </figure>
  );
}

function Table({ token }: { token: Tokens.Table }) {
  const row = (cells: Tokens.TableCell[], key: number) => (
    <tr key={key}>
      {cells.map((cell, index) => createElement(cell.header ? "th" : "td", { key: index, "data-align": cell.align }, all(cell.tokens)))}
    </tr>
  );
  return (
    <div className="table" tabIndex={0}>
      <table>
        <thead>{row(token.header, 0)}</thead>
        <tbody>{token.rows.map(row)}</tbody>
      </table>
    </div>
  );
}

/** Only web and mail addresses become links. A relative one would point into this service. */
function Link({ href, children }: { href: string; children: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={decode(href)} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** Loading an image would tell its host whatever the model put in the address, so it is only named. */
function ImageLink({ token }: { token: Tokens.Image }) {
  const t = useText();
  return <Link href={token.href}>{`[${t("image")}${token.text && `: ${token.text}`}]`}</Link>;
}
