import { createElement, use, useEffect, useState } from "react";
import type { Definition } from "../../runtime/conversation/definition";
import { Plugins, type PluginScope } from "../../runtime/plugins";
import { Contained } from "../controls/Contained";
import { attempt } from "../failures";
import { SessionContext, useStore } from "../hooks";
import { registerRenderer } from "../nodes";
import { useLocation, useLocationData, useResource } from "../nodes/location";
import { preferences } from "../preferences";
import { registry, resources } from "../slots";
import type { PluginApi } from "./api";

const useLanguage = () => useStore(preferences).language;

function useEmit(): ReturnType<PluginApi["useEmit"]> {
  const session = use(SessionContext);
  return async (type, data) => session !== undefined && attempt(session.emit(type, data));
}

export const SHARED = { h: createElement, useState, useEffect, useLocation, useLocationData, useResource, useLanguage, useEmit };

/** A copy of the definition whose every function reports what it throws. */
function watched<State, Data>(definition: Definition<State, Data>, report: (cause: unknown) => void): Definition<State, Data> {
  const watch = (member: (...args: unknown[]) => unknown) => (...args: unknown[]) => {
    try {
      return member.apply(definition, args);
    } catch (cause) {
      report(cause);
      throw cause;
    }
  };
  const members = Object.entries(definition).map(([name, member]: [string, unknown]) => [name, typeof member === "function" ? watch(member as () => unknown) : member]);
  return Object.fromEntries(members) as Definition<State, Data>;
}

function apiFor({ own, disable }: PluginScope): PluginApi {
  return {
    ...SHARED,
    registerNode(definition, Renderer) {
      if ((["match", "start", "update"] as const).some((member) => typeof definition[member] !== "function")) throw new Error("a definition needs match, start and update");
      if (definition.target === "trajectory") throw new Error('a plugin\'s target is "chat"');
      if (Renderer) {
        own(
          registerRenderer(definition, ({ data }) => (
            <Contained fallback={null} onError={disable}>
              <Renderer data={data} />
            </Contained>
          )),
        );
      }
      own(registry.register(watched(definition, disable)));
    },
    registerResource(type, provider) {
      own(
        resources.register(type, async (request) => {
          try {
            await provider({ ...request, session: { id: request.session.id } });
          } catch (cause) {
            // A request that was given up throws too, and that is no fault.
            if (!request.signal.aborted) disable(cause);
          }
        }),
      );
    },
    addStyles(css) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
      document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
      own(() => (document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet)));
    },
  };
}

export const plugins = new Plugins(apiFor);
