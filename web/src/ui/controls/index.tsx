import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ComponentProps, type MouseEvent, type ReactNode, useLayoutEffect, useRef } from "react";
import icon from "../icon.svg";
import { useRemembered } from "./remembered";

export function IconButton({ icon: Icon, label, className = "", ...rest }: { icon: LucideIcon; label: string } & ComponentProps<"button">) {
  return (
    <button type="button" className={`icon-button ${className}`} aria-label={label} title={label} {...rest}>
      <Icon aria-hidden />
    </button>
  );
}

export function Logo() {
  return <img className="logo" src={icon} alt="" />;
}

/** A text of the string table, with its backquoted parts set as code. */
export function Phrase({ text }: { text: string }) {
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

/** A text box as tall as its text, up to the height that the style sheet allows. */
export function GrowingText(props: ComponentProps<"textarea">) {
  const ref = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box?.parentElement) return;
    // Holding the parent's height while measuring keeps the transcript above from being resized and scrolled.
    const parent = box.parentElement;
    parent.style.minHeight = `${parent.offsetHeight}px`;
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight}px`;
    parent.style.minHeight = "";
  }, [props.value, props.placeholder]);
  return <textarea ref={ref} rows={1} {...props} />;
}

interface DisclosureProps {
  summary: ReactNode;
  children: ReactNode;
  className?: string;
  /** Tells it from the others of its row. */
  name?: string;
  startOpen?: boolean;
}

/** A line that opens to show more. What is inside is built only while it is open. */
export function Disclosure({ summary, children, className = "", name = "", startOpen = false }: DisclosureProps) {
  const [open, setOpen] = useRemembered(name, startOpen);
  // The browser's own toggle comes a task later, so the content would shift the page a frame after the click.
  const toggle = (event: MouseEvent) => {
    event.preventDefault();
    setOpen(!open);
  };
  return (
    <details className={`disclosure ${className}`} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary onClick={toggle}>
        <ChevronRight className="chevron" aria-hidden />
        {summary}
      </summary>
      {open && <div className="disclosed">{children}</div>}
    </details>
  );
}

/** Fills an area that has nothing else to show. */
export function Placard({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="placard">
      <Logo />
      <h1>{title}</h1>
      {children}
    </div>
  );
}

/** Only web and mail addresses become links. A relative one would point into this service. */
export function OutsideLink({ href, children }: { href: string; children: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

export function Loading({ label }: { label: string }) {
  return (
    <div className="loading" role="status" aria-label={label}>
      <span />
      <span />
      <span />
    </div>
  );
}
