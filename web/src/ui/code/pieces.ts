export const PIECE_CHARS = 3000;

const PROSE_BREAKS = ["\n", ". ", "。", " "];
const CODE_BREAKS = ["\n\n", "\n"];

/**
 * Cuts a long text into pieces that are parsed, painted and laid out apart, so that a frame costs the same however long
 * the text has grown. A cut depends only on the text before it, so more text never moves one.
 */
export function piecesOf(text: string, kind: "prose" | "code"): string[] {
  const pieces: string[] = [];
  let from = 0;
  while (text.length - from > PIECE_CHARS) {
    const piece = text.slice(from, from + PIECE_CHARS);
    const mark = (kind === "code" ? CODE_BREAKS : PROSE_BREAKS).find((one) => piece.lastIndexOf(one) > PIECE_CHARS / 4);
    const length = mark === undefined ? piece.replace(/[\ud800-\udbff]$/, "").length : piece.lastIndexOf(mark) + mark.length;
    pieces.push(piece.slice(0, length));
    from += length;
  }
  return [...pieces, text.slice(from)];
}
