import type { KeyboardEvent } from "react";

/** The key belongs to an input method. Safari ends the composition first, and leaves only the code 229 as a sign. */
export function composing(event: KeyboardEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  return event.nativeEvent.isComposing || event.keyCode === 229;
}

/** Enter submits, Shift+Enter breaks the line, and Escape cancels. */
export function editingKeys(submit: (event: KeyboardEvent) => void, cancel?: () => void) {
  return (event: KeyboardEvent) => {
    if (composing(event)) return;
    if (event.key === "Escape") cancel?.();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    submit(event);
  };
}

export const MESSAGE_BOX_ID = "message";

export function focusMessageBox(): void {
  document.getElementById(MESSAGE_BOX_ID)?.focus();
}

/** On a touch screen, focus would raise the keyboard over what the person came to read. */
export function offerMessageBox(): void {
  if (!matchMedia("(pointer: coarse)").matches) focusMessageBox();
}

/** Moves the focus among the `selector` elements inside the handler's element, with the two `keys`. */
export function arrowKeys(selector: string, keys = ["ArrowUp", "ArrowDown"]) {
  return (event: KeyboardEvent) => {
    if (!keys.includes(event.key) || event.defaultPrevented || composing(event)) return;
    const all = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)];
    const next = all.indexOf(event.target as HTMLElement) + (event.key === keys[0] ? -1 : 1);
    all.at(next % all.length)?.focus();
    event.preventDefault();
  };
}
