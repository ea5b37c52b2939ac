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
      complexity: ["error", 12],
      eqeqeq: "error",
      "no-eval": "error",
      "no-nested-ternary": "error",
      "no-sequences": ["error", { allowInParentheses: false }],
      "one-var": ["error", "never"],
      "prefer-const": "error",
    },
  },
  { files: ["src/**"], rules: { "no-restricted-properties": ["error", ...markup] } },
  { files: ["bench/**", "tests/**"], languageOptions: { globals: globals.node } },
];
