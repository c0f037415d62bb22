import { Loading, Placard } from "../controls";
import { explain } from "../failures";
import { useSession, useStore, useText } from "../hooks";
import { Missing } from "./Missing";
import { Transcript } from "./Transcript";

export function SessionBody() {
  const t = useText();
  const session = useSession();
  const status = useStore(session.status);
  switch (status.phase) {
    case "ready":
      return <Transcript />;
    case "loading":
      return (
        <div className="transcript">
          <div className="column">
            <Loading label={t("loading")} />
          </div>
        </div>
      );
    case "not-found":
    case "lost":
      return <Missing wasOpen={status.phase === "lost"} />;
    case "failed":
      return (
        <Placard title={t("sessionFailed")}>
          <p>{explain(status.error, t)}</p>
          <button className="button" onClick={() => session.reload()}>
            {t("tryAgain")}
          </button>
        </Placard>
      );
  }
}
