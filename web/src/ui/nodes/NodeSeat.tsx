import { createElement, memo, useMemo } from "react";
import type { Assembler } from "../../runtime/conversation/assembler";
import type { ViewNode } from "../../runtime/conversation/definition";
import type { LocationData } from "../../runtime/conversation/location-data";
import { Contained } from "../controls/Contained";
import { RowKeyContext } from "../controls/remembered";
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
    <div className="seat" data-kind={kind} data-seq={node.anchorSeq}>
      <div className="row" hidden={visibility === "hidden"}>
        <RowKeyContext value={node.key}>
          <Contained fallback={generic}>
            <PlaceContext value={place}>{renderer ? createElement(renderer, { data }) : generic}</PlaceContext>
          </Contained>
        </RowKeyContext>
      </div>
    </div>
  );
}
