import { Initial } from "../controls/Person";
import { useSession, useStore, useText } from "../hooks";

const SHOWN = 3;

export function Presence() {
  const t = useText();
  const people = useStore(useSession().presence);
  if (people.length < 2) return null;
  const names = t("alsoHere", { names: people.map(({ name }) => name).join(", ") });
  return (
    <span className="people" role="img" aria-label={names} title={names}>
      {people.slice(0, SHOWN).map(({ id, name }) => (
        <Initial key={id} name={name} />
      ))}
      {people.length > SHOWN && <small>+{people.length - SHOWN}</small>}
    </span>
  );
}
