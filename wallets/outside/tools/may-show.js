// Ends with status 0 only if a result may be shown in public: all that an attacker could use in it
// is in the published result too. It prints nothing.
// Usage: node may-show.js PUBLISHED NEW

import { readFileSync } from "node:fs";

/** @typedef {{ id: string, profile: string, status: string, observed?: string, harm?: string }} Case */
/** @typedef {{ cases: Case[], untraced?: unknown[] }} Result */

/** @param {string} file */
function read(file) {
  /** @type {unknown} */
  const result = JSON.parse(readFileSync(file, "utf8"));
  return /** @type {Result} */ (result);
}

/**
 * Harm of any kind counts, since a false answer can make an app pay twice. So does each failure of
 * a typed-data library: what it hashes may differ from what the owner sees.
 * @param {Result} result
 */
function usableFindings({ cases }) {
  return cases
    .filter((it) => it.harm ?? (it.profile === "typed-data" && it.status === "fail"))
    .map((it) => JSON.stringify([it.id, it.harm, it.observed]));
}

const [publishedFile = "", newFile = ""] = process.argv.slice(2);
const published = new Set(usableFindings(read(publishedFile)));
const result = read(newFile);
// Untraced harm has no case by which to match it with what is published.
const isKnown = !result.untraced?.length && usableFindings(result).every((it) => published.has(it));
process.exitCode = isKnown ? 0 : 1;
