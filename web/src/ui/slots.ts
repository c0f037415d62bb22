import type { ComponentType } from "react";
import type { Session } from "../runtime/model/session";
import { builtInRegistry } from "../runtime/nodes";
import { Resources } from "../runtime/resources";
import { Slots } from "../runtime/slots";

/** A renderer is given its node's data and nothing else. `nodes/location.ts` has the hooks that it may use. */
export type NodeRenderer<Data = never> = ComponentType<{ data: Data }>;

export interface SlotShapes {
  "conversation.chat.node": NodeRenderer;
}

/** The three tables that the page and its plugins fill. */
export const slots = new Slots<SlotShapes>();
export const registry = builtInRegistry();
export const resources = new Resources<Session>();
