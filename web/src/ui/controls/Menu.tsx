import { Ellipsis, type LucideIcon } from "lucide-react";
import { useId, useLayoutEffect, useRef, useState } from "react";
import { IconButton } from ".";
import { arrowKeys } from "../keys";

export interface MenuItem {
  icon: LucideIcon;
  label: string;
  run: () => void;
  danger?: boolean;
}

const GAP_PX = 4;

/** A popover, so the browser closes it on Escape or a click outside, and gives the focus back. */
export function Menu({ label, items, className }: { label: string; items: MenuItem[]; className?: string }) {
  const id = useId();
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (!open || !button.current || !menu.current) return;
    const { top, bottom, right } = button.current.getBoundingClientRect();
    const { offsetHeight, offsetWidth, style } = menu.current;
    style.top = `${bottom + GAP_PX + offsetHeight < innerHeight ? bottom + GAP_PX : top - GAP_PX - offsetHeight}px`;
    style.left = `${Math.max(GAP_PX, right - offsetWidth)}px`;
    menu.current.querySelector("button")?.focus();
  }, [open]);

  const pick = ({ run }: MenuItem) => {
    menu.current?.hidePopover();
    run();
  };
  return (
    <>
      <IconButton ref={button} className={className} icon={Ellipsis} label={label} aria-haspopup="menu" aria-expanded={open} popoverTarget={id} />
      <div ref={menu} id={id} className="menu" role="menu" aria-label={label} popover="auto" onToggle={(event) => setOpen(event.newState === "open")} onKeyDown={arrowKeys("button")}>
        {open &&
          items.map((item) => (
            <button key={item.label} role="menuitem" data-danger={item.danger} onClick={() => pick(item)}>
              <item.icon aria-hidden />
              {item.label}
            </button>
          ))}
      </div>
    </>
  );
}
