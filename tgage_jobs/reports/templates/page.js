"use strict";
const WEEK = 8 * 24 * 60 * 60 * 1000;
const MOST_SHOWN = 500; // A browser takes many seconds to lay out thousands of rows.

const age = document.querySelector("[data-written]");
age.hidden = Date.now() - Date.parse(age.dataset.written) < WEEK;

const table = document.querySelector("table");
if (table) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const finder = document.querySelector("input[type=search]");
  const more = document.createElement("button");
  const names = new Intl.Collator(undefined, { numeric: true });
  let limit = table.classList.contains("long") ? MOST_SHOWN : Infinity;

  const show = () => {
    const sought = finder.value.trim().toLowerCase();
    const words = (row) => `${row.cells[0].textContent} ${row.cells[1].querySelector("bdi")?.textContent ?? ""}`;
    const found = sought ? rows.filter((row) => words(row).toLowerCase().includes(sought)) : rows;
    const shown = document.createDocumentFragment();
    for (const row of found.slice(0, limit)) shown.append(row);
    body.replaceChildren(shown);
    more.hidden = Math.min(found.length, limit) === rows.length;
    more.textContent = `${body.rows.length} of ${rows.length} shown. Show all`;
  };

  const sortBy = (heading) => {
    const isNumber = heading.classList.contains("number");
    const was = heading.getAttribute("aria-sort");
    const sign = (was ? was === "ascending" : isNumber) ? -1 : 1;
    const compare = isNumber ? (a, b) => a - b : names.compare;
    const keys = new Map(rows.map((row) => {
      const cell = row.cells[heading.cellIndex];
      return [row, cell.dataset.sort ?? cell.textContent.trim()];
    }));
    // What is not known goes last either way: it is neither high nor low.
    rows.sort((first, second) => {
      const [a, b] = [keys.get(first), keys.get(second)];
      return a && b ? sign * compare(a, b) : !a - !b;
    });
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    show();
  };

  for (const button of table.tHead.querySelectorAll("button")) {
    button.onclick = () => sortBy(button.parentElement);
  }
  more.className = "more";
  more.onclick = () => {
    [finder.value, limit] = ["", Infinity];
    show();
  };
  table.after(more);
  table.classList.remove("long");
  finder.hidden = false;
  finder.oninput = show;
  show();
}
