import { Building2, X } from "lucide-react";
import { useCallback, useState } from "react";
import type { SessionRole, Subject } from "../../generated/protocol";
import { IconButton } from "../controls";
import { useAction } from "../controls/action";
import { Copyable } from "../controls/Copyable";
import { Dialog } from "../controls/Dialog";
import { Loaded, useLoad } from "../controls/load";
import { Person } from "../controls/Person";
import { useAccount, useStore, useText } from "../hooks";
import { absolute, hrefOf } from "../route";
import { PeopleSearch } from "./PeopleSearch";

const GUEST_ROLES = ["viewer", "prompter", "approver"] as const;

/** Who has access. Only the owner can change it. */
export function ShareDialog({ sessionId, title, closed }: { sessionId: string; title: string; closed: () => void }) {
  const t = useText();
  const { me, sessions } = useAccount();
  useStore(sessions.list.state);
  const row = sessions.list.row(sessionId);
  const load = useLoad(useCallback(() => sessions.shares(sessionId), [sessions, sessionId]), { version: row?.version });
  const { run, problem } = useAction();
  const [offered, setOffered] = useState<SessionRole>("viewer");
  const mine = (load.value ?? row)?.role === "owner";
  const share = (subject: Subject, role: SessionRole | null) => run(sessions.share(sessionId, subject, role)).finally(load.again);
  const remove = (id: string, button: Element) => {
    // The button that was pressed is about to go.
    button.closest("dialog")?.querySelector("input")?.focus();
    void share({ kind: "user", id }, null);
  };
  const roleOf = (name: string, subject: Subject, role: SessionRole | undefined) =>
    mine ? <RoleSelect label={t("roleOf", { name })} value={role} none={subject.kind === "tenant"} pick={(next) => void share(subject, next)} /> : <small>{t(role ?? "noAccess")}</small>;

  return (
    <Dialog title={mine ? t("shareTitle", { title }) : t("whoHasAccess")} closed={closed}>
      {() => (
        <>
          {mine && (
            <div className="inviting">
              <PeopleSearch except={[me.user.id, ...(load.value?.guests ?? []).map(({ user }) => user.id)]} add={(subject) => share(subject, offered)} />
              <RoleSelect label={t("roleToGive")} value={offered} pick={(role) => setOffered(role ?? "viewer")} />
            </div>
          )}
          {problem}
          <Loaded load={load}>
            {({ owner, guests, tenant }) => (
              <ul className="rows guests" aria-label={t("whoHasAccess")}>
                <li>
                  <Person user={owner} />
                  <small>{t("owner")}</small>
                </li>
                {guests.map(({ user, role }) => (
                  <li key={user.id}>
                    <Person user={user} />
                    {mine && <IconButton icon={X} label={t("removeNamed", user)} onClick={({ currentTarget }) => remove(user.id, currentTarget)} />}
                    {roleOf(user.name, { kind: "user", id: user.id }, role)}
                  </li>
                ))}
                <li>
                  <span className="initial">
                    <Building2 aria-hidden />
                  </span>
                  <strong className="clip spacer">{t("everybodyIn", me)}</strong>
                  {roleOf(t("everybodyIn", me), { kind: "tenant" }, tenant)}
                </li>
              </ul>
            )}
          </Loaded>
          <dl className="roles">
            {GUEST_ROLES.map((role) => (
              <div key={role}>
                <dt>{t(role)}</dt>
                <dd>{t(`${role}Can`)}</dd>
              </div>
            ))}
          </dl>
          <Copyable label={t("sessionLink")} copy={t("copyLink")} value={absolute(hrefOf(sessionId))} />
          <small>{t("linkWorksFor")}</small>
        </>
      )}
    </Dialog>
  );
}

function RoleSelect({ label, value, none, pick }: { label: string; value: SessionRole | undefined; none?: boolean; pick: (role: SessionRole | null) => void }) {
  const t = useText();
  return (
    <select className="field" aria-label={label} value={value ?? ""} onChange={({ target }) => pick(GUEST_ROLES.find((role) => role === target.value) ?? null)}>
      {none && <option value="">{t("noAccess")}</option>}
      {GUEST_ROLES.map((role) => (
        <option key={role} value={role}>
          {t(role)}
        </option>
      ))}
    </select>
  );
}
