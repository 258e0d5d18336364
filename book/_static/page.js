// A cell's printed sentences wrap. What it prints in aligned columns is a table, which wrapping would scramble.
for (const printed of document.querySelectorAll(".cell_output .highlight pre")) {
  printed.classList.add(/\S {2,}\S/.test(printed.textContent) ? "isr-columns" : "isr-sentences");
}

// Say so above a table that is wider than the page.
const watcher = new ResizeObserver((entries) => {
  for (const { target } of entries) target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth + 1;
});
for (const table of document.querySelectorAll(".isr-scroll, .isr-columns, .pst-scrollable-table-container")) {
  table.before(Object.assign(document.createElement("p"), { className: "isr-hint", textContent: "Scroll sideways for more columns →", hidden: true }));
  watcher.observe(table);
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
