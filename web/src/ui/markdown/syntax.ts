import { Lexer, type Links, Marked, type Token, type TokenizerExtension } from "marked";

export interface MathToken {
  type: "math";
  raw: string;
  text: string;
  display: boolean;
}

const DISPLAY = /^(?:\$\$((?:(?!\$\$)[^])+)\$\$|\\\[((?:(?!\\\])[^])+)\\\])/;
/** Pandoc's rule keeps prices and shell variables out: no space just inside the dollars, and no letter or digit after. */
const INLINE = /^(?:\$(?![\s$])((?:\\.|[^\\$`\n])+)(?<![\s/:])\$(?!\w)|\\\((.+?)\\\))/;

function math(source: string, pattern: RegExp): MathToken | undefined {
  const [raw, dollars, brackets] = pattern.exec(source) ?? [];
  return raw === undefined ? undefined : { type: "math", raw, text: dollars ?? brackets ?? "", display: pattern === DISPLAY };
}

const extensions: TokenizerExtension[] = [
  { name: "math", level: "block", tokenizer: (source) => math(source, DISPLAY) },
  { name: "math", level: "inline", start: (source) => /\$|\\[([]/.exec(source)?.index, tokenizer: (source) => math(source, DISPLAY) ?? math(source, INLINE) },
];

const OPTIONS = new Marked({ extensions }).defaults;

/** Finds the blocks alone. What is inside them is parsed when it is painted, and so only when it has changed. */
export function lexBlocks(source: string): { tokens: Token[]; links: Links } {
  const lexer = new Lexer({ ...OPTIONS });
  return { tokens: lexer.blockTokens(source, []), links: lexer.tokens.links };
}

export function lexInline(source: string, links: Links): Token[] {
  const lexer = new Lexer({ ...OPTIONS });
  lexer.tokens.links = links;
  return lexer.inlineTokens(source);
}
