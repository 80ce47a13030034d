import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

const folder = mkdtempSync(join(tmpdir(), "outside-tools-"));
process.on("exit", () => {
  rmSync(folder, { recursive: true });
});

/** @type {(name: string, value: unknown) => string} */
function saved(name, value) {
  writeFileSync(join(folder, name), JSON.stringify(value));
  return join(folder, name);
}

/** @type {(tool: string, ...args: string[]) => { status: number | null, stdout: string }} */
function run(tool, ...args) {
  return spawnSync(process.execPath, [join(import.meta.dirname, tool), ...args], { encoding: "utf8" });
}

/** @type {(published: object[], cases: object[], untraced?: object[]) => boolean} */
function mayShow(published, cases, untraced) {
  return run("may-show.js", saved("old", { cases: published }), saved("new", { cases, untraced })).status === 0;
}

const pass = { id: "a", profile: "calls", status: "pass" };
const fail = { ...pass, status: "fail" };

await test("published harm, a fix and a harmless failure may be shown", () => {
  assert(mayShow([{ ...fail, harm: "funds" }], [{ ...fail, harm: "funds" }]));
  assert(mayShow([{ ...fail, harm: "funds" }], [pass]));
  assert(mayShow([pass], [fail]));
});

await test("harm that is new, of another kind, in another case or untraced is held back", () => {
  assert(!mayShow([fail], [{ ...fail, harm: "crash" }]));
  assert(!mayShow([{ ...fail, harm: "misreport" }], [{ ...fail, harm: "funds" }]));
  assert(!mayShow([{ ...fail, harm: "funds" }], [{ ...fail, id: "b", harm: "funds" }]));
  assert(!mayShow([pass], [pass], [{ harm: "network" }]));
});

await test("a new failure of a typed-data library is held back", () => {
  assert(!mayShow([{ ...pass, profile: "typed-data" }], [{ ...fail, profile: "typed-data" }]));
});

await test("folders are removed from paths and from file URLs", () => {
  const result = saved("result", { log: "at file:///home/a%20b/repo/x.js:1\nat /home/a b/repo/y.js:2" });
  assert.deepEqual(JSON.parse(run("remove-paths.js", result, "/home/a b/repo").stdout), { log: "at x.js:1\nat y.js:2" });
});
