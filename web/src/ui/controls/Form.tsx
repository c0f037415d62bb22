import { type ComponentProps, type ReactNode, type SubmitEvent, useState } from "react";
import { useText } from "../hooks";
import { useAction } from "./action";

export interface Values {
  text: (name: string) => string;
  /** `undefined` for an empty field. */
  number: (name: string) => number | undefined;
}

interface FormProps {
  /** The button's text. */
  action: string;
  /** A result of `false` means that the person thought better of it. */
  submit: (values: Values) => Promise<unknown>;
  /** What follows a success: the fields are emptied, or they stay and the form says that they are saved. */
  after?: "reset" | "saved";
  /** The button goes under the fields, and not beside them. */
  stacked?: boolean;
  destructive?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

/** A form that is sent once at a time, and shows its own failure. */
export function Form({ action, submit, after, stacked, destructive, disabled, children }: FormProps) {
  const t = useText();
  const { run, busy, problem } = useAction();
  const [saved, setSaved] = useState(false);
  const submitted = async (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (busy) return;
    const form = event.currentTarget;
    const data = new FormData(form);
    const text = (name: string) => ((data.get(name) as string | null) ?? "").trim();
    const result = submit({ text, number: (name) => (text(name) === "" ? undefined : Number(text(name))) });
    const worked = (await run(result)) && (await result) !== false;
    if (worked && after === "reset") form.reset();
    setSaved(worked);
  };
  return (
    <form className={stacked ? "fields stacked" : "fields"} autoComplete="off" aria-busy={busy} onChange={() => setSaved(false)} onSubmit={(event) => void submitted(event)}>
      {children}
      <div className="buttons">
        {after === "saved" && <small role="status">{saved && t("saved")}</small>}
        <button className={destructive ? "button destructive" : "button primary"} disabled={disabled}>
          {action}
        </button>
      </div>
      {problem}
    </form>
  );
}

export function Field({ label, ...input }: { label: string } & ComponentProps<"input">) {
  return (
    <label>
      {label}
      <input className="field" autoCapitalize="off" spellCheck={false} {...input} />
    </label>
  );
}

export function Choice({ label, options, ...select }: { label: string; options: (readonly [value: string, name: string])[] } & ComponentProps<"select">) {
  return (
    <label>
      {label}
      <select className="field" {...select}>
        {options.map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
