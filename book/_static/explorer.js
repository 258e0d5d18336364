// Turns the method chapter's still picture into a chart. The frames come from its data attribute.
const THEMES = {
  light: { text: "#222832", grid: "#e3e5e8", lists: ["#0072B2", "#56B4E9", "#D55E00", "#E69F00"] },
  dark: { text: "#ced6dd", grid: "#39414b", lists: ["#2f9be0", "#a5dcfb", "#f0701a", "#f5c451"] },
};
const HELP = {
  Concepts: "the pair that the method is fitted on. Circles are the first concept's words, squares the second's, and " +
    "each arrow runs from one list's mean to the other's.",
  Iteration: "how many rounds have run; 0 is the original embedding. A method that does not repeat stops at 1.",
  "Dot product": "of the two arrows, each scaled to length 1. It is 0 at a right angle, and undefined once an arrow " +
    "has been projected away.",
  WEAT: "the bias among these same words, which were fitted; 0 is none.",
  Labels: "a word with no room for its label shows when you point at it or tap it.",
};

// Plotly reads a little HTML in labels, and hands $...$ to MathJax.
const asText = (word) => word.replace(/[&<>$]/g, (char) => `&#${char.charCodeAt(0)};`);
const column = (points, axis) => points.map((point) => point[axis]);
const mean = (points, axis) => column(points, axis).reduce((a, b) => a + b) / points.length;
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const inside = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// After Back, a browser would put the old choices into the controls, and tell the chart nothing.
const menu = (names) => element("select", { autocomplete: "off" }, ...names.map((name) => new Option(name, name)));

function range(frames, axis) {
  const values = frames.flatMap((frame) => column(frame.points.flat(), axis));
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return [low - 0.15 * (high - low), high + 0.15 * (high - low)];
}

// Plotly centres each label on its point. Move it to the first side where it covers nothing, or else hide it.
function spreadLabels(chart) {
  // The lists take turns, so that a crowded chart still names some words of each.
  const labels = [...chart.querySelectorAll(".scatterlayer .trace")]
    .flatMap((trace) => [...trace.querySelectorAll(".textpoint text")].map((text, place) => ({ text, place })))
    .sort((a, b) => a.place - b.place)
    .map(({ text }) => text);
  labels.forEach((text) => text.removeAttribute("transform"));
  const measure = (node) => node.getBoundingClientRect();
  const [boxes, area] = [labels.map(measure), measure(chart.querySelector(".nsewdrag"))];
  const taken = [...chart.querySelectorAll(".scatterlayer .point")].map(measure);
  labels.forEach((text, at) => {
    const { x, y, width, height } = boxes[at];
    const [across, up] = [width / 2 + 6, height / 2 + 5];
    const sides = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -0.6], [1, 0.6], [-1, -0.6], [-1, 0.6]];
    const free = sides
      .map(([right, down]) => new DOMRect(x + right * across, y + down * up, width, height))
      .find((box) => inside(box, area) && !taken.some((other) => overlap(box, other)));
    text.style.visibility = free ? "" : "hidden";
    if (!free) return;
    text.setAttribute("transform", `translate(${free.x - x},${free.y - y})`);
    taken.push(new DOMRect(free.x - 2, free.y, width + 4, height));
  });
}

function plot(chart, words, frames, iteration, theme) {
  const { points } = frames[iteration];
  const traces = points.map((list, at) => ({
    x: column(list, 0), y: column(list, 1), text: words[at].map(asText), name: `${asText(words[at][0])}, ...`,
    mode: "markers+text", hoverinfo: "text", textposition: "middle center", textfont: { size: 12 },
    marker: { color: theme.lists[at], symbol: at < 2 ? "circle" : "square", size: 7 },
  }));
  const annotations = [0, 2].map((at) => ({
    x: mean(points[at], 0), y: mean(points[at], 1), ax: mean(points[at + 1], 0), ay: mean(points[at + 1], 1),
    axref: "x", ayref: "y", text: "", arrowcolor: theme.lists[at], arrowwidth: 2.5, arrowhead: 2, opacity: 0.7,
  }));
  const axis = (text, at) => ({ title: { text }, range: range(frames, at), gridcolor: theme.grid, zeroline: false });
  const layout = {
    xaxis: axis("along e₁", 0), yaxis: { ...axis("along e₂", 1), scaleanchor: "x" }, annotations,
    font: { color: theme.text }, paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
    margin: { l: 45, r: 5, t: 10, b: 45 }, legend: { orientation: "h", y: 1, yanchor: "bottom" }, dragmode: false,
  };
  return Plotly.react(chart, traces, layout, { displayModeBar: false, responsive: true });
}

function explore(root) {
  const [groups, notes] = [JSON.parse(root.dataset.frames), JSON.parse(root.dataset.notes)];
  const [pair, method] = [menu(groups.map((group) => group.name)), menu(Object.keys(groups[0].methods))];
  const slider = element("input", { type: "range", min: 0, value: 0, autocomplete: "off" });
  const named = Object.entries({ Concepts: pair, Method: method, Iteration: slider });
  const controls = element("div", { className: "isr-controls" },
    ...named.map(([name, control]) => element("label", {}, `${name} `, control)));
  const [note, readout] = [element("p", { className: "isr-caption" }), element("p")];
  const chart = element("div", { className: "isr-chart" });
  const help = element("ul", { className: "isr-caption" },
    ...Object.entries(HELP).map(([name, text]) => element("li", {}, element("strong", {}, `${name}: `), text)));
  readout.setAttribute("role", "status");
  method.value = root.dataset.start;
  let wanted = 0; // the reader's choice, which outlasts a method with fewer iterations

  function draw() {
    const group = groups[pair.selectedIndex];
    const frames = group.methods[method.value];
    const scheme = document.documentElement.dataset.theme === "dark" ? "dark" : "light";
    slider.max = frames.length - 1;
    slider.value = Math.min(wanted, frames.length - 1);
    controls.style.colorScheme = scheme;
    const { dot, weat } = frames[slider.value];
    const fixed = (value) => (value === null ? "undefined" : value.toFixed(3).replace(/^-(?=0\.000)/, ""));
    note.textContent = notes[method.value];
    readout.textContent = `Iteration ${slider.value}: dot product ${fixed(dot)}, WEAT ${fixed(weat)}`;
    return plot(chart, group.words, frames, slider.value, THEMES[scheme]);
  }

  root.append(controls, note, readout, chart, help);
  draw().then(() => {
    root.querySelector("figure").style.display = "none";
    spreadLabels(chart);
    chart.on("plotly_afterplot", () => spreadLabels(chart)); // a resize too
  });
  slider.addEventListener("input", () => { wanted = Number(slider.value); });
  controls.addEventListener("input", draw);
  new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
}

if (window.Plotly) document.querySelectorAll(".isr-explorer").forEach(explore);
