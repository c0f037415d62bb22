import type { Links, MarkedToken, Token, Tokens } from "marked";
import { parseEntities } from "parse-entities";
import { createContext, createElement, Fragment, memo, type ReactNode, use } from "react";
import { piecesOf } from "../code/pieces";
import { OutsideLink } from "../controls";
import { useText } from "../hooks";
import { Formula } from "./Formula";
import { lexInline, type MathToken } from "./syntax";

export const LinksContext = createContext<Links>({});

const Piece = memo(function Piece({ text }: { text: string }) {
  return all(lexInline(text, use(LinksContext)));
});

/** The text of a paragraph, a heading, an item or a cell. */
export function Inline({ text }: { text: string }) {
  const pieces = piecesOf(text, "prose");
  if (pieces.length === 1) return <Piece text={text} />;
  return pieces.map((piece, index) => (
    <span key={index} className="piece">
      <Piece text={piece} />
    </span>
  ));
}

function all(tokens: Token[]): ReactNode {
  return tokens.map((token, index) => <Fragment key={index}>{render(token as MarkedToken)}</Fragment>);
}

const decode = (text: string) => (text.includes("&") ? parseEntities(text, { nonTerminated: false }) : text);

function render(token: MarkedToken | MathToken): ReactNode {
  switch (token.type) {
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, all(token.tokens));
    case "br":
      return <br />;
    case "codespan":
      return <code>{token.text}</code>;
    case "math":
      return <Formula source={token.text} display={token.display} />;
    case "link":
      return <OutsideLink href={decode(token.href)}>{all(token.tokens)}</OutsideLink>;
    case "image":
      return <ImageLink token={token} />;
    case "text":
      return decode(token.raw);
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

/** Loading an image would tell its host whatever the model put in the address, so it is only named. */
function ImageLink({ token }: { token: Tokens.Image }) {
  const t = useText();
  return <OutsideLink href={decode(token.href)}>{`[${t("image")}${token.text && `: ${token.text}`}]`}</OutsideLink>;
}
