// Making elements, formatting numbers, and plane geometry. Strings only ever become text nodes.

const byId = id => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  return put(node, ...children);
}

// Replaces a node's children. Arrays are flattened, and false and null are dropped.
function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(child => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(byId("stage").namespaceURI, tag), attributes, children);

// ---- Numbers ----

const range = count => Array.from({ length: count }, (_, i) => i);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const grouped = count => count.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

function fixed(value, decimals) {
  if (!Number.isFinite(value)) return "–";
  const text = Math.abs(value) < 1e9 ? value.toFixed(clamp(decimals, 0, 20))
    : value.toExponential(2);
  return Number(text) === 0 ? text.replace("-", "") : text.replace("-", "−");
}

// The decimals that show `digits` significant digits of a number as large as `size`.
const decimalsFor = (size, digits) => digits - 1 - (size > 0 ? Math.floor(Math.log10(size)) : 0);
const significant = (value, digits) => fixed(value, decimalsFor(Math.abs(value), digits));
const brief = value => String(Number(value.toPrecision(6))).replace("-", "−");

// About `count` round values from `least` to `most`, each with its text.
function roundTicks(least, most, count, inDegrees = false) {
  const rough = (most - least) / Math.max(count, 1), decade = 10 ** Math.floor(Math.log10(rough));
  const steps = inDegrees && rough > 10 && rough <= 360
    ? [15, 30, 45, 90, 180, 360] : [1, 2, 5, 10].map(step => step * decade);
  const step = steps.find(one => one >= rough);
  if (!(step > 0)) return [];
  const first = Math.ceil(least / step);
  return range(clamp(Math.floor(most / step) - first + 1, 0, 100)).map(i => {
    const value = (first + i) * step;
    return { value, text: fixed(value, decimalsFor(step, 1)) };
  });
}

// ---- Points, as [x, y], and boxes ----

const plus = (a, b, scale = 1) => [a[0] + scale * b[0], a[1] + scale * b[1]];
const minus = (a, b) => plus(a, b, -1);
const distance = (a, b) => Math.hypot(...minus(a, b));
const heading = ([x, y]) => Math.atan2(y, x) * 180 / Math.PI;
const polar = (length, degrees) =>
  [length * Math.cos(degrees * Math.PI / 180), length * Math.sin(degrees * Math.PI / 180)];
const wrapped = degrees => degrees - 360 * Math.round(degrees / 360);
const pairs = numbers => range(numbers.length / 2).map(i => numbers.slice(2 * i, 2 * i + 2));
const median = values => [...values].sort((a, b) => a - b)[(values.length - 1) >> 1];

function bounds(points) {
  const extreme = pick => [0, 1].map(axis =>
    points.reduce((best, p) => pick(best, p[axis]), points.length ? points[0][axis] : 0));
  return { low: extreme(Math.min), high: extreme(Math.max) };
}

function convexHull(points) {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turn = (o, a, b) => (a[0] - o[0]) * (b[1] - o[1]) - (a[1] - o[1]) * (b[0] - o[0]);
  const half = list => list.reduce((hull, p) => {
    while (hull.length > 1 && turn(hull.at(-2), hull.at(-1), p) <= 0) hull.pop();
    return [...hull, p];
  }, []).slice(0, -1);
  return [...half(sorted), ...half(sorted.reverse())];
}

// A view of the plane with equal scales and y upwards, in a drawing of `size` pixels.
function makeView(size, centre, scale) {
  return {
    size, centre, scale,
    at: p => [size[0] / 2 + (p[0] - centre[0]) * scale, size[1] / 2 - (p[1] - centre[1]) * scale],
    from: p => [centre[0] + (p[0] - size[0] / 2) / scale, centre[1] - (p[1] - size[1] / 2) / scale],
    holds: (p, inset = 0) =>
      p.every((value, axis) => value >= inset && value <= size[axis] - inset),
  };
}

function fitView(size, { low, high }, margin) {
  const span = minus(high, low);
  const scale = Math.min(...size.map((side, axis) => Math.max(side - 2 * margin, 20) / span[axis]));
  return makeView(size, plus(low, span, 0.5), Number.isFinite(scale) ? scale : 100);
}

// The size of a drawing. Its view box lets it shrink onto paper.
function measure(node) {
  const { width, height } = node.getBoundingClientRect();
  node.setAttribute("viewBox", `0 0 ${width} ${height}`);
  return [width, height];
}

function pointerAt(node, event) {
  const { left, top } = node.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

// ---- Marks, in pixels ----

const spelt = p => `${p[0].toFixed(1)} ${p[1].toFixed(1)}`;
const trace = points => points.map((p, i) => (i ? "L" : "M") + spelt(p)).join("");
const line = (kind, ...points) => svg("path", { class: kind, d: trace(points) });
const loop = (kind, points) => points.length > 0 &&
  svg("path", { class: kind, d: `${trace(points)}Z` });
const dot = (kind, [cx, cy], r) => svg("circle", { class: kind, cx, cy, r });
const corners = (a, b) => [a, [b[0], a[1]], b, [a[0], b[1]]];
const diamond = at => loop("dead", [0, 90, 180, 270].map(angle => plus(at, polar(5.5, angle))));
const label = (kind, [x, y], text, anchor = "middle") =>
  svg("text", { class: kind, x, y, dy: "0.35em", "text-anchor": anchor }, text);

// `degrees` runs anticlockwise on the screen.
const towards = (at, length, degrees) => plus(at, polar(length, -degrees));

function drawGrid(view, spacing) {
  const [width, height] = view.size, low = view.from([0, height]), high = view.from([width, 0]);
  const count = axis => view.size[axis] / spacing;
  const across = roundTicks(low[0], high[0], count(0)).map(({ value, text }) => {
    const x = view.at([value, 0])[0];
    return [line("grid", [x, 0], [x, height]),
      x > 44 && x < width - 20 && label("", [x, height - 10], text)];
  });
  const up = roundTicks(low[1], high[1], count(1)).map(({ value, text }) => {
    const y = view.at([0, value])[1];
    return [line("grid", [0, y], [width, y]),
      y > 10 && y < height - 24 && label("", [8, y], text, "start")];
  });
  return [0, 1].map(part => [...across, ...up].map(marks => marks[part]));
}

function drawRegions(view, constraints) {
  return constraints.map(constraint => constraint.regions.map(({ shape, numbers }) => {
    const kind = `region ${constraint.rule}`;
    const node = shape === "circle" ? dot(kind, view.at(numbers), numbers[2] * view.scale)
      : loop(kind, (shape === "box" ? corners(...pairs(numbers)) : pairs(numbers)).map(view.at));
    return put(node, svg("title", {}, constraint.label));
  }));
}
