import { Component, createElement, memo, type ReactNode, useMemo } from "react";
import type { Assembler } from "../../runtime/conversation/assembler";
import type { ViewNode } from "../../runtime/conversation/definition";
import type { LocationData } from "../../runtime/conversation/location-data";
import { useStore } from "../hooks";
import { type NodeRenderer, slots } from "../slots";
import { Unknown } from "./blocks";
import { PlaceContext } from "./location";

const renderers = slots.declare("conversation.chat.node");

/** Watches one node, so that a change of its data repaints this row alone. */
export const NodeSeat = memo(function NodeSeat({ nodeKey, conversation }: { nodeKey: string; conversation: Assembler }) {
  const node = useStore(useMemo(() => conversation.views.chat.node(nodeKey), [conversation, nodeKey]));
  return node && <NodeRow node={node} locationData={conversation.locationData} />;
});

export function NodeRow({ node, locationData }: { node: ViewNode; locationData: LocationData }) {
  const { kind, data, location, visibility } = node;
  const place = useMemo(() => ({ location, data: locationData }), [location, locationData]);
  const renderer = renderers.get(kind) as NodeRenderer<unknown> | undefined;
  const generic = <Unknown label={kind} value={data} />;
  // A hidden node stays mounted, so that what was unfolded is still unfolded when it comes back.
  return (
    <div className="seat" data-kind={kind}>
      <div className="row" hidden={visibility === "hidden"}>
        <Contained fallback={generic}>
          <PlaceContext value={place}>{renderer ? createElement(renderer, { data }) : generic}</PlaceContext>
        </Contained>
      </div>
    </div>
  );
}

/** A renderer that throws costs its own row and not the page. */
class Contained extends Component<{ fallback: ReactNode; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    return this.state.failed ? this.props.fallback : this.props.children;
  }
}
