import { KeyRound, Link, MonitorSmartphone } from "lucide-react";
import { useState } from "react";
import type { CredentialInfo } from "../../generated/protocol";
import { CallError } from "../../runtime/call-error";
import { useAction } from "../controls/action";
import { Confirm } from "../controls/Confirm";
import { Secret } from "../controls/Copyable";
import { Field, Form, type Values } from "../controls/Form";
import { Loaded, useLoad } from "../controls/load";
import { attempt } from "../failures";
import { useAccount, useText } from "../hooks";
import { absolute } from "../route";
import { useFormats } from "../time";
import { deviceName } from "./device";
import { Section } from "./Section";

const ICONS = { "sign-in": MonitorSmartphone, link: Link, token: KeyRound };

export function Credentials() {
  const t = useText();
  const { identity } = useAccount();
  const load = useLoad(identity.credentials);
  const [link, setLink] = useState<string>();
  const [token, setToken] = useState<string>();
  const linking = useAction();

  const makeLink = async () => {
    try {
      setLink(absolute(await identity.createLink()));
    } catch (cause) {
      throw CallError.from(cause).code === "gateway/forbidden" ? new CallError("gateway/forbidden", t("noLinkWithProvider")) : cause;
    }
    load.again();
  };
  const makeToken = async ({ text, number }: Values) => {
    setToken((await identity.createToken({ name: text("name"), expiresInDays: number("days") })).token);
    load.again();
  };
  const list = (tokens: boolean) => (
    <Loaded load={load}>
      {(items) => (
        <ul className="card rows">
          {items.map((item) => (item.kind === "token") === tokens && <Credential key={item.id} item={item} revoked={load.again} />)}
        </ul>
      )}
    </Loaded>
  );
  return (
    <>
      <Section title={t("signIns")} why={t("signInsWhy")}>
        {list(false)}
        <button className="button" onClick={() => void linking.run(makeLink())}>
          <Link aria-hidden />
          {t("linkDevice")}
        </button>
        {linking.problem}
        {link && <Secret label={t("signInLink")} hint={t("deviceLinkHint")} value={link} />}
      </Section>
      <Section title={t("apiTokens")} why={t("apiTokensWhy")}>
        {list(true)}
        <Form action={t("makeToken")} submit={makeToken} after="reset">
          <Field label={t("name")} name="name" required maxLength={100} />
          <Field label={t("tokenDays")} name="days" type="number" min={1} max={366} defaultValue={90} required />
        </Form>
        {token && <Secret label={t("newToken")} hint={t("tokenHint")} value={token} />}
      </Section>
    </>
  );
}

function Credential({ item: { id, kind, name, tenant, createdAt, usedAt, expiresAt, current }, revoked }: { item: CredentialInfo; revoked: () => void }) {
  const t = useText();
  const { me, identity } = useAccount();
  const { date } = useFormats();
  const [asking, setAsking] = useState(false);
  const Icon = ICONS[kind];
  const title = kind === "token" ? name : kind === "link" ? t("unusedLink") : deviceName(name) || t("unknownDevice");
  const facts = [
    me.tenants.length > 1 && tenant,
    t("madeOn", { date: date.format(createdAt) }),
    usedAt !== undefined && t("usedOn", { date: date.format(usedAt) }),
    expiresAt !== undefined && t("endsOn", { date: date.format(expiresAt) }),
  ];
  const answered = (confirmed: boolean) => {
    setAsking(false);
    if (confirmed) void attempt(identity.revoke(id)).then(revoked);
  };
  return (
    <li>
      <Icon aria-hidden />
      <span className="entry">
        <strong className="clip" title={name}>
          {title}
        </strong>
        <small>{facts.filter(Boolean).join(" · ")}</small>
      </span>
      {current ? (
        <span className="tag">{t("thisBrowser")}</span>
      ) : (
        <button className="button" aria-label={t("revokeNamed", { name: title })} onClick={() => setAsking(true)}>
          {t("revoke")}
        </button>
      )}
      {asking && <Confirm title={t("revokeNamed", { name: title })} text={t("revokeWhat")} action={t("revoke")} done={answered} />}
    </li>
  );
}
