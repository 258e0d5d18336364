// A cell's printed sentences wrap. What it prints in aligned columns is a table, which wrapping would scramble.
for (const printed of document.querySelectorAll(".cell_output .highlight pre")) {
  printed.classList.add(/\S {2,}\S/.test(printed.textContent) ? "isr-columns" : "isr-sentences");
}

// Say so above a table that is wider than the page, and start with the column that it is about in view.
const watcher = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const fits = target.scrollWidth <= target.clientWidth + 1;
    target.previousElementSibling.hidden = fits;
    if (fits || target.dataset.placed) continue;
    target.dataset.placed = "yes";
    const main = [...target.querySelectorAll("th.col_heading")].findLast((cell) => /^(ISR|Average)$/.test(cell.textContent));
    if (main) target.scrollLeft = main.getBoundingClientRect().right - target.getBoundingClientRect().right + 16;
  }
});
for (const table of document.querySelectorAll(".isr-scroll, .isr-columns, .pst-scrollable-table-container")) {
  table.before(Object.assign(document.createElement("p"), { className: "isr-hint", textContent: "Scroll sideways for more columns ↔", hidden: true }));
  watcher.observe(table);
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
