import js from "@eslint/js";
import globals from "globals";

const markup = "Names and sources must stay text: build elements with dom.js.";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] } },
  {
    files: ["scope-import/page/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": ["error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: markup }))],
      "no-restricted-syntax": ["error", {
        selector: "ImportNamespaceSpecifier, ImportDefaultSpecifier",
        message: "The modules are joined into one without their imports, so a name cannot change.",
      }],
    },
  },
  { files: ["scope-import/tests/**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
