import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { contextKey, type Definition, type ViewNode, type WindowEvent } from "../runtime/conversation/definition";
import type { LocationData } from "../runtime/conversation/location-data";
import { Bench, nodesOf } from "./bench";

export interface Specimen {
  definition: Definition;
  /** Definitions that this one reads from. */
  others?: Definition[];
  /** A log in which the definition does all that it can do. The checks cut it at every place. */
  events: WindowEvent[];
  /** The definition's nodes for the whole log. `stepData` and `turnData` are what it published there. */
  expected: { anchorSeq: number; data: unknown; stepData?: unknown; turnData?: unknown }[];
  /** Renders a node to markup, with no session in reach. */
  render: (node: ViewNode, locationData: LocationData) => string;
}

/** The six checks that every definition has to pass, by name. Each throws if it fails, so any test runner will do. */
export function nodeChecks(specimen: Specimen): [name: string, check: () => void][] {
  const { definition, others = [], events, expected, render } = specimen;
  const bench = (subject = definition) => new Bench([subject, ...others]);
  const picture = (of: Bench) => of.picture([definition.kind]).filter(({ kind }) => kind === definition.kind);
  const whole = () => picture(bench().load(events));
  const cuts = events.map((_, cut) => ({ cut, head: events.slice(0, cut), tail: events.slice(cut) }));

  const replaces = () => {
    const bare = { stepData: undefined, turnData: undefined };
    const got = whole().map(({ anchorSeq, data, stepData, turnData }) => ({ anchorSeq, data, stepData: stepData[0], turnData: turnData[0] }));
    assert.notEqual(expected.length, 0, "the specimen gives no node");
    assert.deepEqual(got, expected.map((node) => ({ ...bare, ...node })));
  };

  const revives = () => {
    for (const { cut, head, tail } of cuts) {
      const updated = new Set<string>();
      const update: Definition["update"] = (state, match) => (updated.add(match.id), definition.update(state, match));
      const paged = bench({ ...definition, update }).load(tail, true);
      const started = tail.map((event) => definition.match(event)).flatMap((claim) => (claim?.role === "start" ? [claim.id] : []));
      assert.deepEqual([...updated].filter((id) => !started.includes(id)), [], "an update ran before its start");
      paged.prepend(head, false);
      assert.deepEqual(picture(paged), whole(), `paged at ${cut}`);
    }
  };

  const appends = () => {
    for (const { cut, head, tail } of cuts) {
      const live = bench().load(head);
      for (const event of tail) {
        live.append(event);
        live.flush();
      }
      assert.deepEqual(picture(live), whole(), `live from ${cut}`);
    }
  };

  const keepsRows = () => {
    for (const { cut, head, tail } of cuts) {
      const paged = bench().load(tail, true);
      const before = paged.nodes();
      paged.prepend(head, false);
      const after = new Map(paged.nodes().map((node) => [node.key, node]));
      for (const node of before) {
        assert.ok(after.has(node.key), `${node.key} went at ${cut}`);
        if (isDeepStrictEqual(after.get(node.key), node)) assert.equal(after.get(node.key), node, `${node.key} was rebuilt at ${cut}`);
        after.delete(node.key);
      }
      for (const node of after.values()) assert.ok(node.anchorSeq < (tail[0]?.seq ?? 0), `${node.key} appeared among the loaded rows`);
    }
  };

  const paces = () => {
    const live = bench().load([]);
    const view = live.views[definition.target ?? "chat"];
    const keys = new Set<string>();
    let [repaints, waiting] = [0, false];
    for (const event of events) {
      const claim = definition.match(event);
      const key = claim && contextKey(definition.kind, claim.id);
      if (key && !keys.has(key)) view.node(key).subscribe(() => repaints++);
      if (key) keys.add(key);
      const perFrame = claim !== null && definition.publication?.({ ...claim, event }) === "animation-frame";
      if (waiting && !perFrame) live.clock.runFrame();
      const before = repaints;
      live.append(event);
      live.clock.runMicrotasks();
      if (perFrame) assert.equal(repaints, before, `the delta at ${event.seq} did not wait for a frame`);
      waiting = perFrame;
    }
    live.clock.runFrame();
    const shown = nodesOf(live).filter(({ kind }) => kind === definition.kind);
    assert.deepEqual(shown.map(({ key, data }) => ({ key, data })), whole().map(({ key, data }) => ({ key, data })));
  };

  const rendersAlone = () => {
    const loaded = bench().load(events);
    for (const node of loaded.nodes().filter(({ kind }) => kind === definition.kind)) {
      // A copy fails if the data holds a function, and so a way back to the window.
      const markup = render(structuredClone(node), loaded.locationData);
      assert.notEqual(markup, "");
      assert.equal(markup, render(node, loaded.locationData));
    }
  };

  return [
    ["a whole window gives the expected nodes", replaces],
    ["updates wait for their start, and a page that brings it gives the same nodes", revives],
    ["live events give the same nodes as a replay", appends],
    ["an older page only adds older rows and keeps unchanged ones", keepsRows],
    ["deltas keep their key and wait for the frame", paces],
    ["the renderer needs nothing but the node's data and location", rendersAlone],
  ];
}
