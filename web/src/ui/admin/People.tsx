import { useCallback, useState } from "react";
import type { Invite, TenantRole } from "../../generated/protocol";
import { Secret } from "../controls/Copyable";
import { Choice, Field, Form } from "../controls/Form";
import { Loaded, useLoad } from "../controls/load";
import { useAccount, useText } from "../hooks";
import { absolute } from "../route";
import { Section } from "../settings/Section";
import { Member } from "./Member";

const FIRST_ROWS = 50;

export function People() {
  const t = useText();
  const { me, team, identity } = useAccount();
  const load = useLoad(useCallback(async () => (await team.call("tenant/members", {})).items, [team]));
  const [invited, setInvited] = useState<{ email: string; link?: string }>();
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(FIRST_ROWS);
  const changed = () => {
    load.again();
    void identity.refresh();
  };
  const invite = async (person: Invite) => {
    setInvited(undefined);
    setInvited({ email: person.email, link: (await team.call("tenant/invite", person)).link });
    load.again();
  };
  const all = load.value ?? [];
  const matching = all.filter(({ user }) => `${user.name} ${user.email}`.toLowerCase().includes(filter.trim().toLowerCase()));
  const [members, leavers] = [matching.filter(({ standing }) => standing !== "left"), matching.filter(({ standing }) => standing === "left")];
  const list = (people: typeof all) => (
    <>
      <ul className="card rows">
        {people.slice(0, limit).map((member) => (
          <Member key={member.user.id} member={member} all={all} invite={invite} changed={changed} />
        ))}
      </ul>
      {people.length > limit && (
        <button className="more" onClick={() => setLimit(limit * 4)}>
          {t("moreSessions")}
        </button>
      )}
    </>
  );
  return (
    <>
      <Section title={t("inviteTitle")} why={t("inviteWhy", me)}>
        <Form action={t("invite")} after="reset" submit={({ text }) => invite({ email: text("email"), role: text("role") as TenantRole })}>
          <Field label={t("email")} name="email" inputMode="email" required placeholder="name@example.com" />
          <Choice label={t("role")} name="role" options={[["member", t("member")], ["admin", t("admin")]]} />
        </Form>
        {invited?.link !== undefined && <Secret label={t("invitationLink")} hint={t("invitationHint", { email: invited.email })} value={absolute(invited.link)} />}
        {invited && invited.link === undefined && (
          <p className="secret" role="status">
            {t("invitedNoLink", { email: invited.email })}
          </p>
        )}
      </Section>
      <Section title={t("members")} why={t("membersWhy")}>
        {all.length > 8 && <input className="field" type="search" aria-label={t("findPerson")} placeholder={t("findPerson")} value={filter} onChange={({ target }) => setFilter(target.value)} />}
        <Loaded load={load}>{() => (members.length > 0 ? list(members) : <p className="card nothing">{t("noHits")}</p>)}</Loaded>
      </Section>
      {leavers.length > 0 && (
        <Section title={t("leavers")} why={t("leaversWhy")}>
          {list(leavers)}
        </Section>
      )}
    </>
  );
}
