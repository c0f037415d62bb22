import react from "@vitejs/plugin-react";
import { compression } from "vite-plugin-compression2";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Relative URLs let the page live under any path prefix.
  base: "./",
  plugins: [react(), compression({ algorithms: ["brotliCompress", "gzip"], skipIfLargerOrEqual: false })],
  // The Content-Security-Policy allows no font from a data: URL.
  build: { assetsInlineLimit: 0 },
  test: { include: ["src/**/*.test.{ts,tsx}"], maxWorkers: 2 },
});
