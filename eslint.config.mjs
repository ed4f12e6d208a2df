import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["src/web/page/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/page/**"], languageOptions: { globals: globals.node } },
];
