// Writes the copy of MiniSearch that the pages carry. With --check, fails if that file is stale.

import { readFileSync, writeFileSync } from "node:fs";

import { transformSync } from "esbuild";

const read = (/** @type {string} */ path) => readFileSync(new URL(`node_modules/minisearch/${path}`, import.meta.url), "utf8");
const target = new URL("../assets/vendor/minisearch.js", import.meta.url);

const { version } = JSON.parse(read("package.json"));
const { code } = transformSync(read("dist/umd/index.js"), { minify: true, legalComments: "none" });
const text = `/*! MiniSearch ${version}, minified by browser/vendor.js.\n\n${read("LICENSE.txt").trim()}\n*/\n${code}`;

if (!process.argv.includes("--check")) {
  writeFileSync(target, text);
} else if (readFileSync(target, "utf8") !== text) {
  console.error("assets/vendor/minisearch.js is stale: run scripts/regenerate");
  process.exit(1);
}
