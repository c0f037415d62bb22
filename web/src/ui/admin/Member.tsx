import { ArrowRightLeft, Gauge, Link, Shield, ShieldOff, UserMinus } from "lucide-react";
import { useState } from "react";
import type { Invite, MemberInfo } from "../../generated/protocol";
import { Confirm } from "../controls/Confirm";
import { Dialog } from "../controls/Dialog";
import { Choice, Field, Form } from "../controls/Form";
import { Menu, type MenuItem } from "../controls/Menu";
import { Person } from "../controls/Person";
import { attempt } from "../failures";
import { formatCount } from "../format";
import { useAccount, useText } from "../hooks";

interface MemberProps {
  member: MemberInfo;
  all: MemberInfo[];
  invite: (person: Invite) => Promise<void>;
  changed: () => void;
}

/** A member or a leaver, with what an admin can do about them. */
export function Member({ member: { user, role, standing, roleByRule, monthlyTokens, usedTokens, sessions = 0 }, all, invite, changed }: MemberProps) {
  const t = useText();
  const { team } = useAccount();
  const [asking, setAsking] = useState<"budget" | "remove" | "heir">();
  const closed = () => setAsking(undefined);
  const act = (action: Promise<unknown>) => void attempt(action).then(changed);
  const [userId, left, admin] = [user.id, standing === "left", role === "admin"];

  const offers: [boolean, MenuItem][] = [
    [!left && !(admin && roleByRule), { icon: admin ? ShieldOff : Shield, label: t(admin ? "makeMember" : "makeAdmin"), run: () => act(team.call("tenant/setRole", { userId, role: admin ? "member" : "admin" })) }],
    [!left, { icon: Gauge, label: t("setBudget"), run: () => setAsking("budget") }],
    [left && sessions > 0, { icon: ArrowRightLeft, label: t("handOver"), run: () => setAsking("heir") }],
    [standing !== "active" && user.email !== "", { icon: Link, label: t("inviteAgain"), run: () => act(invite({ email: user.email, role: left ? "member" : role })) }],
    [!left, { icon: UserMinus, label: t("remove"), danger: true, run: () => setAsking("remove") }],
  ];
  const items = offers.flatMap(([offered, item]) => (offered ? [item] : []));
  const heirs = all.filter((other) => other.standing === "active").map(({ user: { id, name, email } }) => [id, email ? `${name} (${email})` : name] as const);
  const used = formatCount(usedTokens);
  const remove = (confirmed: boolean) => {
    closed();
    if (confirmed) act(team.call("tenant/removeMember", { userId }));
  };

  return (
    <li>
      <Person user={user}>
        {admin && !left && <span className="tag">{t(roleByRule ? "adminByRule" : "admin")}</span>}
        {standing === "invited" && <span className="tag running">{t("invited")}</span>}
      </Person>
      <small>{left ? t("sessionCount", { count: sessions }) : t("tokenCount", { count: monthlyTokens === undefined ? used : `${used} / ${formatCount(monthlyTokens)}` })}</small>
      {items.length > 0 && <Menu label={t("actionsFor", { title: user.name })} items={items} />}
      {asking === "remove" && <Confirm title={t("removeNamed", user)} text={t("removeWhat")} action={t("remove")} done={remove} />}
      {asking === "budget" && (
        <Dialog title={t("budgetOf", user)} closed={closed}>
          {(close) => (
            <Form stacked action={t("save")} submit={({ number }) => team.call("tenant/setMemberBudget", { userId, monthlyTokens: number("tokens") }).then(changed).then(close)}>
              <p>{t("ownBudgetWhy")}</p>
              <Field label={t("monthlyTokens")} name="tokens" type="number" min={0} max={Number.MAX_SAFE_INTEGER} defaultValue={monthlyTokens} />
            </Form>
          )}
        </Dialog>
      )}
      {asking === "heir" && (
        <Dialog title={t("handOverOf", user)} closed={closed}>
          {(close) => (
            <Form stacked action={t("handOver")} submit={({ text }) => team.call("tenant/handOver", { from: userId, to: text("to") }).then(changed).then(close)}>
              <p>{t("handOverWhat")}</p>
              <Choice label={t("newOwner")} name="to" required options={[["", ""], ...heirs]} />
            </Form>
          )}
        </Dialog>
      )}
    </li>
  );
}
