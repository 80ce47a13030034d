import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";

export default defineConfig(
  { ignores: ["assets/vendor"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["assets/*.js"], languageOptions: { sourceType: "script", globals: { ...globals.browser, MiniSearch: "readonly" } } },
  { files: ["browser/*.js"], languageOptions: { globals: { ...globals.node, document: "readonly" } } },
);
