// The pages that scripts/test-site builds, used as a reader uses them, from file://.

import assert from "node:assert/strict";
import { test } from "node:test";

import { address, visit } from "./visit.js";

/** @typedef {import("playwright-core").Page} Page */

const SHOWN = "[data-row]:not([hidden])";
const MARKUP = '"><img src=x onerror=alert(1)>';

/** @param {Page} page */
const shownIds = (page) => page.locator(SHOWN).evaluateAll((rows) => rows.map((it) => it.querySelector(".id")?.textContent ?? ""));
/** @param {Page} page */
const focused = (page) => page.evaluate(() => document.activeElement?.textContent);
/** @param {Page} page */
const heading = (page) => page.locator("h1").innerText();

test("a reader goes from the list of rules to a failing case, and on to its twin", () =>
  visit("site/index.html", {}, async (page) => {
    const verdicts = page.locator(".verdicts > li", { hasText: "has-unbounded-quantities" });
    assert.match(await verdicts.innerText(), /filtered.*not conformant.*not run: fetch/s);
    assert.equal(await page.locator(".verdicts .own").count(), 2);

    await page.selectOption("[name=wallet]", "flawed");
    await page.selectOption("[name=result]", "fail");
    assert.deepEqual(await shownIds(page), ["plan.quantity.range"]);
    assert.equal(await page.locator(`${SHOWN} .pill:visible`).count(), 1);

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
    assert(found[0] === "plan/quantity/hex-value" && found.length < 30, found.join());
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
    await page.keyboard.type("zzyzx");
    await page.keyboard.press("Enter");
    await page.waitForURL(address("site/cases.html?q=zzyzx"));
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
      rows.map((row) => row.querySelectorAll(".answer, .pill").length),
    );
    assert(answers.length > 0 && answers.every((it) => it > 1), answers.join());
  }));

test("a reader goes from the list of checks to one check of one audit", () =>
  visit("site/producers.html", {}, async (page) => {
    await page.fill("[data-filter] input", "skills/twice");
    await page.click(`${SHOWN} a.pill`);
    await page.waitForURL(/producers\/reference-producer\.html#/);
    assert.equal(await page.innerText(":target .id"), "producer/skills/twice");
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
    const results = await page.locator(`${SHOWN} .heading .pill`).allInnerTexts();
    assert.deepEqual([...new Set(results)], ["fail"]);
    assert.match(await page.innerText(SHOWN), /again\s+plan-conformance run plan\/range\//);
  }));

test("without scripts the results still read", () =>
  visit("site/wallets/flawed.html", { javaScriptEnabled: false }, async (page) => {
    assert.equal(await page.isVisible("[data-filter]"), false);
    assert.match(await page.innerText(SHOWN), /plan\/range\/.*observed\s+accepted/s);
  }));

test("search covers rules, questions and names, and not the results", () =>
  visit("site/cases.html", {}, async (page) => {
    const find = async (/** @type {string} */ words) => {
      await page.fill("[data-filter] input", words);
      return shownIds(page);
    };
    assert((await find("required_capabilities")).some((it) => it.startsWith("plan/capabilities/")));
    assert((await find("wallet_sendCalls")).some((it) => it.startsWith("calls/")));
    assert((await find("rebinding")).includes("url.address.pinned"));
    assert((await find("SSRF")).includes("url.address.public"));
    assert((await find("emoji fit")).some((it) => it.startsWith("plan/")));
    const slippage = await find("slippage");
    assert(slippage.length >= 9 && slippage[0]?.includes("slippage"), slippage.join());
    assert((await find("run")).length < 500);
  }));

test("a menu offers only what can match, and the wallet menu works alone", () =>
  visit("site/cases.html", {}, async (page) => {
    await page.selectOption("[name=wallet]", "flawed");
    const ids = await shownIds(page);
    assert(ids.length > 0 && ids.every((it) => it.startsWith("plan/range/")), ids.join());
    assert.deepEqual(new Set(await page.locator(`${SHOWN} [data-chosen]`).allInnerTexts()), new Set(["pass", "fail"]));
    const offered = await page.locator("[name=result] option:not([disabled])").allInnerTexts();
    assert(offered.includes("fail") && !offered.includes("harm"), offered.join());
  }));

test("under two standards, only answers to an open question are compared", () =>
  visit("site/questions.html?wallet=draft", {}, async (page) => {
    assert.match(await page.innerText(`${SHOWN} >> nth=0`), /standard erc-8410/);
    const decided = page.locator("[data-row]", { hasText: "open only under ekubo" });
    assert((await decided.count()) > 0);
    assert.equal(await decided.locator("[data-wallet=draft]").count(), 0);
    await page.goto(address("site/standards.html"));
    assert.match(await page.innerText("tbody tr"), /\S+\/\S+\s+\S.*must/s);
  }));

for (const width of [390, 1280, 1920]) {
  test(`at ${width} px no verdict is hidden, and the keyboard goes from one to its failing step`, () =>
    visit("site/index.html", { viewport: { width, height: 800 } }, async (page) => {
      const isCut = await page.locator(".verdicts .pill").evaluateAll((all) =>
        all.some((it) => it.getBoundingClientRect().right > (it.closest("li")?.getBoundingClientRect().right ?? 0) + 1),
      );
      assert.equal(isCut, false);
      const tabTo = async (/** @type {string} */ selector) => {
        for (let presses = 0; presses < 150; presses += 1) {
          await page.keyboard.press("Tab");
          if (await page.evaluate((it) => document.activeElement?.matches(it), selector)) return;
        }
        assert.fail(`the keyboard does not reach ${selector}`);
      };
      await tabTo("a.cell[href*='wallets/chain.html']");
      await page.keyboard.press("Enter");
      await page.waitForURL(/wallets\/chain\.html/);
      const top = await page.locator("#finding-1").evaluate((it) => it.getBoundingClientRect().top);
      assert(top > 0 && top < 700, `the first finding is at ${top} px`);
      await tabTo("#finding-1 button");
      await page.keyboard.press("Enter");
      assert.match(await page.evaluate(() => String(document.getSelection())), /^plan-conformance run execute\/revert\//);
      await tabTo("#finding-1 a[href*='cases/']");
      await page.keyboard.press("Enter");
      await page.waitForURL(/cases\/execute\/revert\//);
      assert.match(await page.innerText(".steps .failed"), /The wallet simulates.*Failed here/s);

      await page.goto(address("site/wallets/chain.html"));
      await tabTo("[data-root] button");
      await page.keyboard.press("Enter");
      assert.match(await page.evaluate(() => String(document.getSelection())), /^\[!\[.*badges\/chain\/execute\.svg/);
      await page.goto(address("flawed.html"));
      await tabTo("#words summary");
      await page.keyboard.press("Enter");
      assert.match(await page.innerText("#words"), /twin\s+A valid case/);
    }));
}
