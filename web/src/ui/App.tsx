import type { Client } from "../runtime/client";
import { Loading, Phrase, Placard } from "./controls";
import { explain } from "./failures";
import { AccountContext, useStore, useText } from "./hooks";
import { Shell } from "./Shell";

export function App({ client }: { client: Client }) {
  const t = useText();
  const access = useStore(client.access);
  if (access.phase === "ready") {
    return (
      <AccountContext value={access.account}>
        <Shell reconnect={() => client.connect()} />
      </AccountContext>
    );
  }
  return (
    <main className="gate">
      {access.phase === "loading" && <Loading label={t("loading")} />}
      {access.phase === "signed-out" && (
        <Placard title={t("signedOut")}>
          <p>
            <Phrase text={t("signInHow")} />
          </p>
        </Placard>
      )}
      {access.phase === "unreachable" && (
        <Placard title={t("unreachable")}>
          <p>
            {explain(access.error, t)}
            <br />
            {t("keepsTrying")}
          </p>
          <button className="button" onClick={() => client.connect()}>
            {t("tryAgain")}
          </button>
        </Placard>
      )}
    </main>
  );
}
