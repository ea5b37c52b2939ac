import js from "@eslint/js";
import globals from "globals";

// Names from a model must only ever be text.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property }));

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-restricted-properties": ["error", ...markup],
      "prefer-const": "error",
    },
  },
  { files: ["bench/**", "tests/**"], languageOptions: { globals: globals.node } },
];
