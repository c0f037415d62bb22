import { join } from "node:path";

const here = (path) => join(import.meta.dirname, path);

export default {
  resolve: { alias: { "playwright-core": here("../../web/node_modules/playwright-core/index.mjs") } },
  test: {
    dir: import.meta.dirname,
    include: ["*.test.ts"],
    globalSetup: here("../browser/support/server.ts"),
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
};
