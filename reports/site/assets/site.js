// Filters and searches the rows of a page, and keeps the filter in the address so that it can be shared.
// Every page reads whole without this script. src/pages/filter.rs describes the markup.
"use strict";

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
function all(selector, within = document) {
  return [...within.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);
}

/**
 * A row of the page.
 * @typedef {object} Row
 * @property {number} id Its place on the page.
 * @property {HTMLElement} element
 * @property {string} name The id of its case or rule.
 * @property {string[]} outcomes For each wallet, a letter for each outcome.
 */

/**
 * Gives a function that scores the rows that hold every word of a query. It builds its index when
 * it is first called, so that a page opens without delay.
 * @param {Row[]} rows
 */
function searcher(rows) {
  /** @type {InstanceType<typeof MiniSearch> | undefined} */
  let index;
  const build = () => {
    const built = new MiniSearch({
      fields: ["name", "text", "words"],
      tokenize: (text) => text.split(/[^\p{L}\p{M}\p{N}_]+/u),
      // `setSlippage` is found whole, and by "slippage".
      processTerm: (term) => [...new Set([term, ...term.split(/_|(?<=[a-z])(?=[A-Z])/)])].map((it) => it.toLowerCase()),
      searchOptions: { combineWith: "AND", prefix: true, boost: { name: 4, text: 2 }, processTerm: (it) => it.toLowerCase() },
    });
    for (const { id, name, element } of rows) {
      const text = all(".text, .detail dd, .members .id", element).map((it) => it.textContent);
      built.add({ id, name, text: text.join(" "), words: element.dataset.words ?? "" });
    }
    return built;
  };
  return (/** @type {string} */ query) => {
    index ??= build();
    /** @type {Map<number, number>} */
    const scores = new Map(index.search(query).map((it) => [it.id, it.score]));
    for (const { id, name } of rows) if (name === query) scores.set(id, Number.MAX_VALUE);
    return scores;
  };
}

/** @param {HTMLFormElement} form */
function attachFilter(form) {
  const fields = [...form.querySelectorAll("input"), ...form.querySelectorAll("select")];
  const menus = [...form.querySelectorAll("select")];
  const menu = (/** @type {string} */ name) => menus.find((it) => it.name === name);
  const query = form.querySelector("input");
  const count = form.querySelector("output");
  const empty = all("[data-empty]")[0];
  if (!query || !count || !empty) return;

  /** @type {Row[]} */
  const rows = all("[data-row]").map((element, id) => ({
    id,
    element,
    name: element.querySelector(".id")?.textContent ?? "",
    outcomes: (element.dataset.outcomes ?? "").split(" "),
  }));
  const listed = rows.filter((it) => it.element.dataset.row === "");
  const search = searcher(rows);
  let shownWallet = "";
  let isRanked = false;

  /**
   * Gives the test of a row against the menus, as if `option` were chosen in its own.
   * @param {HTMLOptionElement} [option]
   */
  const menuTest = (option) => {
    const chosen = (/** @type {HTMLSelectElement | undefined} */ it) =>
      option?.parentElement === it ? option : it?.selectedOptions[0];
    // The first option of a menu is "any".
    const wallet = (chosen(menu("wallet"))?.index ?? 0) - 1;
    const letters = [...(chosen(menu("result"))?.dataset.letters ?? "")];
    const plain = menus.filter((it) => it.name !== "wallet" && it.name !== "result");
    const wanted = plain.map((it) => ({ name: it.name, value: chosen(it)?.value ?? "" })).filter((it) => it.value !== "");
    return (/** @type {Row} */ { element, outcomes }) => {
      const had = wallet < 0 ? outcomes.join("") : (outcomes[wallet] ?? "");
      const wasTested = () => wallet < 0 || [...had].some((it) => !form.dataset.untested?.includes(it));
      // Untraced harm has no profile, and may concern each.
      const fits = wanted.every(({ name, value }) => {
        const own = element.dataset[name];
        return own?.split(" ").includes(value) || (name === "profile" && own === "");
      });
      return fits && (letters.length === 0 ? wasTested() : letters.some((it) => had.includes(it)));
    };
  };

  const offerOnlyWhatMatches = () => {
    for (const option of menus.flatMap((it) => [...it.options].slice(1))) {
      option.hidden = option.disabled = !option.selected && !listed.some(menuTest(option));
    }
  };

  const apply = () => {
    const words = query.value.trim();
    const scores = words === "" ? undefined : search(words);
    const fits = menuTest();
    const shown = rows.filter((it) => (scores ? scores.has(it.id) : it.element.dataset.row === "") && fits(it));
    const isShown = new Set(shown);
    for (const row of rows) row.element.hidden = !isShown.has(row);
    if (scores || isRanked) {
      const ordered = scores ? shown.sort((a, b) => (scores.get(b.id) ?? 0) - (scores.get(a.id) ?? 0)) : rows;
      for (const { element } of ordered) element.parentElement?.append(element);
    }
    isRanked = Boolean(scores);
    for (const group of all("[data-group]")) {
      group.hidden = !group.querySelector("[data-row]:not([hidden])");
    }
    const wallets = menu("wallet");
    if (wallets && wallets.value !== shownWallet) showOnlyWallet(wallets, menu("result"), listed);
    shownWallet = wallets?.value ?? "";
    empty.hidden = shown.length > 0;
    const rules = shown.filter((it) => it.element.dataset.row === "rule").length;
    const [some, every] = [shown.length - rules, listed.length].map((it) => it.toLocaleString("en"));
    const alsoRules = rules > 0 ? `, and ${rules} ${rules === 1 ? "rule" : "rules"}` : "";
    count.value = `Showing ${some} of ${every} ${form.dataset.filter}${alsoRules}${scores ? ", the best match first" : ""}`;
  };

  const remember = () => {
    const address = new URL(location.href);
    const filled = fields.filter((it) => it.value !== "");
    address.search = new URLSearchParams(filled.map((it) => [it.name, it.value])).toString();
    try {
      history.replaceState(null, "", address);
    } catch {
      // Sandboxed viewers of CI artifacts forbid this, and the filter works without it.
    }
  };

  const clear = () => {
    form.reset();
    offerOnlyWhatMatches();
    apply();
    remember();
    query.focus();
  };

  const asked = new URLSearchParams(location.search);
  for (const field of fields) field.value = asked.get(field.name) ?? "";
  // A link may name a wallet that has left the site.
  for (const it of menus) it.selectedIndex = Math.max(it.selectedIndex, 0);

  form.addEventListener("input", (event) => {
    if (event.target !== query) offerOnlyWhatMatches();
    apply();
    remember();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Escape") clear();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    all("[data-row]:not([hidden]) :is(a, summary)")[0]?.focus();
  });
  empty.querySelector("button")?.addEventListener("click", clear);
  form.hidden = false;
  offerOnlyWhatMatches();
  apply();
}

/**
 * Leaves only the chosen wallet's results in each row, or shows every wallet's again.
 * @param {HTMLSelectElement} wallets
 * @param {HTMLSelectElement | undefined} results
 * @param {Row[]} rows
 */
function showOnlyWallet(wallets, results, rows) {
  const isAny = wallets.value === "";
  for (const it of all("[data-wallet]")) it.hidden = !isAny && it.dataset.wallet !== wallets.value;
  for (const it of all("[data-wallets]")) it.hidden = !it.querySelector("[data-wallet]:not([hidden])");
  for (const it of all("[data-chosen]")) it.remove();
  const options = [...(results?.options ?? [])];
  for (const { element, outcomes } of rows) {
    const counts = all(":scope > .pills", element)[0];
    if (!counts) continue;
    counts.hidden = !isAny;
    const result = options.find((it) => !isAny && it.dataset.letters === outcomes[wallets.selectedIndex - 1]);
    if (!result) continue;
    const pill = Object.assign(document.createElement("span"), { className: `pill ${result.value}`, textContent: result.text });
    pill.dataset.chosen = "";
    counts.after(pill);
  }
}

/** @param {HTMLElement} text */
function addCopyButton(text) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(text.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // Without the clipboard, the reader can still copy the selection.
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  text.after(button);
}

/** A site that was built without its address learns it from the server that it is on. */
function placeBadges() {
  if (!location.protocol.startsWith("http")) return;
  for (const list of all("[data-root]")) {
    const root = new URL(list.dataset.root ?? "", location.href).href;
    for (const it of all("pre", list)) it.textContent = (it.textContent ?? "").replaceAll("https://SITE-ADDRESS/", root);
    for (const it of all("[data-unplaced]", list)) it.remove();
  }
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, select");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  (all("[data-filter] input")[0] ?? all(".search input")[0])?.focus();
});

for (const form of document.forms) {
  if (form.dataset.filter) attachFilter(form);
}
placeBadges();
all(".command pre").forEach(addCopyButton);
// The filter has just changed the length of the page.
if (location.search !== "") document.getElementById(location.hash.slice(1) || "-")?.scrollIntoView();
