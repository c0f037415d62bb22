import { File, type LucideIcon, MessagesSquare, SquareSlash } from "lucide-react";
import { useCallback } from "react";
import type { Enclosure } from "../../runtime/model/enclosure";
import type { Session } from "../../runtime/model/session";
import { useLoad } from "../controls/load";
import { useAccount, useText } from "../hooks";
import { titleOf } from "../sidebar/rows";
import { mention, type Trigger } from "./trigger";

export interface Suggestion {
  icon: LucideIcon;
  label: string;
  detail?: string;
  /** Takes the place of the word that was being typed. */
  insert: string;
  enclosure?: Enclosure;
}

const MOST_FILES = 8;
const MOST_SESSIONS = 4;
/** The server describes its commands in English alone, which serves for one that is not listed here. */
const DESCRIPTIONS: Partial<Record<string, `command${"Compact" | "Permission" | "Model"}`>> = { compact: "commandCompact", permission: "commandPermission", model: "commandModel" };

/** An answer may be a keystroke behind, so it is filtered again by what is typed now. */
export function useSuggestions(session: Session | undefined, trigger: Trigger | undefined): Suggestion[] {
  const t = useText();
  const { list } = useAccount().sessions;
  const [sign, query] = [trigger?.sign, trigger?.query.toLowerCase() ?? ""];
  const commands = useLoad(useCallback(async () => (sign === "/" ? session?.agent.commands() : undefined), [session, sign]));
  const files = useLoad(useCallback(async () => (sign === "@" ? session?.workspace.find(query) : undefined), [session, sign, query]), { delayMs: 80 });
  const holds = (text: string) => text.toLowerCase().includes(query);

  if (sign === undefined) return [];
  if (sign === "/") {
    const named = (commands.value ?? []).filter(({ name }) => name.startsWith(query));
    return named.map(({ name, description, input }) => {
      const known = DESCRIPTIONS[name];
      return { icon: SquareSlash, label: `/${name} ${input?.hint ?? ""}`.trim(), detail: known ? t(known) : description, insert: `/${name} ` };
    });
  }
  const paths = (files.value?.paths ?? []).filter(holds).slice(0, MOST_FILES);
  const rows = list.state.get().rows.filter((row) => row.sessionId !== session?.id && !row.blank && holds(titleOf(row, t)));
  return [
    ...paths.map((path) => ({ icon: File, label: path, insert: mention(path) })),
    ...rows.slice(0, MOST_SESSIONS).map((row): Suggestion => {
      const name = titleOf(row, t);
      return { icon: MessagesSquare, label: name, detail: t("session"), insert: "", enclosure: { kind: "session", id: row.sessionId, name } };
    }),
  ];
}
