// Prints a package.json that asks for the newest version of each package that it names.
// Usage: node unpin.js MANIFEST

import { readFileSync } from "node:fs";

/** @type {unknown} */
const parsed = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const manifest = /** @type {{ dependencies?: object, overrides?: object }} */ (parsed);
const { dependencies, overrides } = manifest;
console.log(JSON.stringify({ ...manifest, dependencies: newest(dependencies), overrides: newest(overrides) }));

/** @param {object} versions */
function newest(versions = {}) {
  return Object.fromEntries(Object.keys(versions).map((name) => [name, "latest"]));
}
