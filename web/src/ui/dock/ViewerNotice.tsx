import { Eye, GitFork } from "lucide-react";
import { useAction } from "../controls/action";
import { useSession, useText } from "../hooks";
import { navigate } from "../route";

/** What a viewer has in place of the composer. */
export function ViewerNotice() {
  const t = useText();
  const session = useSession();
  const { run, busy, problem } = useAction();
  return (
    <>
      {problem}
      <div className="notice viewing" role="status">
        <Eye aria-hidden />
        <p>{t("viewing")}</p>
        <button className="button" disabled={busy} onClick={() => void run(session.fork().then(navigate))}>
          <GitFork aria-hidden />
          {t("fork")}
        </button>
      </div>
    </>
  );
}
