// The transmission angle against the input, and a function task's output against its input.

const charts = new Map(); // by element: its samples in pixels, and its cursor

// For an axis of powers of ten: each decade, or round values within a few.
function logarithmicTicks({ least, most }, count) {
  const decades = most - least, first = Math.floor(least);
  if (decades < 0.7)
    return roundTicks(10 ** least, 10 ** most, count).map(({ value }) =>
      ({ value: Math.log10(value), text: brief(value) }));
  return range(Math.ceil(most) - first).filter(i => i % Math.ceil(decades / count) === 0)
    .flatMap(i => (decades * 3 > count + 2 ? [1] : [1, 2, 5]).map(step => step * 10 ** (first + i)))
    .map(value => ({ value: Math.log10(value), text: value < 1e-3 ? value.toExponential(0) : brief(value) }))
    .filter(({ value }) => value >= least && value <= most);
}

// An axis is {least, most, title}, and may be in `degrees`, `logarithmic` or of `whole` numbers.
function drawChartFrame(size, x, y) {
  const low = [y.title ? 58 : 40, size[1] - 40], high = [size[0] - 16, 12];
  const at = p => [x, y].map((axis, i) =>
    low[i] + (high[i] - low[i]) * (p[i] - axis.least) / (axis.most - axis.least));
  const ticks = (axis, count) => (axis.logarithmic ? logarithmicTicks(axis, count)
    : roundTicks(axis.least, axis.most, axis.whole ? Math.min(count, axis.most - axis.least) : count,
      axis.degrees))
    .map(({ value, text }) => ({ value, text: axis.degrees ? `${text}°` : text }));
  const middle = plus(low, minus(high, low), 0.5);
  const upright = label("", [0, 0], y.title);
  upright.setAttribute("transform", `translate(14 ${middle[1]}) rotate(-90)`);
  const marks = [
    ticks(x, size[0] / 56).map(({ value, text }) => {
      const place = at([value, 0])[0];
      return [line("grid", [place, low[1]], [place, high[1]]),
        label("", [place, low[1] + 13], text)];
    }),
    ticks(y, size[1] / 40).map(({ value, text }) => {
      const place = at([0, value])[1];
      return [line("grid", [low[0], place], [high[0], place]),
        label("", [low[0] - 6, place], text, "end")];
    }),
    line("axis", [low[0], high[1]], low, [high[0], low[1]]),
    label("", [middle[0], size[1] - 11], x.title), upright,
  ];
  const window = `${low[0]} ${high[1]} ${high[0] - low[0]} ${low[1] - high[1]}`;
  const clipped = (...children) => svg("svg",
    { x: low[0], y: high[1], width: high[0] - low[0], height: low[1] - high[1], viewBox: window },
      children);
  return { at, marks, clipped, low, high };
}

// Holds the values that are being played, with a margin.
function axisOver(values, title, degrees) {
  const shown = values.slice(0, lastSample() + 1);
  const least = Math.min(...shown), most = Math.max(...shown), margin = 0.07 * (most - least) || 1;
  return { least: least - margin, most: most + margin, title, degrees };
}

// `extras` gives further marks from the chart's frame.
function drawChart(node, x, y, values, extras) {
  const { design } = state, size = measure(node);
  if (size[0] < 100 || size[1] < 70) return;
  const frame = drawChartFrame(size, x, y), points = values.map(frame.at);
  const inside = ([across]) => across >= frame.low[0] && across <= frame.high[0];
  const end = sweepEnd(design), rest = values.slice(end);
  // A driver that turns fully is a turn further on when it comes back to the start.
  const lap = minus(values.at(-1), values[0]);
  const leadIn = design.closed && state.span === "stroke" ? rest.map(p => frame.at(minus(p, lap)))
    : [];
  const cursor = dot("cursor", points[0], 5.5);
  put(node, frame.marks, extras(frame),
    frame.clipped(line("curve idle", ...rest.map(frame.at)),
      Math.hypot(...lap) > 1 && line("curve idle", ...leadIn)),
    line("curve", ...points.slice(0, end + 1)),
    design.dead.map(i => inside(points[i]) && diamond(points[i])),
    design.marks.map((i, position) => i !== null && isNumbered(position) &&
      [dot("spot", points[i], 4),
        label("number", plus(points[i], [0, points[i][1] < 28 ? 15 : -13]), numberOf(position))]),
    cursor);
  charts.set(node, { points, cursor });
}

function drawTransmission() {
  const { design } = state, slides = isSlider(design.driver);
  const title = `${slides ? "travel" : "turn"} of ${design.record.driver.joint} from position 1`;
  const limits = search ? [{ limit: search.leastTransmission }]
    : run.constraints.filter(({ rule }) => rule === "min-transmission");
  drawChart(byId("transmission"),
    axisOver(design.frames.map(frame => frame.input), title + (slides && unit ? `,${unit}` : ""),
      !slides),
    { least: 0, most: 90, degrees: true },
    design.frames.map(frame => [frame.input, frame.transmission]),
    ({ at, low, high }) => limits.map(({ limit }) => {
      const y = at([0, limit])[1];
      return [line("limit", [low[0], y], [high[0], y]),
        label("bad", [high[0], y + 10], `limit ${brief(limit)}°`, "end")];
    }));
  put(byId("worst"), `worst ${fixed((design.found ?? design.record.measures).transmission, 1)}°`);
}

function drawFunction() {
  const { design } = state, pair = gauges.slice(0, 2);
  if (pair.length < 2) return;
  put(byId("function-title"), `Function: ${pair[1].name} against ${pair[0].name}`);
  const values = pair.map(gauge => gaugeValues(design, gauge));
  const [x, y] = pair.map((gauge, i) =>
    axisOver(values[i], gauge.name, gauge.slider === undefined));
  drawChart(byId("function"), x, y, values[0].map((value, i) => [value, values[1][i]]),
    ({ at }) => problem.tolerances && positions.map(position => {
      const centre = pair.map(({ name }) => cell(problem.nominal, position, name));
      const half = pair.map(({ name }) => halfWidth(position, name));
      return isPoint(centre) &&
        loop("zone", corners(at(minus(centre, half)), at(plus(centre, half))));
    }));
}

function drawCharts() {
  drawTransmission();
  (search ? drawSearchCharts : drawFunction)();
  moveCursors();
}

function moveCursors() {
  for (const { points, cursor } of charts.values()) {
    const before = points[Math.floor(state.time)], after = points[Math.ceil(state.time)];
    if (!after) continue;
    const [x, y] = plus(before, minus(after, before), state.time % 1);
    cursor.setAttribute("cx", x);
    cursor.setAttribute("cy", y);
  }
}

// Pressing on a chart goes to the nearest sample.
function wireCharts() {
  for (const node of [byId("transmission"), byId("function"), byId("fit")]) {
    const seek = event => {
      if (event.buttons !== 1 || !charts.has(node)) return;
      const gaps = charts.get(node).points.slice(0, lastSample() + 1)
        .map(p => distance(p, pointerAt(node, event)));
      goTo(gaps.indexOf(Math.min(...gaps)));
    };
    node.addEventListener("pointerdown", seek);
    node.addEventListener("pointermove", seek);
  }
}
