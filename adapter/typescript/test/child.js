import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";

/**
 * Runs an adapter's source with these lines on stdin. Each line of stdout must be JSON.
 * @param {string} source
 * @param {(object | string)[]} requests
 */
export function run(source, requests, status = 0) {
  const program = `import * as pkg from "plan-conformance-adapter"; const { serve, Refusal } = pkg; ${source}`;
  const lines = requests.map((it, id) => (typeof it === "string" ? it : JSON.stringify({ id, ...it })));
  const child = spawnSync(process.execPath, ["--input-type=module", "--eval", program], {
    cwd: new URL("..", import.meta.url),
    input: lines.map((it) => `${it}\n`).join(""),
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: 120_000,
  });
  assert.equal(child.status, status, child.stderr);
  const answers = child.stdout.split("\n").slice(0, -1).map((it) => /** @type {unknown} */ (JSON.parse(it)));
  return { answers: /** @type {Record<string, unknown>[]} */ (answers), log: child.stderr };
}
