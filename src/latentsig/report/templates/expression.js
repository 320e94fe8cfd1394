const PLOT = { width: 450, height: 320, left: 56, right: 440, top: 36, bottom: 262 };
const CLASS_COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#202124"];

function roundTicks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map(digit => digit * power).find(size => (high - low) / size <= 7);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

// A function from values to places between `from` and `to`, with the ticks of that axis.
function axis(values, from, to) {
  const margin = 0.05 * (Math.max(...values) - Math.min(...values)) || 0.5;
  const low = Math.min(...values) - margin;
  const high = Math.max(...values) + margin;
  return { place: value => from + (value - low) / (high - low) * (to - from), ticks: roundTicks(low, high) };
}

function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

// One gene as an SVG, and where its points lie. `samples` each have a `name`, an `x` and a `value`.
function drawGene(title, samples, legend) {
  const { width, height, left, right, top, bottom } = PLOT;
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const set = (node, attributes) => Object.entries(attributes).forEach(pair => node.setAttribute(...pair));
  const add = (tag, attributes, text = "") => {
    const node = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    set(node, attributes);
    node.textContent = text.replace(/[\x00-\x1f]/g, " ");
  };
  const centred = { "text-anchor": "middle" };
  const shortened = (text, most) => text.length > most ? `${text.slice(0, most - 1)}\u2026` : text;
  set(svg, { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "DejaVu Sans, Verdana, Arial", "font-size": 12 });
  add("rect", { width, height, fill: "white" });
  add("text", { x: 4, y: 17, "font-weight": "bold", "font-size": 13 }, shortened(`${title} by ${legend.trait}`, 52));
  add("path", { d: `M${left},${top}V${bottom}H${right}`, fill: "none", stroke: "black" });
  add("text", { ...centred, transform: `translate(14,${(top + bottom) / 2}) rotate(-90)` }, legend.label);
  const y = axis(samples.map(sample => sample.value), bottom, top);
  y.ticks.forEach(tick => add("text", { x: left - 6, y: y.place(tick) + 4, "text-anchor": "end" }, String(tick)));

  const { levels } = legend;
  const room = (right - left) / levels.length;
  let placeOf;
  if (levels.length) {
    // The golden ratio spreads a group's points evenly, and the same way every time.
    placeOf = (sample, i) => left + room * (sample.x + 0.2 + 0.6 * (i * 0.618034 % 1));
    levels.forEach((level, code) => {
      const values = samples.filter(sample => sample.x === code).map(sample => sample.value);
      const x = left + room * (code + 0.5);
      add("text", { ...centred, x, y: bottom + 17 }, shortened(level, Math.max(3, Math.floor(room / 7))));
      add("text", { ...centred, x, y: bottom + 32, fill: "#5f6368", "font-size": 10 }, `n = ${values.length}`);
      if (values.length) add("path", { d: `M${x - 0.38 * room},${y.place(median(values))}h${0.76 * room}`, stroke: "black", "stroke-width": 2 });
    });
    add("text", { x: right, y: height - 6, "text-anchor": "end", fill: "#5f6368", "font-size": 10 }, "Bars are medians");
  } else {
    const x = axis(samples.map(sample => sample.x), left, right);
    placeOf = sample => x.place(sample.x);
    x.ticks.forEach(tick => add("text", { ...centred, x: x.place(tick), y: bottom + 17 }, String(tick)));
    add("text", { ...centred, x: (left + right) / 2, y: bottom + 38 }, shortened(legend.trait, 50));
  }
  const colourOf = code => legend.ordered && levels.length
    ? `hsl(${45 - 50 * code / (levels.length - 1)}, 90%, ${55 - 22 * code / (levels.length - 1)}%)`
    : CLASS_COLOURS[levels.length ? code % CLASS_COLOURS.length : 0];
  const points = samples.map((sample, i) => ({ name: sample.name, x: placeOf(sample, i) / width, y: y.place(sample.value) / height }));
  points.forEach((point, i) => add("circle", {
    cx: point.x * width, cy: point.y * height, r: samples.length > 300 ? 2 : 3.2, fill: colourOf(samples[i].x), opacity: 0.7,
  }));
  return { text: new XMLSerializer().serializeToString(svg), points };
}

// Draws a gene by its id or symbol, and says whether the page has it.
const showGene = (() => {
  const box = document.querySelector(".expression");
  if (!box) return async () => false;
  const data = Promise.all([unpacked(box.dataset.legend).json(), unpacked(box.dataset.steps).arrayBuffer()]);
  const input = box.querySelector("input");
  let points = [];
  followPointer(box, () => points);

  async function show(name) {
    const [legend, steps] = await data;
    const wanted = name.trim().toLowerCase();
    const gene = legend.genes.findIndex((id, i) => !wanted || [id, legend.symbols[i]].some(own => own.toLowerCase() === wanted));
    if (gene < 0) return false;
    const own = new Uint8Array(steps, gene * legend.samples.length, legend.samples.length);
    const samples = legend.samples
      .map((sample, i) => ({ name: sample, x: legend.x[i], value: legend.low[gene] + own[i] * legend.step[gene] }))
      .filter((_, i) => own[i] !== legend.missing);
    const title = legend.symbols[gene] || legend.genes[gene];
    const drawn = drawGene(title, samples, legend);
    const bytes = Array.from(new TextEncoder().encode(drawn.text), byte => String.fromCharCode(byte));
    Object.assign(box.querySelector("img"), { src: `data:image/svg+xml;base64,${btoa(bytes.join(""))}`, alt: `${title} by ${legend.trait}` });
    points = drawn.points;
    mark(box, []);
    return true;
  }

  input.addEventListener("input", async () => say(box, await show(input.value) ? "" : "That gene is not in this page."));
  show("");
  return async name => {
    if (!name || !await show(name)) return false;
    input.value = name;
    say(box, "");
    box.scrollIntoView({ block: "nearest" });
    return true;
  };
})();
