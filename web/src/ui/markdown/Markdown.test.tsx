import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { BlockLexer } from "./block-lexer";
import { Markdown } from "./Markdown";

const html = (text: string) => renderToStaticMarkup(<Markdown text={text} growing={false} />).slice('<div class="markdown">'.length, -"</div>".length);

test.each([
  ["**a** `<b>` &amp; 1 < 2", "<p><strong>a</strong> <code>&lt;b&gt;</code> &amp; 1 &lt; 2</p>"],
  ["<script>alert(1)</script>", '<p class="plain">&lt;script&gt;alert(1)&lt;/script&gt;</p>'],
  ["a <img src=x> b", "<p>a &lt;img src=x&gt; b</p>"],
  ["[a](javascript:alert(1)) [b](api/session.export)", "<p>a b</p>"],
  ["![cat](https://example.com/c.png)", '<p><a href="https://example.com/c.png" target="_blank" rel="noopener noreferrer">[Image: cat]</a></p>'],
  ["- [x] a\n- b", "<ul><li>☑ a</li><li>b</li></ul>"],
  ["a\0b 🐎", "<p>a\0b 🐎</p>"],
])("%j renders safely", (source, expected) => {
  expect(html(source)).toBe(expected);
});

test("a text that is parsed as it grows gives the blocks of one parse, and keeps the finished ones", () => {
  const source = "# T\n\none\ntwo\n\n1. a\n\n2. b\n\n```js\nx\n\ny\n```\n\n| a |\n|---|\n| b |\n\n> q\n\nend";
  const lexer = new BlockLexer();
  for (let length = 1; length <= source.length; length++) {
    const text = source.slice(0, length);
    expect(lexer.lex(text, true)).toEqual(new BlockLexer().lex(text, false));
  }
  expect(lexer.lex(`${source}!`, true)[0]).toBe(lexer.lex(`${source}!!`, true)[0]);
});
