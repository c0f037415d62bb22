import { type KeyboardEvent, useCallback, useId, useState } from "react";
import type { Subject } from "../../generated/protocol";
import { useLoad } from "../controls/load";
import { Person } from "../controls/Person";
import { explain } from "../failures";
import { useAccount, useText } from "../hooks";
import { composing } from "../keys";

const SHOWN = 5;

/** Finds members of the tenant by name or email. `add` says whether it worked. */
export function PeopleSearch({ except, add }: { except: string[]; add: (subject: Subject) => Promise<boolean> }) {
  const t = useText();
  const listId = useId();
  const { team } = useAccount();
  const [{ text, chosen, open }, setState] = useState({ text: "", chosen: 0, open: false });
  const query = text.trim();
  const load = useLoad(useCallback(() => team.call("tenant/people", { query }), [team, query]), { delayMs: 120 });
  const found = open && !load.stale ? (load.value?.items ?? []).filter(({ id }) => !except.includes(id)).slice(0, SHOWN) : [];

  const take = async (subject: Subject) => {
    setState({ text: "", chosen: 0, open: false });
    if (!(await add(subject))) setState((now) => ({ ...now, text: now.text || text }));
  };
  const pressed = (event: KeyboardEvent) => {
    const { key } = event;
    const person = found[chosen];
    if (composing(event)) return;
    if (key === "Enter" && person) void take({ kind: "user", id: person.id });
    else if (key === "Enter" && query.includes("@")) void take({ kind: "user", email: query });
    else if (key === "ArrowDown" || key === "ArrowUp") setState({ text, open: true, chosen: (chosen + (key === "ArrowUp" ? found.length - 1 : 1)) % found.length || 0 });
    else if (key === "Escape" && open) setState({ text, chosen: 0, open: false });
    else return;
    event.preventDefault();
  };

  return (
    <div className="people-search">
      <input
        className="field"
        role="combobox"
        autoComplete="off"
        autoCapitalize="off"
        aria-label={t("addPeople")}
        aria-autocomplete="list"
        aria-expanded={found.length > 0}
        aria-controls={found.length > 0 ? listId : undefined}
        aria-activedescendant={found[chosen] && `${listId}${chosen}`}
        placeholder={t("addPeople")}
        value={text}
        onChange={({ target }) => setState({ text: target.value, chosen: 0, open: true })}
        onClick={() => setState({ text, chosen, open: true })}
        onBlur={() => setState({ text, chosen: 0, open: false })}
        onKeyDown={pressed}
      />
      {found.length > 0 && (
        <ul id={listId} className="suggestions" role="listbox" aria-label={t("people")} onMouseDown={(event) => event.preventDefault()}>
          {found.map((person, index) => (
            <li key={person.id} id={`${listId}${index}`} role="option" aria-selected={index === chosen} onClick={() => void take({ kind: "user", id: person.id })}>
              <Person user={person} />
            </li>
          ))}
        </ul>
      )}
      {open && !load.stale && found.length === 0 && (
        <p className="suggestions remark" role="status">
          {load.error ? explain(load.error, t) : t("nobodyFound")}
        </p>
      )}
    </div>
  );
}
