// The files of the site that scripts/test-site builds: its links lead somewhere, and its commands run.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";

const { PAGES, SUITE } = process.env;
assert(PAGES && SUITE, "PAGES and SUITE must be set; run scripts/test-site");

const root = join(PAGES, "site");
const files = new Set(readdirSync(root, { recursive: true, encoding: "utf8" }));
const pages = new Map([...files].filter((it) => it.endsWith(".html")).sort().map((it) => [it, readFileSync(join(root, it), "utf8")]));

/**
 * @param {string} page
 * @param {RegExp} pattern
 */
const captures = (page, pattern) => [...page.matchAll(pattern)].map((it) => it[1] ?? "");

test("every internal link leads to a file, and to an anchor that is there once", () => {
  const anchors = new Map([...pages].map(([path, page]) => [path, captures(page, /<[^<>]* id="([^"]*)"/g)]));
  let links = 0;
  for (const [path, page] of pages) {
    const own = anchors.get(path) ?? [];
    assert.equal(new Set(own).size, own.length, `${path} repeats an id`);
    for (const link of new Set(captures(page, /<[^<>]* (?:href|src|action)="([^"]*)"/g))) {
      if (link.startsWith("https://")) continue;
      const [file = "", anchor] = link.replace(/\?[^#]*/, "").split("#");
      const target = file === "" ? path : posix.join(posix.dirname(path), file);
      assert(files.has(target), `${path} links to ${link}`);
      assert(anchor === undefined || anchors.get(target)?.includes(anchor), `${path} links to ${link}`);
      links += 1;
    }
  }
  assert(links > 30_000, String(links));
});

test("the command of a case's page runs that case, in every profile and standard", () => {
  /** @type {Map<string, string>} */
  const sample = new Map();
  for (const [path, page] of pages) {
    if (!path.startsWith("cases/") || !page.includes('<span class="tag">required</span>')) continue;
    const commands = captures(page.split('id="run"')[1] ?? "", /<pre>(plan-conformance run .*?)<\/pre>/g);
    // A case that only one standard covers is a kind of its own, and so is one with test hosts.
    for (const command of commands) {
      const kind = [path.split("/")[1], commands.length, ...command.split(" ").slice(3)].join(" ");
      const isSlow = /size|cap|large|many|timeout|stall|flood|bomb|\d{3}/.test(path);
      // Some cases need a feature that the reference wallet lacks.
      const isSkipped = /lack|does not have the feature|needs a wallet/.test(page.split('id="wallets"')[1]?.split('id="run"')[0] ?? "");
      if (!isSlow && !isSkipped && !sample.has(kind)) sample.set(kind, command);
    }
  }
  const kinds = [...sample.keys()];
  assert.equal(new Set(kinds.map((it) => it.split(" ")[0])).size, 10, kinds.join("\n"));
  assert(kinds.some((it) => it.startsWith("fetch 1 --standard erc-8410")), kinds.join("\n"));

  const env = { ...process.env, PLAN_CONFORMANCE_ISOLATE: "1", PLAN_CONFORMANCE_LATE_WAIT: "0.001", PLAN_CONFORMANCE_TIMEOUT: "120" };
  for (const command of sample.values()) {
    const line = command.replace("plan-conformance", '"$SUITE"').replace("./my-adapter", '"$SUITE" adapter');
    const { status, stdout, stderr } = spawnSync("sh", ["-c", line], { env, encoding: "utf8" });
    // A run in which every case is skipped ends with 2.
    assert.equal(status, 0, `${command}\n${stdout}${stderr}`);
  }
});
