import { Trash2 } from "lucide-react";
import type { SubmitEvent } from "react";
import { IconButton } from "../controls";
import { Loaded, useLoad } from "../controls/load";
import { attempt } from "../failures";
import { useAccount, useText } from "../hooks";

export function GitCredentials() {
  const t = useText();
  const { settings } = useAccount();
  const load = useLoad(settings.gitCredentials);
  const add = async (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = event.currentTarget;
    const value = (name: string) => (new FormData(form).get(name) as string).trim();
    if (await attempt(settings.setGitCredential({ url: value("url"), username: value("username") || undefined, token: value("token") }))) form.reset();
    load.again();
  };
  return (
    <section aria-label={t("gitCredentials")}>
      <h2>{t("gitCredentials")}</h2>
      <p>{t("gitWhy")}</p>
      <Loaded load={load}>
        {(items) =>
          items.length > 0 && (
            <ul className="card rows">
              {items.map(({ url, username }) => (
                <li key={url}>
                  <code className="clip spacer">{url}</code>
                  <small className="clip">{username}</small>
                  <IconButton icon={Trash2} label={t("removeNamed", { name: url })} onClick={() => void attempt(settings.removeGitCredential(url)).then(load.again)} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <form className="fields" autoComplete="off" onSubmit={(event) => void add(event)}>
        <label>
          {t("gitUrl")}
          <input className="field" name="url" type="url" required placeholder="https://github.com/acme" />
        </label>
        <label>
          {t("gitUser")}
          <input className="field" name="username" autoCapitalize="off" />
        </label>
        <label>
          {t("gitToken")}
          <input className="field" name="token" type="password" required autoComplete="new-password" />
        </label>
        <button className="button primary">{t("add")}</button>
      </form>
    </section>
  );
}
