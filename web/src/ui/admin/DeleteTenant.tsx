import { useState } from "react";
import { Field, Form } from "../controls/Form";
import { useAccount, useText } from "../hooks";
import { Section } from "../settings/Section";

export function DeleteTenant() {
  const t = useText();
  const { me, team, identity } = useAccount();
  const [name, setName] = useState("");
  return (
    <Section title={t("deleteTenant")} why={t("deleteTenantWhat", me)}>
      <Form destructive action={t("deleteForGood")} disabled={name.trim() !== me.tenant} submit={() => team.call("tenant/delete", { name }).then(() => identity.refresh())}>
        <Field label={t("typeToConfirm", me)} value={name} onChange={({ target }) => setName(target.value)} />
      </Form>
    </Section>
  );
}
