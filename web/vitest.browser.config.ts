import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig(({ mode }) => ({
  // The tests lie outside this package, so Node would not find its modules from there.
  resolve: { alias: { "playwright-core": here("node_modules/playwright-core/index.mjs"), "axe-core": here("node_modules/axe-core/axe.js") } },
  test: {
    dir: here("../tests/browser"),
    include: [mode === "bench" ? "bench/*.bench.ts" : "*.test.ts"],
    globalSetup: here("../tests/browser/support/server.ts"),
    fileParallelism: false,
    testTimeout: mode === "bench" ? 900_000 : 90_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
  },
}));
