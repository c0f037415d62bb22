import { Phrase, Placard } from "./controls";
import { useText } from "./hooks";

export function SignedOut({ signIn }: { signIn: string | undefined }) {
  const t = useText();
  return (
    <Placard title={t("signedOut")}>
      <p>
        <Phrase text={t(signIn === undefined ? "signInHow" : "signInWhy")} />
      </p>
      {signIn !== undefined && (
        <button autoFocus className="button primary" onClick={() => location.assign(`${signIn}?next=${encodeURIComponent(location.hash)}`)}>
          {t("signIn")}
        </button>
      )}
    </Placard>
  );
}
