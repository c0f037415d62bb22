import { Lexer, type Token } from "marked";

/** More text can change the last block, and can join it to the one before, as a second list item does. */
const OPEN_BLOCKS = 2;

/** Parses a growing text without reading its finished blocks again. These keep their references. */
export class BlockLexer {
  private closedText = "";
  private closed: Token[] = [];

  lex(source: string, growing: boolean): Token[] {
    const text = source.replace(/\r\n?/g, "\n");
    if (!growing || !text.startsWith(this.closedText)) [this.closedText, this.closed] = ["", []];
    // A link may be defined anywhere, so the finished text is read once more as a whole.
    const tail = Lexer.lex(text.slice(this.closedText.length));
    const tokens = [...this.closed, ...tail];
    if (growing) this.close(text, tail);
    return tokens;
  }

  private close(text: string, tail: Token[]): void {
    const firstOpen = tail.filter(({ type }) => type !== "space").at(-OPEN_BLOCKS);
    const done = firstOpen ? tail.slice(0, tail.indexOf(firstOpen)) : [];
    const raw = done.map((token) => token.raw).join("");
    // The lexer does not always keep a block's exact source, and then the place to go on from is unknown.
    if (!text.startsWith(raw, this.closedText.length)) return;
    this.closedText += raw;
    this.closed.push(...done);
  }
}
