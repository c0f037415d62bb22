import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  // The tests lie outside this package, so Node would not find its modules from there.
  resolve: { alias: { "playwright-core": here("node_modules/playwright-core/index.mjs") } },
  test: {
    dir: here("../tests/browser"),
    globalSetup: here("../tests/browser/support/server.ts"),
    fileParallelism: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
