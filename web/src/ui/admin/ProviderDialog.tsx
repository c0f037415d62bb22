import { Plus, X } from "lucide-react";
import { useState } from "react";
import type { ProviderApi, ProviderInfo, ProviderModel } from "../../generated/protocol";
import { CallError } from "../../runtime/call-error";
import { randomId } from "../../runtime/random-id";
import { IconButton } from "../controls";
import { Dialog } from "../controls/Dialog";
import { Choice, Field, Form, type Values } from "../controls/Form";
import { useAccount, useText } from "../hooks";

const line = (model?: ProviderModel) => ({ key: randomId(), model });

/** Adds a provider, or changes the `stored` one. */
export function ProviderDialog({ stored, taken, saved, closed }: { stored: ProviderInfo | undefined; taken: string[]; saved: () => void; closed: () => void }) {
  const t = useText();
  const { team } = useAccount();
  const [lines, setLines] = useState(() => stored?.models.map(line) ?? [line()]);
  const save = async ({ text, number }: Values) => {
    const name = stored?.name ?? text("name");
    // The call would replace the other one without a word.
    if (!stored && taken.includes(name)) throw new CallError("gateway/input-invalid", t("providerExists", { name }));
    const models = lines.map(({ key }) => ({ id: text(`${key}id`), contextWindow: number(`${key}context`), maxTokens: number(`${key}reply`) }));
    await team.call("tenant/setProvider", { name, api: text("api") as ProviderApi, url: text("url"), models, key: text("key") || (text("dropKey") ? "" : undefined) });
    saved();
  };
  return (
    <Dialog title={stored ? t("editNamed", { name: stored.name }) : t("addProvider")} closed={closed}>
      {(close) => (
        <Form stacked action={t("save")} submit={(values) => save(values).then(close)}>
          {!stored && <Field label={t("name")} name="name" required maxLength={100} />}
          <Choice label={t("api")} name="api" defaultValue={stored?.api} options={[["openai", "OpenAI Chat Completions"], ["anthropic", "Anthropic Messages"]]} />
          <div className="fields">
            <Field label={t("baseUrl")} name="url" type="url" required placeholder="https://api.openai.com/v1" defaultValue={stored?.url} />
          </div>
          <div className="fields">
            <Field label={t("apiKey")} name="key" type="password" autoComplete="new-password" placeholder={stored?.hasKey ? t("keyKept") : undefined} />
          </div>
          {stored?.hasKey && (
            <label className="check">
              <input type="checkbox" name="dropKey" />
              {t("dropKey")}
            </label>
          )}
          {lines.map(({ key, model }, index) => (
            <div key={key} className="fields model" role="group" aria-label={`${t("model")} ${index + 1}`}>
              <Field label={t("modelId")} name={`${key}id`} required autoFocus={index > 0 && !model} defaultValue={model?.id} />
              <Field label={t("contextWindow")} name={`${key}context`} type="number" min={1000} placeholder="200000" defaultValue={model?.contextWindow} />
              <Field label={t("longestReply")} name={`${key}reply`} type="number" min={1} defaultValue={model?.maxTokens} />
              {lines.length > 1 && <IconButton icon={X} label={t("remove")} onClick={() => setLines(lines.toSpliced(index, 1))} />}
            </div>
          ))}
          <button type="button" className="button" onClick={() => setLines([...lines, line()])}>
            <Plus aria-hidden />
            {t("addModel")}
          </button>
        </Form>
      )}
    </Dialog>
  );
}
