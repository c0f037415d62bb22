import type { Follow, FollowItem, Snapshot } from "../../generated/protocol";
import { eventOf, type EventWindow } from "./event-window";
import { LiveReply } from "./live-reply";

const MAX_PAGE_MESSAGES = 500;

export function pageSize(minMessages: number): Pick<Follow, "maxMessages" | "turnWindow" | "views"> {
  return { views: true, maxMessages: MAX_PAGE_MESSAGES, turnWindow: { minMessages, minTurns: 2 } };
}

/** Checks that `session/follow` has no gap, and feeds it to the window. */
export class Follower {
  private readonly live: LiveReply;
  /** The newest event received, which may still be held back from the window. */
  private cursor = -1;

  constructor(private readonly window: EventWindow) {
    this.live = new LiveReply(window);
  }

  item(item: FollowItem): "gap" | undefined {
    switch (item.type) {
      case "snapshot":
        this.open(item);
        return undefined;
      case "event":
        if (item.event.seq !== ++this.cursor) return "gap";
        this.live.event(eventOf(item));
        return undefined;
      case "assistant-stream":
        return this.live.frame(item.frame);
    }
  }

  private open(snapshot: Snapshot): void {
    this.cursor = snapshot.cursor;
    if (snapshot.resumed) {
      this.window.retireTransients();
      for (const record of snapshot.records) this.window.append(eventOf(record));
    } else {
      this.window.replace(snapshot);
    }
    this.live.seed(snapshot.assistantStream ?? { revision: 0 });
  }
}
