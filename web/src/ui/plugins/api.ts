import type { ComponentType, createElement, useEffect, useState } from "react";
import type { Definition, Location } from "../../runtime/conversation/definition";
import type { Provider, Resource } from "../../runtime/resources";
import type { Language } from "../strings";

/** What a plugin's default export is called with. */
export interface PluginApi {
  /** React's `createElement`, since a plugin has no build step to turn JSX into it. */
  h: typeof createElement;
  useState: typeof useState;
  useEffect: typeof useEffect;

  /** Adds a kind of row. A definition that only publishes location data needs no renderer. */
  registerNode: <State, Data>(definition: Definition<State, Data>, renderer?: ComponentType<{ data: Data }>) => void;
  /** Serves `remuda-resource://type/…`. */
  registerResource: (type: string, provider: Provider<{ id: string }>) => void;
  /** The Content-Security-Policy allows no `style` element, so this is the way to add rules. */
  addStyles: (css: string) => void;

  useLocation: () => Location;
  useLocationData: (scope: "step" | "turn", kind: string) => unknown;
  useResource: (address: string) => Resource;
  useLanguage: () => Language;
  /** Gives the function that appends an `x-…` event to the open session. It says whether that worked. */
  useEmit: () => (type: string, data: Record<string, unknown>) => Promise<boolean>;
}
