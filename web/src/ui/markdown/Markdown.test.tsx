import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { PIECE_CHARS, piecesOf } from "../code/pieces";
import { type Block, BlockLexer, PART_SIZE } from "./block-lexer";
import { Markdown } from "./Markdown";

const html = (text: string) => renderToStaticMarkup(<Markdown text={text} />).slice('<div class="markdown"><div>'.length, -"</div></div>".length);

test.each([
  ["**a** `<b>` &amp; 1 < 2", "<p><strong>a</strong> <code>&lt;b&gt;</code> &amp; 1 &lt; 2</p>"],
  ["<script>alert(1)</script>", '<p class="plain">&lt;script&gt;alert(1)&lt;/script&gt;</p>'],
  ["a <img src=x> b", "<p>a &lt;img src=x&gt; b</p>"],
  ["[a](javascript:alert(1)) [b](api/session.export)", "<p>a b</p>"],
  ["![cat](https://example.com/c.png)", '<p><a href="https://example.com/c.png" target="_blank" rel="noopener noreferrer">[Image: cat]</a></p>'],
  ["- [x] a\n- b", '<ul><li class="task">☑ a</li><li>b</li></ul>'],
  ["- [ ] a\n\n- b", '<ul><li class="task">☐ a</li><li>b</li></ul>'],
  ["[a][x] [constructor]\n\n[x]: https://e.com", '<p><a href="https://e.com" target="_blank" rel="noopener noreferrer">a</a> [constructor]</p>'],
  ["$5 or $6, and $HOME/$USER", "<p>$5 or $6, and $HOME/$USER</p>"],
  ["a $x_1$ \\(y\\)", '<p>a <span class="formula"></span> <span class="formula"></span></p>'],
  ["$$\na\n- b\n$$", '<span class="formula display" tabindex="0"></span>'],
  ["a\0b 🐎", "<p>a\0b 🐎</p>"],
])("%j renders safely", (source, expected) => {
  expect(html(source)).toBe(expected);
});

/** What a reader sees of the blocks, however a list or a table is parted. */
function outline(blocks: Block[]): unknown[] {
  return blocks.flatMap((block): unknown[] => {
    if (block.type !== "joined") return block.type === "space" ? [] : [block.raw.trim()];
    return [block.parts.flatMap((part) => (part.type === "list" ? part.items : part.rows.flat()).map(({ text }) => text.trim()))];
  });
}

const many = (line: (index: number) => string) => Array.from({ length: 2 * PART_SIZE + 9 }, (_, index) => line(index)).join("");

test.each([
  ["mixed blocks", "# T\n\none\ntwo\n\n1. a\n\n2. b\n\n```js\nx\n\ny\n```\n\n| a |\n|---|\n| b |\n\n> q\n\nend", 1],
  ["a long list", `intro\n\n${many((index) => `- i${index}\n${index % 7 ? "" : "  - in\n"}`)}\nafter\n\n- new\n\nend`, 3],
  ["a long loose list", `${many((index) => `${index + 1}. i\n\n`)}end\n\nmore\n\nlast`, 3],
  ["a long table", `| a | b |\n|---|--:|\n${many((index) => `| ${index} | x |\n`)}\nafter\n\nmore\n\nend`, 3],
])("%s, parsed as the text grows, give what one parse gives, and finished blocks are kept", (_, source, stride) => {
  const lexer = new BlockLexer();
  for (let length = 1; length <= source.length; length += stride) {
    const text = source.slice(0, length);
    expect(outline(lexer.lex(text))).toEqual(outline(new BlockLexer().lex(text)));
  }
  lexer.lex(source);
  const blocks = lexer.lex(`${source}!`);
  expect(lexer.lex(`${source}!!`)[0]).toBe(blocks[0]);
  expect(blocks.some((block) => block.type === "joined" && block.parts.length > 1)).toBe(stride > 1);
});

test("pieces add up to the text, split no character, and stay put as it grows", () => {
  const text = `${"word ".repeat(PIECE_CHARS / 2)}x${"🐎".repeat(PIECE_CHARS)}`;
  const pieces = piecesOf(text, "prose");
  expect(pieces.join("")).toBe(text);
  expect(pieces.filter((piece) => piece.length > PIECE_CHARS || /\p{Surrogate}/u.test(piece))).toEqual([]);
  expect(piecesOf(text.slice(0, 2.5 * PIECE_CHARS), "prose").slice(0, 2)).toEqual(pieces.slice(0, 2));
});
