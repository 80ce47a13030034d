// Opens pages in Chromium, and fails a test whose page complains or reaches for the network.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";
import which from "which";

const pages = process.env.PAGES;
assert(pages, "PAGES must name the folder of built pages; run scripts/test-site");

const names = process.env.CHROMIUM ? [process.env.CHROMIUM] : ["chromium", "chromium-browser", "google-chrome"];
const executablePath = names.map((it) => which.sync(it, { nothrow: true })).find(Boolean);
assert(executablePath, `found none of ${names.join(", ")}; install Chromium, or set CHROMIUM to its path`);

const browser = await chromium.launch({
  executablePath,
  // Chromium's own services must not dial out either.
  args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
});
after(() => browser.close());

/** @param {string} path A built page, perhaps with a query. */
export const address = (path) => new URL(path, pathToFileURL(join(pages, "/"))).href;

/**
 * @param {string} path
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: import("playwright-core").Page) => Promise<void>} act
 */
export async function visit(path, options, act) {
  const context = await browser.newContext(options);
  /** @type {string[]} */
  const faults = [];
  context.on("console", (it) => faults.push(`console: ${it.text()}`));
  context.on("weberror", (it) => faults.push(`exception: ${it.error().message}`));
  context.on("requestfailed", (it) => faults.push(`failed: ${it.url()}`));
  context.on("request", (it) => {
    if (!it.url().startsWith(address(""))) faults.push(`request: ${it.url()}`);
  });
  context.on("dialog", (it) => {
    faults.push(`dialog: ${it.message()}`);
    void it.dismiss();
  });
  try {
    const page = await context.newPage();
    await page.goto(address(path));
    await act(page);
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
  }
}
