import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (/** @type {string} */ path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

await test("the guide shows the whole example adapter, which has at most 20 lines", () => {
  const adapter = read("examples/typescript/adapter.ts");
  const snippet = /^## TypeScript$.*?^```ts\n(.*?)^```$/ms.exec(read("docs/adapters.md"))?.[1];
  assert.equal(snippet, adapter);
  assert.ok(adapter.trimEnd().split("\n").length <= 20);
});
