import { boundary } from "../../runtime/collections";
import { Store } from "../../runtime/store";

const AT_BOTTOM_PX = 24;
const NEAR_TOP_PX = 600;
const GESTURES = ["wheel", "touchmove", "pointerdown", "keydown", "focusin"];
/** How long after a gesture the scrolling that it began may go on. */
const GESTURE_MS = 1000;

/**
 * Follows the end of the transcript while the reader is there, and otherwise holds the row being read in place.
 * Browsers' own scroll anchoring is off at the very top, where older pages arrive, and Safari has none.
 */
export class ScrollKeeper {
  readonly following = new Store(true);
  private parts: { scroller: HTMLElement; rows: HTMLElement } | undefined;
  private anchor: { row: HTMLElement; offsetTop: number } | undefined;
  private lastTop = 0;
  private gestureAt = -GESTURE_MS;

  constructor(private readonly onNearTop: () => void) {}

  attach(scroller: HTMLElement, rows: HTMLElement): () => void {
    this.parts = { scroller, rows };
    const resizes = new ResizeObserver(this.keep);
    for (const element of [scroller, ...scroller.children]) resizes.observe(element);
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    scroller.addEventListener("scroll", this.keep, options);
    const noteGesture = () => (this.gestureAt = performance.now());
    for (const type of GESTURES) scroller.addEventListener(type, noteGesture, options);
    document.addEventListener("pointerup", () => requestAnimationFrame(this.keep), options);
    return () => {
      resizes.disconnect();
      listening.abort();
      this.parts = undefined;
    };
  }

  follow(): void {
    this.lastTop = 0;
    this.following.set(true);
    this.keep();
  }

  /** Scrolls to a mounted row, and marks it for a moment. */
  reveal(selector: string): void {
    const row = this.parts?.rows.querySelector<HTMLElement>(selector);
    if (!this.parts || !row) return;
    this.following.set(false);
    this.anchor = undefined;
    this.parts.scroller.scrollTop = row.offsetTop - AT_BOTTOM_PX;
    this.lastTop = this.parts.scroller.scrollTop;
    row.dataset.revealed = "";
    this.keep();
  }

  /** Call after a scroll or a change of content, before the browser paints. */
  readonly keep = (): void => {
    if (!this.parts) return;
    const { scroller, rows } = this.parts;
    const moved = scroller.scrollTop - this.lastTop;
    const below = scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;
    const pressed = scroller.matches(":active");
    // Layout moves the position too, by a little. A search in the page makes no gesture, but centres what it finds.
    const byReader = pressed || performance.now() - this.gestureAt < GESTURE_MS || -moved > scroller.clientHeight / 2;
    if (moved < 0 && below > 1 && byReader) this.following.set(false);
    else if (below <= (moved > 0 ? AT_BOTTOM_PX : 1)) this.following.set(true);

    // What is being pressed stays under the pointer, or the click would miss it.
    if (this.following.get() && !pressed) {
      scroller.scrollTop = scroller.scrollHeight;
    } else if (this.anchor?.row.isConnected && this.anchor.row.offsetTop !== this.anchor.offsetTop) {
      scroller.scrollTop += this.anchor.row.offsetTop - this.anchor.offsetTop;
    }
    const top = (this.lastTop = scroller.scrollTop);
    // Only a mounted row will do as the anchor: an empty box changes its height when it is filled.
    const all = rows.getElementsByClassName("seat") as unknown as readonly HTMLElement[];
    const row = all[boundary(all, (other) => other.offsetTop + other.offsetHeight <= top)];
    this.anchor = row && { row, offsetTop: row.offsetTop };
    if (top < NEAR_TOP_PX) this.onNearTop();
  };
}
