import { createContext, use, useMemo, useSyncExternalStore } from "react";
import type { Location } from "../../runtime/conversation/definition";
import type { LocationData } from "../../runtime/conversation/location-data";
import { LOADING, type Resource } from "../../runtime/resources";
import { SessionContext, useOptionalStore, useProvided } from "../hooks";
import { resources } from "../slots";

export const PlaceContext = createContext<{ location: Location; data: LocationData } | undefined>(undefined);

export function useLocation(): Location {
  return useProvided(PlaceContext).location;
}

/** What a provider gives for `remuda-resource://type/path` in this session. */
export function useResource<Value = unknown>(address: string): Resource<Value> {
  const session = use(SessionContext);
  const resource = useMemo(() => (session ? resources.at(session, address) : undefined), [session, address]);
  return (useOptionalStore(resource) ?? LOADING) as Resource<Value>;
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
