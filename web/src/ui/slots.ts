import type { ComponentType } from "react";
import { Slots } from "../runtime/slots";

/** A renderer is given its node's data and nothing else. `nodes/location.ts` has the hooks that it may use. */
export type NodeRenderer<Data = never> = ComponentType<{ data: Data }>;

export interface SlotShapes {
  "conversation.chat.node": NodeRenderer;
}

export const slots = new Slots<SlotShapes>();
