import { useCallback, useState } from "react";
import type { Policy } from "../../generated/protocol";
import { Confirm } from "../controls/Confirm";
import { Field, Form, type Values } from "../controls/Form";
import { Loaded, useLoad } from "../controls/load";
import { useAccount, useText } from "../hooks";
import { Section } from "../settings/Section";

const MOST_DAYS = 65_535;

export function Limits() {
  const { team } = useAccount();
  const load = useLoad(useCallback(() => team.call("tenant/policy", {}), [team]));
  return <Loaded load={load}>{(policy) => <Editor policy={policy} saved={load.again} />}</Loaded>;
}

function Editor({ policy, saved }: { policy: Policy; saved: () => void }) {
  const t = useText();
  const { me, team } = useAccount();
  const [answer, setAnswer] = useState<{ give: (confirmed: boolean) => void }>();

  // The call replaces the whole policy, and another admin may have changed the rest of it.
  const save = async (change: Policy) => {
    await team.call("tenant/setPolicy", { ...(await team.call("tenant/policy", {})), ...change });
    saved();
  };
  const saveRetention = async ({ number }: Values) => {
    const change = { sessionDays: number("sessionDays"), auditDays: number("auditDays") };
    if ((["sessionDays", "auditDays"] as const).some((key) => (change[key] ?? Infinity) < (policy[key] ?? Infinity))) {
      const confirmed = await new Promise<boolean>((give) => setAnswer({ give }));
      setAnswer(undefined);
      if (!confirmed) return false;
    }
    return save(change);
  };
  const tokens = { type: "number", min: 0, max: Number.MAX_SAFE_INTEGER, placeholder: t("noLimit") };
  const days = { type: "number", min: 1, max: MOST_DAYS, placeholder: t("forEver") };
  return (
    <>
      <Section title={t("budgets")} why={`${t("budgetsWhy")} ${t("budgetCounts")}`}>
        <Form stacked action={t("save")} after="saved" submit={({ number }) => save({ monthlyTokens: number("all"), personMonthlyTokens: number("each") })}>
          <Field {...tokens} label={t("tokensForAll", me)} name="all" defaultValue={policy.monthlyTokens} />
          <Field {...tokens} label={t("tokensForEach")} name="each" defaultValue={policy.personMonthlyTokens} />
        </Form>
      </Section>
      <Section title={t("retention")} why={t("retentionWhy")}>
        <Form stacked action={t("save")} after="saved" submit={saveRetention}>
          <Field {...days} label={t("sessionDays")} name="sessionDays" defaultValue={policy.sessionDays} />
          <Field {...days} label={t("auditDays")} name="auditDays" defaultValue={policy.auditDays} />
        </Form>
        {answer && <Confirm title={t("shortenTitle")} text={t("shortenWhat")} action={t("shorten")} done={answer.give} />}
      </Section>
    </>
  );
}
