import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const NETWORK = ["fetch", "WebSocket", "XMLHttpRequest", "EventSource", "WebTransport"];
const NO_NETWORK = "Only the transport uses the network. Call an action of the client model.";
const NO_REACT = { group: ["react", "react/*", "react-dom", "react-dom/*", "*-react", "**/ui/**"], message: "The runtime knows no React." };

const forbidImports = (...patterns) => ({ "no-restricted-imports": ["error", { patterns }] });

export default defineConfig(
  { ignores: ["**/dist", "**/src/generated"] },
  js.configs.recommended,
  {
    files: ["**/*.{ts,tsx}"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: "tsconfig.test.json", tsconfigRootDir: import.meta.dirname } },
    rules: {
      "max-lines": ["error", 400],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ["**/src/{runtime,ui}/**"],
    ignores: ["**/src/runtime/transport/**"],
    rules: {
      "no-restricted-globals": ["error", ...NETWORK.map((name) => ({ name, message: NO_NETWORK }))],
      "no-restricted-properties": ["error", ...[...NETWORK, "sendBeacon"].map((property) => ({ property, message: NO_NETWORK }))],
    },
  },
  { files: ["**/src/runtime/**"], rules: forbidImports(NO_REACT) },
  {
    files: ["**/src/runtime/transport/**"],
    rules: forbidImports(NO_REACT, { group: ["../model/*", "../conversation/*", "../nodes/*"], message: "The transport is the lowest layer." }),
  },
  {
    files: ["**/src/ui/**"],
    extends: [hooks.configs.flat.recommended],
    rules: {
      ...forbidImports({ group: ["**/transport/*"], message: NO_NETWORK }),
      "no-restricted-syntax": ["error", { selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']", message: "Text stays text." }],
    },
  },
);
