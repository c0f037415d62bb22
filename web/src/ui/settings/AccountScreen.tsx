import { Building2, LogOut } from "lucide-react";
import { Person } from "../controls/Person";
import { attempt } from "../failures";
import { useAccount, useText } from "../hooks";
import { Credentials } from "./Credentials";
import { Section } from "./Section";

export function AccountScreen() {
  const t = useText();
  const { me, identity } = useAccount();
  return (
    <>
      <Section title={t("account")} why={t("signOutWhy")}>
        <div className="card rows">
          <div>
            <Person user={me.user}>
              <span className="tag">{t(me.role)}</span>
            </Person>
            <button className="button" onClick={() => void attempt(identity.signOut())}>
              <LogOut aria-hidden />
              {t("signOut")}
            </button>
          </div>
        </div>
      </Section>
      {me.tenants.length > 1 && (
        <Section title={t("tenants")} why={t("tenantsWhy")}>
          <ul className="card rows">
            {me.tenants.map((tenant) => (
              <li key={tenant}>
                <Building2 aria-hidden />
                <strong className="clip spacer">{tenant}</strong>
                {tenant === me.tenant ? (
                  <span className="tag">{t("current")}</span>
                ) : (
                  <button className="button" aria-label={t("switchTo", { tenant })} onClick={() => void attempt(identity.switchTenant(tenant))}>
                    {t("switch")}
                  </button>
                )}
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Credentials />
    </>
  );
}
