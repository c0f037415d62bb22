import { boundary } from "../../runtime/collections";
import { Store } from "../../runtime/store";

const AT_BOTTOM_PX = 24;
const NEAR_TOP_PX = 600;
const SETTLING_PX = 280;
const GESTURES = ["wheel", "touchmove", "pointerdown", "keydown"];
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
  private lastHeight = 0;
  private gestureAt = -GESTURE_MS;

  constructor(private readonly onNearTop: () => void) {}

  attach(scroller: HTMLElement, rows: HTMLElement): () => void {
    this.parts = { scroller, rows };
    const resizes = new ResizeObserver(this.keep);
    for (const element of [scroller, ...scroller.children]) resizes.observe(element);
    scroller.addEventListener("scroll", this.keep, { passive: true });
    const noteGesture = () => (this.gestureAt = performance.now());
    for (const type of GESTURES) document.addEventListener(type, noteGesture, { passive: true });
    return () => {
      resizes.disconnect();
      for (const type of GESTURES) document.removeEventListener(type, noteGesture);
      scroller.removeEventListener("scroll", this.keep);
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
    // A box that grows pulls its content down, and may have shrunk again by now. That is not the reader scrolling up.
    const pulled = scroller.clientHeight !== this.lastHeight && -moved < scroller.clientHeight;
    // Nor is a short move with no gesture, as when WebKit reports a position that is out of date.
    const settling = -moved < SETTLING_PX && performance.now() - this.gestureAt > GESTURE_MS;
    this.lastHeight = scroller.clientHeight;
    if (moved < 0 && below > 1 && !pulled && !settling) this.following.set(false);
    else if (below <= (moved > 0 ? AT_BOTTOM_PX : 1)) this.following.set(true);

    if (this.following.get()) {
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
