import { CopyButton } from "./CopyButton";

/** A link or a token to pass on. */
export function Copyable({ label, copy, value, autoFocus }: { label: string; copy?: string; value: string; autoFocus?: boolean }) {
  return (
    <div className="copyable">
      <input readOnly autoFocus={autoFocus} aria-label={label} value={value} onFocus={({ target }) => target.select()} />
      <CopyButton text={value} label={copy} />
    </div>
  );
}

/** Something that is shown only this once. */
export function Secret({ label, hint, value }: { label: string; hint: string; value: string }) {
  return (
    <div className="secret" role="status">
      <p>{hint}</p>
      <Copyable key={value} autoFocus label={label} value={value} />
    </div>
  );
}
