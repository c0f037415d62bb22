import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig(({ mode }) => ({
  // The tests lie outside this package, so Node would not find its modules from there.
  resolve: {
    alias: {
      "axe-core": here("node_modules/axe-core/axe.js"),
      jose: here("node_modules/jose/dist/webapi/index.js"),
      "oidc-provider": here("node_modules/oidc-provider/lib/index.js"),
      "playwright-core": here("node_modules/playwright-core/index.mjs"),
    },
  },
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
