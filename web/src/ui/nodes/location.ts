import { createContext, useSyncExternalStore } from "react";
import type { Location } from "../../runtime/conversation/definition";
import type { LocationData } from "../../runtime/conversation/location-data";
import { useProvided } from "../hooks";

export const PlaceContext = createContext<{ location: Location; data: LocationData } | undefined>(undefined);

export function useLocation(): Location {
  return useProvided(PlaceContext).location;
}

/** What the definition `kind` published on this node's step or turn. */
export function useLocationData(scope: "step" | "turn", kind: string): unknown {
  const { location, data } = useProvided(PlaceContext);
  const get = () => {
    if (scope === "step") return location.kind === "step" ? data.get(kind, location.turn, location.step) : undefined;
    return "turn" in location ? data.get(kind, location.turn) : undefined;
  };
  return useSyncExternalStore(data.subscribe, get, get);
}
