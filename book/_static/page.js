// A cell's printed sentences wrap. What it prints in aligned columns is a table, which wrapping would scramble.
for (const printed of document.querySelectorAll(".cell_output .highlight pre")) {
  printed.classList.add(/\S {2,}\S/.test(printed.textContent) ? "isr-columns" : "isr-sentences");
}

// Open a wide table on whole columns, since half of a number reads as another number. The one that it is about is among them.
function showWholeColumns(scroller) {
  scroller.style.borderRight = "";
  scroller.scrollLeft = 0;
  const edge = (cell, side) => cell.getBoundingClientRect()[side] - scroller.getBoundingClientRect().left;
  const cells = [...(scroller.querySelector("tbody tr")?.cells ?? [])];
  const labels = cells.filter((cell) => getComputedStyle(cell).position === "sticky");
  const columns = cells.slice(labels.length);
  if (!columns.length || scroller.scrollWidth <= scroller.clientWidth + 1) return;

  const start = edge(columns[0], "left");
  const room = scroller.clientWidth - start;
  const main = [...scroller.querySelectorAll("th.col_heading")].findLast((cell) => /^(ISR|Average)$/.test(cell.textContent));
  const first = (main && columns.find((cell) => edge(main, "right") - edge(cell, "left") <= room)) || columns[0];
  const left = edge(first, "left");
  const last = columns.findLast((cell) => edge(cell, "right") > left + 1 && edge(cell, "right") - left <= room);
  if (last) scroller.style.borderRight = `${Math.floor(room - (edge(last, "right") - left))}px solid transparent`;
  scroller.scrollLeft = left - start;
}

// Say so above a table that is wider than the page.
const watcher = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    showWholeColumns(target);
    target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth + 1;
  }
});
for (const table of document.querySelectorAll(".isr-scroll, .isr-columns, .pst-scrollable-table-container")) {
  table.before(Object.assign(document.createElement("p"), { className: "isr-hint", textContent: "Scroll sideways for more columns ↔", hidden: true }));
  watcher.observe(table, { box: "border-box" });
}

// On a phone the Contents drawer covers the page, so a choice closes it.
document.querySelector(".bd-sidebar-secondary")?.addEventListener("click", (event) => {
  if (event.target.closest("a")) document.querySelectorAll("input.sidebar-toggle").forEach((box) => (box.checked = false));
});

// The box that names a run's seed leads to the command that changes it.
if (document.getElementById("rerun-it")) {
  const box = [...document.querySelectorAll(".isr-box p")].find((line) => line.textContent.startsWith("This run:"));
  box?.append(" ", Object.assign(document.createElement("a"), { href: "#rerun-it", textContent: "Rerun with another seed." }));
}

// A link to a folded table unfolds it.
function unfold() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target?.tagName === "DETAILS") target.open = true;
}
addEventListener("hashchange", unfold);
unfold();

// From disk, a browser shows a notebook's JSON and will not save it. The script beside the notebook calls this instead.
function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
for (const link of document.querySelectorAll('a[href*="_sources/"][href$=".ipynb"]')) {
  link.download = "";
  link.addEventListener("click", (event) => {
    if (location.protocol !== "file:") return;
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  });
}
