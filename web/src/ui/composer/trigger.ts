/** The word before the caret, if it asks for suggestions. */
export interface Trigger {
  sign: "/" | "@";
  query: string;
  from: number;
  to: number;
}

/** `/` counts at the very start. `@` counts unless it is part of a word, as in a mail address. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const start = Math.max(0, caret - 300);
  const before = text.slice(start, caret);
  const word = (start === 0 ? /^\/[\w-]*$/.exec(before) : null) ?? /(?<![\w@.-])@[^\s@]*$/.exec(before);
  return word ? { sign: word[0].startsWith("/") ? "/" : "@", query: word[0].slice(1), from: start + word.index, to: caret } : undefined;
}

export function mention(path: string): string {
  return /\s/.test(path) ? `@"${path}" ` : `@${path} `;
}
