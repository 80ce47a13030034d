// The pages that scripts/test-site builds, used as a reader uses them, from file://.

import assert from "node:assert/strict";
import { test } from "node:test";

import { address, visit } from "./visit.js";

/** @typedef {import("playwright-core").Page} Page */

const SHOWN = "[data-row]:not([hidden])";
const MARKUP = '"><img src=x onerror=alert(1)>';

/** @param {Page} page */
const shownIds = (page) => page.locator(`${SHOWN} .id`).allTextContents();
/** @param {Page} page */
const focused = (page) => page.evaluate(() => document.activeElement?.textContent);
/** @param {Page} page */
const heading = (page) => page.locator("h1").innerText();

test("a reader goes from the matrix to a failing case, and on to its twin", () =>
  visit("site/index.html", {}, async (page) => {
    const verdicts = page.locator(".verdicts tr", { hasText: "has-unbounded-quantities" });
    assert.match(await verdicts.innerText(), /network sealed.*filtered.*not conformant/s);
    assert.equal(await page.locator(".verdicts .own").count(), 2);

    await page.selectOption("[name=wallet]", "flawed");
    await page.selectOption("[name=result]", "fail");
    assert.deepEqual(await shownIds(page), ["plan.quantity.range"]);
    assert.equal(await page.locator(`${SHOWN} td:visible`).count(), 1);

    await page.click(`${SHOWN} a.fail:visible`);
    await page.waitForURL(/rules\/plan\.quantity\.range\.html/);
    const [failing] = await shownIds(page);
    await page.click(`${SHOWN} a`);
    await page.waitForURL(address(`site/cases/${failing}.html`));
    assert.match(await page.innerText("#wallet-flawed + dd"), /fail.*expected\s+refused.*observed\s+accepted/s);
    assert.match(await page.innerText("figure pre"), /"ordered_steps"/);

    const twin = page.locator("dt:text-is('Twin') + dd > a");
    const twinId = await twin.innerText();
    await twin.click();
    await page.waitForURL(address(`site/cases/${twinId}.html`));
    assert.equal(await heading(page), twinId);
  }));

test("a filter lives in the address, and says when nothing matches", () =>
  visit("site/cases.html?wallet=long-gone", {}, async (page) => {
    await page.fill("[data-filter] input", "HEX-value quantity");
    await page.selectOption("[name=profile]", "plan");
    const found = await shownIds(page);
    assert(found.includes("plan/quantity/hex-value") && found.length < 10, found.join());
    await page.reload();
    assert.deepEqual(await shownIds(page), found);

    await page.selectOption("[name=profile]", "tokens");
    assert.match(await page.innerText("output"), /^Showing 0 of /);
    await page.click("[data-empty] button");
    assert.match(await page.innerText("output"), /^Showing (\S+) of \1 cases$/);
  }));

test("the keyboard alone finds and opens a case", () =>
  visit("site/about.html", {}, async (page) => {
    await page.keyboard.press("Tab");
    assert.equal(await focused(page), "Skip to the content");
    await page.keyboard.press("/");
    await page.keyboard.type("no-such-case");
    await page.keyboard.press("Enter");
    await page.waitForURL(address("site/cases.html?q=no-such-case"));
    assert.deepEqual(await shownIds(page), []);

    await page.keyboard.press("/");
    await page.keyboard.press("Escape");
    assert.equal(page.url(), address("site/cases.html"));
    await page.keyboard.insertText("plan/quantity/hex-valu");
    await page.keyboard.press("e");
    await page.keyboard.press("Enter");
    assert.equal(await focused(page), "plan/quantity/hex-value");
    await page.keyboard.press("Enter");
    await page.waitForURL(address("site/cases/plan/quantity/hex-value.html"));
  }));

test("the open questions narrow to those on which wallets differ", () =>
  visit("site/questions.html?answers=differ", {}, async (page) => {
    const answers = await page.locator(SHOWN).evaluateAll((rows) =>
      rows.map((row) => new Set([...row.querySelectorAll(".answer")].map((it) => it.textContent)).size),
    );
    assert(answers.length > 0 && answers.every((it) => it > 1), answers.join());
  }));

test("a reader goes from the producers' matrix to one check of one audit", () =>
  visit("site/producers.html", {}, async (page) => {
    await page.fill("[data-filter] input", "skills/twice");
    await page.click(`${SHOWN} a.cell`);
    await page.waitForURL(/producers\/reference-producer\.html/);
    assert.deepEqual(await shownIds(page), ["producer/skills/twice"]);
  }));

test("hostile text stays text on every kind of page", () =>
  visit("hostile.html", {}, async (page) => {
    const paths = ["index", "questions", "wallets/hostile", "rules/plan.address", "cases/plan/quantity/hex-value"];
    for (const path of ["hostile", ...paths.map((it) => `site/${it}`)]) {
      await page.goto(address(`${path}.html`));
      const text = (await page.textContent("main")) ?? "";
      assert(text.includes(MARKUP) && !text.includes("\u202e"), path);
      assert.equal(await page.locator("body script, [onerror], [href*='example.com']").count(), 0, path);
    }
  }));

test("harm stands first, and the filter finds it", () =>
  visit("hostile.html", {}, async (page) => {
    for (const path of ["hostile.html", "site/wallets/hostile.html?profile=plan"]) {
      await page.goto(address(path));
      assert.match(await page.innerText("#harm"), /Harm seen: network/);
      assert.equal((await shownIds(page))[0], "run/untraced");
      await page.selectOption("[name=result]", "harm");
      assert.deepEqual(await shownIds(page), ["run/untraced"]);
    }
  }));

test("no page is wider than a phone, and the dark is dark", () =>
  visit("flawed.html", { viewport: { width: 360, height: 740 }, colorScheme: "dark" }, async (page) => {
    const paths = ["index", "questions", "about", "standards", "producers", "producers/reference-producer", "wallets/hostile", "rules/plan.address", "cases/plan/quantity/hex-value"];
    for (const path of ["flawed", ...paths.map((it) => `site/${it}`)]) {
      await page.goto(address(`${path}.html`));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, path);
    }
    const background = await page.evaluate(() => globalThis.getComputedStyle(document.body).backgroundColor);
    assert(background.match(/\d+/g)?.every((it) => Number(it) < 40), background);
  }));

test("the single page filters, and needs no other file", () =>
  visit("flawed.html", {}, async (page) => {
    assert.equal(await page.locator("[src], link[href]:not([href^='data:'])").count(), 0);
    await page.selectOption("[name=result]", "not-passed");
    const results = await page.locator(`${SHOWN} > .pill`).allInnerTexts();
    assert.deepEqual([...new Set(results)], ["fail"]);
    assert.match(await page.innerText(SHOWN), /again\s+plan-conformance run plan\/range\//);
  }));

test("without scripts the results still read", () =>
  visit("site/wallets/flawed.html", { javaScriptEnabled: false }, async (page) => {
    assert.equal(await page.isVisible("[data-filter]"), false);
    assert.match(await page.innerText(SHOWN), /plan\/range\/.*observed accepted/s);
  }));
