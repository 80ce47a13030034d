// Filters the rows of a page, and keeps the filter in the address so that it can be shared.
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
 * @param {HTMLElement} row
 * @param {HTMLSelectElement} menu
 */
function fits(row, menu) {
  const value = row.dataset[menu.name];
  // Untraced harm has no profile, and may concern each.
  return menu.value === "" || menu.value === value || (menu.name === "profile" && value === "");
}

/** @param {HTMLFormElement} form */
function attachFilter(form) {
  const fields = [...form.querySelectorAll("input"), ...form.querySelectorAll("select")];
  const menus = [...form.querySelectorAll("select")];
  const menu = (/** @type {string} */ name) => menus.find((it) => it.name === name);
  const plainMenus = menus.filter((it) => it.name !== "wallet" && it.name !== "result");
  const query = form.querySelector("input");
  const count = form.querySelector("output");
  const empty = all("[data-empty]")[0];
  if (!query || !count || !empty) return;

  const rows = all("[data-row]").map((element) => ({
    element,
    text: `${element.textContent} ${element.dataset.words ?? ""}`.toLowerCase(),
    outcomes: (element.dataset.outcomes ?? "").split(" "),
  }));
  let shownWallet = -1;

  const apply = () => {
    const words = query.value.toLowerCase().split(/\s+/);
    // The first option of a menu is "any".
    const wallet = (menu("wallet")?.selectedIndex ?? 0) - 1;
    const letters = [...(menu("result")?.selectedOptions[0]?.dataset.letters ?? "")];
    let shown = 0;
    for (const { element, text, outcomes } of rows) {
      const had = wallet < 0 ? outcomes.join("") : (outcomes[wallet] ?? "");
      const matches =
        words.every((it) => text.includes(it)) &&
        plainMenus.every((it) => fits(element, it)) &&
        (letters.length === 0 || letters.some((it) => had.includes(it)));
      element.hidden = !matches;
      shown += Number(matches);
    }
    for (const group of all("[data-group]")) {
      group.hidden = !group.querySelector("[data-row]:not([hidden])");
    }
    if (wallet !== shownWallet) showOnlyColumn(wallet);
    shownWallet = wallet;
    empty.hidden = shown > 0;
    const [some, every] = [shown, rows.length].map((it) => it.toLocaleString("en"));
    count.value = `Showing ${some} of ${every} ${form.dataset.filter}`;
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
    apply();
    remember();
    query.focus();
  };

  const asked = new URLSearchParams(location.search);
  for (const field of fields) field.value = asked.get(field.name) ?? "";
  // A link may name a wallet that has left the site.
  for (const it of menus) it.selectedIndex = Math.max(it.selectedIndex, 0);

  form.addEventListener("input", () => {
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
  apply();
}

/** @param {number} wallet Its place in the menu, or -1 to show every wallet. */
function showOnlyColumn(wallet) {
  for (const row of all(".matrix tr")) {
    for (const [index, cell] of all(":scope > :not(:first-child)", row).entries()) {
      cell.hidden = wallet >= 0 && index !== wallet;
    }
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
