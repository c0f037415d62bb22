import { useCallback } from "react";
import { Loading, Placard } from "../controls";
import { useLoad } from "../controls/load";
import { useAccount, useSession, useStore, useText } from "../hooks";
import { hrefOf } from "../route";

/** A link may name a session in another of the person's tenants, so that is ruled out first. */
export function Missing({ wasOpen }: { wasOpen: boolean }) {
  const t = useText();
  const { me, identity } = useAccount();
  const { id, role } = useSession();
  const lost = useStore(role) !== "owner" && wasOpen;
  const elsewhere = !wasOpen && me.tenants.length > 1;
  const { stale } = useLoad(useCallback(() => (elsewhere ? identity.seek(id) : Promise.resolve()), [identity, id, elsewhere]));
  if (elsewhere && stale) return <Loading label={t("loading")} />;
  return (
    <Placard title={t(lost ? "accessLost" : "notFound")}>
      <p role="status">{t(lost ? "accessLostWhy" : "notFoundWhy")}</p>
      <a className="button" href={hrefOf(null)}>
        {t("newSession")}
      </a>
    </Placard>
  );
}
