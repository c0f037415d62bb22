import type { Client } from "../runtime/client";
import { Loading, Placard } from "./controls";
import { explain } from "./failures";
import { AccountContext, useStore, useText } from "./hooks";
import { Shell } from "./Shell";
import { SignedOut } from "./SignedOut";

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
      {(access.phase === "loading" || access.phase === "replaced") && <Loading label={t("loading")} />}
      {access.phase === "signed-out" && <SignedOut signIn={access.signIn} />}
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
