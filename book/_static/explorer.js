// Turns the method chapter's still picture into a chart. The frames come from its data attribute.
const COLOURS = ["#0072B2", "#56B4E9", "#D55E00", "#E69F00"];

// Plotly reads a little HTML in labels, and hands $...$ to MathJax.
const asText = (word) => word.replace(/[&<>$]/g, (char) => `&#${char.charCodeAt(0)};`);
const column = (points, axis) => points.map((point) => point[axis]);
const mean = (points, axis) => column(points, axis).reduce((a, b) => a + b) / points.length;

function control(parent, text, element) {
  const label = document.createElement("label");
  label.append(`${text} `, element);
  parent.append(label);
  return element;
}

function menu(names) {
  const select = document.createElement("select");
  select.append(...names.map((name) => new Option(name, name)));
  return select;
}

function range(frames, axis) {
  const values = frames.flatMap((frame) => column(frame.points.flat(), axis));
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return [low - 0.1 * (high - low), high + 0.1 * (high - low)];
}

function explore(root) {
  const groups = JSON.parse(root.dataset.frames);
  const [controls, readout, chart] = ["div", "p", "div"].map((tag) => document.createElement(tag));
  controls.className = "isr-controls";
  chart.className = "isr-chart";
  readout.setAttribute("role", "status");
  const pair = control(controls, "Concepts", menu(groups.map((group) => group.name)));
  const method = control(controls, "Method", menu(Object.keys(groups[0].methods)));
  const slider = control(controls, "Iteration", document.createElement("input"));
  Object.assign(slider, { type: "range", min: 0, value: 0 });
  method.value = root.dataset.start;

  function draw() {
    const group = groups[pair.selectedIndex];
    const frames = group.methods[method.value];
    slider.max = frames.length - 1;
    const { points, dot, weat } = frames[slider.value];
    readout.textContent = `Iteration ${slider.value}: dot product ${dot === null ? "undefined" : dot.toFixed(3)}, WEAT ${weat.toFixed(3)}`;
    const traces = points.map((list, at) => ({
      x: column(list, 0), y: column(list, 1), text: group.words[at].map(asText),
      name: `${asText(group.words[at][0])}, ...`, mode: "markers+text", hoverinfo: "text",
      textposition: list.map((_, place) => (place % 2 ? "middle left" : "middle right")),
      textfont: { size: 11 }, marker: { color: COLOURS[at], symbol: at < 2 ? "circle" : "square", size: 7 },
    }));
    const annotations = [0, 2].map((at) => ({
      x: mean(points[at], 0), y: mean(points[at], 1), ax: mean(points[at + 1], 0), ay: mean(points[at + 1], 1),
      axref: "x", ayref: "y", text: "", arrowcolor: COLOURS[at], arrowwidth: 2.5, arrowhead: 2,
    }));
    const layout = {
      xaxis: { title: { text: "along e₁" }, range: range(frames, 0) },
      yaxis: { title: { text: "along e₂" }, range: range(frames, 1), scaleanchor: "x" },
      annotations, margin: { l: 45, r: 10, t: 10, b: 40 }, legend: { orientation: "h", y: -0.15 }, dragmode: false,
    };
    return Plotly.react(chart, traces, layout, { displayModeBar: false, responsive: true });
  }

  root.append(controls, readout, chart);
  controls.addEventListener("input", draw);
  draw().then(() => { root.querySelector("figure").style.display = "none"; });
}

if (window.Plotly) document.querySelectorAll(".isr-explorer").forEach(explore);
