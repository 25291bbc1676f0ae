import js from "@eslint/js";
import globals from "globals";

// Paths are from the top of the repository, where `npm run lint` runs eslint.
export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  // The page scripts are joined into one classic script, and so share their top-level names.
  { files: ["crates/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["web/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
