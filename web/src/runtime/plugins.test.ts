import { expect, test } from "vitest";
import { settled } from "../testing/fake-remote";
import { Plugins, type PluginScope } from "./plugins";

test("a plugin that fails at any stage is undone and named, and the others stay", async () => {
  const held = new Set<string>();
  const hold = (name: string) => (held.add(name), () => held.delete(name));
  const apiFor = ({ own, disable }: PluginScope) => ({ disable, take: (name: string) => own(hold(name)) });
  type Api = ReturnType<typeof apiFor>;
  let later: Api | undefined;
  const modules: Record<string, unknown> = {
    empty: {},
    throws: {
      default(api: Api) {
        api.take("half");
        throw new Error("in activate");
      },
    },
    good: { default: (api: Api) => api.take("good") },
    late: { default: (api: Api) => (later = api).take("late") },
  };
  const plugins = new Plugins(apiFor);
  await plugins.start({
    list: () => Promise.resolve(["missing", ...Object.keys(modules)].map((id) => ({ id, url: id, revision: "1" }))),
    load: (url) => (url in modules ? Promise.resolve(modules[url]) : Promise.reject(new Error("404"))),
  });
  for (const cause of ["in a render", "again"]) later?.disable(cause);
  later?.take("too late");
  await settled();
  expect([...held]).toEqual(["good"]);
  expect(plugins.failures.get().map(({ id, reason }) => `${String(id)}: ${reason}`)).toEqual([
    "missing: 404",
    "empty: its default export is not a function",
    "throws: in activate",
    "late: in a render",
  ]);
});
