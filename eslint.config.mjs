// The page must work in Safari 15.0 and on iOS 15.

import css from "@eslint/css";
import js from "@eslint/js";
import compat from "eslint-plugin-compat";
import esX from "eslint-plugin-es-x";
import globals from "globals";
import { createRequire } from "node:module";

const OLDEST_SAFARI = 15;
const { api } = createRequire(import.meta.url)("@mdn/browser-compat-data");

const isInSafari = ({ __compat }) =>
  [__compat?.support.safari_ios ?? []].flat().some(({ version_added }) => parseFloat(version_added) <= OLDEST_SAFARI);

/** Static methods that Safari lacks, such as `AbortSignal.timeout`. The compat plugin misses them. */
const newStaticMethods = Object.entries(api).flatMap(([object, members]) =>
  Object.entries(members)
    .filter(([name, member]) => name.endsWith("_static") && !isInSafari(member))
    .map(([name]) => ({
      object,
      property: name.replace("_static", ""),
      message: `Safari ${OLDEST_SAFARI} does not have it.`,
    })),
);

/** Methods of elements that Safari lacks. The compat plugin sees only globals and their members. */
function newElementMethods() {
  const [old, recent] = [new Set(), new Set()];
  for (const [type, members] of Object.entries(api)) {
    const isElement = /^(Node|Document|(HTML\w*)?Element)$/.test(type);
    for (const [name, member] of Object.entries(members)) {
      if (isInSafari(member)) old.add(name);
      // A name of one word, such as `open`, is as likely to be a method of ours.
      else if (isElement && /^[a-z]+[A-Z]/.test(name)) recent.add(name);
    }
  }
  return [...recent].filter((name) => !old.has(name));
}

/** Each rule forbids a feature of the language. Iterators' methods are left out, as arrays have the same names. */
const newLanguageFeatures = Object.fromEntries(
  ["2022", "2023", "2024", "2025", "next"]
    .flatMap((year) => Object.entries(esX.configs[`flat/no-new-in-es${year}`].rules))
    .filter(([rule]) => !rule.includes("no-iterator-prototype")),
);

const newMethodCalls = {
  selector: `CallExpression > MemberExpression.callee[property.name=/^(at|${newElementMethods().join("|")})$/]`,
  message: `Safari ${OLDEST_SAFARI} does not have this method.`,
};

const unbundledForms = {
  selector: [
    "ImportDefaultSpecifier, ImportNamespaceSpecifier, ImportDeclaration[specifiers.length=0]",
    "ExportDefaultDeclaration, ExportAllDeclaration, ExportNamedDeclaration[declaration=null]",
    "ExportNamedDeclaration > VariableDeclaration:matches([kind!='const'], [declarations.length>1])",
    "ExportNamedDeclaration > VariableDeclaration > VariableDeclarator[id.type!='Identifier']",
    "ExportNamedDeclaration > FunctionDeclaration[generator=true]",
  ].join(", "),
  message: "web/src/bundle.rs reads only named imports, and exports of one const, function or class.",
};

export default [
  { files: ["**/*.js", "**/*.mjs", "**/*.cjs"], ...js.configs.recommended },
  { files: ["tests/page/**"], languageOptions: { globals: globals.node } },
  { files: ["starters/**/*.js", "**/*.cjs"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  {
    files: ["web/src/page/**/*.js"],
    languageOptions: { globals: globals.browser },
    plugins: { compat, "es-x": esX },
    settings: {
      browsers: [`safari ${OLDEST_SAFARI}`, `ios_saf ${OLDEST_SAFARI}`],
      // ESLint knows no types, so a method is reported by its name alone.
      "es-x": { aggressive: true },
    },
    rules: {
      "compat/compat": "error",
      "no-restricted-properties": ["error", ...newStaticMethods],
      ...newLanguageFeatures,
      // Older than those features, but in Safari only from 16.4.
      "es-x/no-regexp-lookbehind-assertions": "error",
      // In Safari 15.0 already.
      "es-x/no-class-instance-fields": "off",
      "es-x/no-class-private-fields": "off",
      "es-x/no-class-private-methods": "off",
      "es-x/no-class-static-fields": "off",
      "es-x/no-private-in": "off",
      "es-x/no-error-cause": "off",
      // These two would report any field named `at`. `newMethodCalls` reports the calls.
      "es-x/no-array-prototype-at": "off",
      "es-x/no-string-prototype-at": "off",
      "no-restricted-syntax": ["error", newMethodCalls, unbundledForms],
    },
  },
  // The report has none of the play page's modules.
  { files: ["web/src/page/play/**/*.js"], rules: { "no-restricted-syntax": ["error", newMethodCalls] } },
  // The report's entry is bundled into an async function, so its `await` is not at the top level when it runs.
  { files: ["web/src/page/report.js"], rules: { "es-x/no-top-level-await": "off" } },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      // The next rule reads neither the values of custom properties nor media queries.
      "no-restricted-syntax": [
        "error",
        {
          selector: String.raw`Raw[value=/light-dark|color-mix|oklch|oklab|\d([sdl]v|cq)/]:not(Atrule[name="supports"] *)`,
          message: `Safari ${OLDEST_SAFARI} cannot read this value. Put it inside @supports.`,
        },
        { selector: "FeatureRange", message: `Safari ${OLDEST_SAFARI} needs min- and max- in a media query.` },
      ],
      // What every browser had by the end of 2021, the year of Safari 15. Anything newer goes inside `@supports`.
      "css/use-baseline": [
        "error",
        {
          available: 2021,
          // Safari 15 has these (`user-select` with its prefix), or shows the page as well without them.
          allowProperties: ["accent-color", "color-scheme", "outline", "user-select"],
          allowPropertyValues: { "font-family": ["ui-monospace"], "word-break": ["break-word"] },
        },
      ],
    },
  },
];
