import react from "@vitejs/plugin-react";
import { compression } from "vite-plugin-compression2";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Relative URLs let the page live under any path prefix.
  base: "./",
  plugins: [react(), compression({ algorithms: ["brotliCompress", "gzip"], skipIfLargerOrEqual: false })],
  build: {
    // The Content-Security-Policy allows no font from a data: URL.
    assetsInlineLimit: 0,
    // About what compresses to the first load's budget of 250 KB.
    chunkSizeWarningLimit: 750,
  },
  test: { include: ["src/**/*.test.{ts,tsx}"], maxWorkers: 2 },
});
