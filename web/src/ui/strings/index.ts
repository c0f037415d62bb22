import { ACCOUNT } from "./account";
import { ADMIN } from "./admin";
import { AUDIT_ACTIONS } from "./audit";
import { CHAT } from "./chat";
import { DOCK } from "./dock";
import { PANELS } from "./panels";
import { SHARING } from "./sharing";
import { SHELL } from "./shell";

export type Language = "en" | "zh";

/** Every text of the page. `{name}` marks a value, and `` `code` `` is set as code by `Phrase`. */
export const STRINGS = { ...SHELL, ...CHAT, ...DOCK, ...PANELS, ...SHARING, ...ACCOUNT, ...ADMIN, ...AUDIT_ACTIONS } as const satisfies Record<string, Record<Language, string>>;

export type StringKey = keyof typeof STRINGS;

type Names<Text> = Text extends `${string}{${infer Name}}${infer Rest}` ? Name | Names<Rest> : never;
type Values<Key extends StringKey> = [Names<(typeof STRINGS)[Key]["en"]>] extends [never]
  ? []
  : [values: Record<Names<(typeof STRINGS)[Key]["en"]>, string | number>];

export type Translate = <Key extends StringKey>(key: Key, ...values: Values<Key>) => string;

export function translator(language: Language): Translate {
  return (key, ...[values]) => STRINGS[key][language].replace(/\{(\w+)\}/g, (_, name: string) => String((values as Record<string, unknown>)[name]));
}
