import { Pencil, Plus, Trash2 } from "lucide-react";
import { useCallback, useState } from "react";
import type { ModelCatalog, ModelRef, ProviderInfo } from "../../generated/protocol";
import { modelKey } from "../../runtime/model/settings";
import { IconButton } from "../controls";
import { Confirm } from "../controls/Confirm";
import { Choice, Form } from "../controls/Form";
import { Loaded, useLoad } from "../controls/load";
import { attempt } from "../failures";
import { useAccount, useText } from "../hooks";
import { Section } from "../settings/Section";
import { ProviderDialog } from "./ProviderDialog";

export function Models() {
  const t = useText();
  const { me, team, settings } = useAccount();
  const load = useLoad(useCallback(() => team.call("tenant/providers", {}), [team]));
  const catalog = useLoad(settings.models);
  const [editing, setEditing] = useState<ProviderInfo | "new">();
  const [doomed, setDoomed] = useState<string>();
  const changed = () => {
    settings.forgetModels();
    load.again();
    catalog.again();
  };
  const remove = (name: string, confirmed: boolean) => {
    setDoomed(undefined);
    if (confirmed) void attempt(team.call("tenant/removeProvider", { name })).then(changed);
  };
  return (
    <>
      <Section title={t("providers")} why={t("providersWhy", me)}>
        <Loaded load={load}>
          {({ items }) => (
            <ul className="card rows">
              {items.map((provider) => (
                <li key={provider.name}>
                  <span className="entry">
                    <span>
                      <strong className="clip">{provider.name}</strong>
                      <span className="tag">{t(provider.hasKey ? "keyStored" : "noKey")}</span>
                    </span>
                    <small>{[provider.url, provider.models.map(({ id }) => id).join(", ")].join(" · ")}</small>
                  </span>
                  <IconButton icon={Pencil} label={t("editNamed", { name: provider.name })} onClick={() => setEditing(provider)} />
                  <IconButton icon={Trash2} label={t("removeNamed", { name: provider.name })} onClick={() => setDoomed(provider.name)} />
                </li>
              ))}
            </ul>
          )}
        </Loaded>
        <button className="button" onClick={() => setEditing("new")}>
          <Plus aria-hidden />
          {t("addProvider")}
        </button>
        {editing && <ProviderDialog stored={editing === "new" ? undefined : editing} taken={load.value?.items.map(({ name }) => name) ?? []} saved={changed} closed={() => setEditing(undefined)} />}
        {doomed !== undefined && <Confirm title={t("removeNamed", { name: doomed })} text={t("removeProviderWhat")} action={t("remove")} done={(confirmed) => remove(doomed, confirmed)} />}
      </Section>
      <Section title={t("defaultModel")} why={t("defaultModelWhy")}>
        <Loaded load={catalog}>{(models) => load.value && <DefaultModel catalog={models} stored={load.value.default} changed={changed} />}</Loaded>
      </Section>
    </>
  );
}

function DefaultModel({ catalog, stored, changed }: { catalog: ModelCatalog; stored: ModelRef | undefined; changed: () => void }) {
  const t = useText();
  const { team } = useAccount();
  const [picked, setPicked] = useState<string>();
  const models = catalog.groups.flatMap((group) => group.models.map(({ id, name }) => [modelKey({ provider: group.id, model: id }), `${name} · ${group.name}`] as const));
  const save = (key: string) => team.call("tenant/setDefaultModel", { model: key ? (JSON.parse(key) as ModelRef) : undefined }).then(changed);
  return (
    <Form action={t("save")} after="saved" submit={({ text }) => save(text("model"))}>
      <Choice label={t("model")} name="model" options={[["", t("operatorsDefault")], ...models]} value={picked ?? (stored ? modelKey(stored) : "")} onChange={({ target }) => setPicked(target.value)} />
    </Form>
  );
}
