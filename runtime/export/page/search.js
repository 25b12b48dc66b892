// The page of a search: the target over what a design does, its errors, and a chart to pick from.

const TARGET = search?.target.map(row => row.map(value => value ?? NaN))
  .map(row => ({ point: row.slice(0, 2), output: row[2], zones: row.slice(3) })) ?? [];
const hasPoints = TARGET.length > 0 && isPoint(TARGET[0].point);
const errorText = value => `${value < 1e-4 ? value.toExponential(1) : significant(value, 3)}` +
  search.errorUnit.replace(" degrees", "°");
const linksKind = links => `links-${Math.min(links, 8)}`;

// The whole task, of which the positions that have numbers may be only some.
function drawTarget(view) {
  if (!hasPoints) return null;
  return TARGET.map(({ point, zones }) => {
    const half = zones.slice(0, 2).map(zone => zone || 0);
    return [half.some(Boolean) &&
      loop("zone", corners(view.at(minus(point, half)), view.at(plus(point, half)))),
    dot("target", view.at(point), TARGET.length > 80 ? 1.5 : 2.6)];
  });
}

// ---- The target over the traced curve ----

function drawTracedPath(node, size) {
  const { design } = state, frames = search.closed ? design.frames : strokeOf(design);
  const traced = frames.map(frame => frame.point);
  const angled = TARGET.filter(({ output }) => Number.isFinite(output));
  const reach = TARGET.flatMap(({ point, zones }) =>
    [-1, 1].map(sign => plus(point, zones.slice(0, 2).map(zone => zone || 0), sign)));
  const view = fitView(size, bounds([...traced, ...reach]), angled.length ? 44 : 26);
  const cursor = dot("cursor", view.at(traced[0]), 4.5);
  const poses = TARGET.map(({ point, output }, p) => {
    const [, dx, dy, turn] = design.found.errors[p], met = view.at(plus(point, [dx, dy]));
    return [line("miss", view.at(point), met),
      Number.isFinite(output) && p % Math.ceil(angled.length / 12) === 0 &&
      [line("pose", met, towards(met, 26, output + turn)),
        line("aim", view.at(point), towards(view.at(point), 26, output))]];
  });
  put(node, drawGrid(view, 80), drawCurve("curve", view, traced), poses, drawTarget(view), cursor);
  charts.set(node, { points: design.frames.map(frame => view.at(frame.point)), cursor });
}

function drawTracedFunction(node, size) {
  const { design } = state, pair = [0, 1].map(i => gaugeValues(design, gauges[i]));
  const values = pair[0].map((input, i) => [input, pair[1][i]]);
  const axes = pair.map((own, i) => axisOver(own, gauges[i].name, gauges[i].slider === undefined));
  const frame = drawChartFrame(size, ...axes), points = values.map(frame.at);
  const cursor = dot("cursor", points[0], 4.5);
  put(node, frame.marks, line("curve", ...points.slice(0, lastSample() + 1)),
    TARGET.map(({ output }, p) =>
      dot("target", frame.at([values[0][0] + design.found.errors[p][0], output]), 2.6)), cursor);
  charts.set(node, { points, cursor });
}

// ---- The errors ----

// A path's is the distance, and a function's has a sign. The angles of poses get a scale of their own.
function drawErrors() {
  const node = byId("errors"), size = measure(node), { errors, rms, worstAngle } = state.design.found;
  if (size[0] < 100 || size[1] < 70) return;
  const values = errors.map(([, x, y, output]) => (hasPoints ? Math.hypot(x, y) : output));
  const most = 1.12 * Math.max(...values.map(Math.abs)) || 1;
  const power = most < 1e-2 ? Math.floor(Math.log10(most)) : 0, scale = 10 ** -power;
  const name = [power && `× ${power < -4 ? `1e−${-power}` : brief(10 ** power)}`, search.errorUnit.trim()].filter(Boolean);
  const frame = drawChartFrame(size, { least: 0.5, most: errors.length + 0.5, title: "position", whole: true },
    { least: hasPoints ? 0 : -most * scale, most: most * scale, title: name.join(" ") || " " });
  const series = (kind, own) => {
    const points = own.map((value, p) => frame.at([p + 1, value * scale]));
    return [line(kind, ...points), points.length <= 80 && points.map(at => dot(`${kind} knot`, at, 2.4))];
  };
  const level = frame.at([0, rms * scale])[1], angled = hasPoints && worstAngle > 0;
  put(node, frame.marks, line("level", [frame.low[0], level], [frame.high[0], level]),
    angled && series("turns", errors.map(row => Math.abs(row[3]) / worstAngle * most / 1.12)),
    series("curve", values), label("", [frame.high[0], level - 8], "RMS", "end"));
  put(byId("errors-note"), angled && html("span", { class: "turns" },
    `and the angle's, which is at most ${worstAngle < 1e-4 ? worstAngle.toExponential(1)
      : significant(worstAngle, 3)}°`));
}

// ---- The chart to pick from ----

function drawChoices() {
  const node = byId("choices"), size = measure(node);
  if (size[0] < 100 || size[1] < 70) return;
  const spots = designs.map(({ found }) => [found.transmission, Math.log10(Math.max(found.rms, 1e-16))]);
  const { low, high } = bounds(spots), margin = Math.max(0.1 * (high[1] - low[1]), 0.05);
  const frame = drawChartFrame(size,
    { least: low[0] - 4, most: high[0] + 4, title: "worst transmission angle", degrees: true },
    { least: low[1] - margin, most: high[1] + margin, title: " ", logarithmic: true });
  const marks = designs.map((design, i) => svg("g",
    { role: "option", "aria-selected": design === state.design, click: () => choose(design) },
    svg("title", {}, `${designName(design)}: ${design.found.family}, ${errorText(design.found.rms)}`),
    dot(`pivot ${linksKind(design.found.links)}`, frame.at(spots[i]), 5.5)));
  const chosen = designs.indexOf(state.design);
  put(node, frame.marks, marks.filter((_, i) => i !== chosen).reverse(), marks[chosen]);
}

function drawSearchCharts() {
  const node = byId("fit"), size = measure(node);
  if (size[0] >= 100 && size[1] >= 70) (hasPoints ? drawTracedPath : drawTracedFunction)(node, size);
  drawErrors();
  drawChoices();
}

// ---- The words and the tables ----

function searchColumns() {
  const column = (title, value, text, more) =>
    ({ title, value: design => value(design.found), text: design => text(value(design.found)), ...more });
  return [
    { title: "#", help: "Its row in the list", value: design => design.rank },
    column("Linkage", ({ family, sliders }) =>
      family + (sliders ? `, ${counted(sliders, "slider")}` : ""), String, { kind: "text" }),
    column("Links", found => found.links, String),
    column("RMS error", found => found.rms, errorText),
    column("Worst", found => found.worst, errorText),
    column("Transmission", found => found.transmission, value => `${fixed(value, 1)}°`,
      { largestFirst: true }),
    column("Link ratio", found => found.ratio, value => significant(value, 3)),
  ];
}

function describeFound({ found }) {
  put(byId("problem"), found.family === "own" ? found.topology
    : found.family[0].toUpperCase() + found.family.slice(1) + (found.links === 6 ? " six-bar" : ""));
  put(byId("design-name"), designName(state.design), " ", html("code", { class: "quiet" }, found.topology));
  putFigures("totals", [["RMS error", errorText(found.rms)], ["worst error", errorText(found.worst)],
    ["transmission", `${fixed(found.transmission, 1)}°`], ["link ratio", significant(found.ratio, 3)]]);
}

function drawTargetTable() {
  const { design } = state, names = ["x", "y", problem.columns.find(name => !/^(x|y|input)$/.test(name))];
  const asked = range(3).filter(i => (i < 2 ? hasPoints : names[2]));
  const valueOf = (target, i) => (i < 2 ? target.point[i] : target.output);
  const decimals = range(3).map(i =>
    decimalsFor(Math.max(...TARGET.map(target => Math.abs(valueOf(target, i)) || 0)), 5));
  putTable("positions", [{ text: "#" }, "Driver", ...asked.flatMap(i => [names[i], "off by"])],
    TARGET.map((target, p) => [{ text: p + 1 }, inputText(design, design.found.errors[p][0]),
      ...asked.flatMap(i => [
        [fixed(valueOf(target, i), decimals[i]), target.zones[i] >= 0 &&
          html("small", {}, target.zones[i] ? `± ${brief(target.zones[i])}` : "exact")],
        Number.isFinite(valueOf(target, i)) ? fixed(design.found.errors[p][1 + i], decimals[i] + 1) : "–"])]));
  put(byId("positions-note"), "as they were asked, and where this design meets them");
}

function drawSearch() {
  document.body.classList.add("search");
  byId("function-card").hidden = true;
  put(byId("fit-title"), `Target and ${hasPoints ? "traced curve" : "function"}`);
  put(byId("choices-note"), [...new Set(designs.map(({ found }) => found.links))].sort((a, b) => a - b)
    .map(links => html("span", { class: `key ${linksKind(links)}` }, `● ${links} links `)));
  putTable("counts", ["Links", "Topologies", "Seeds", "Finished", "Simulated", "Passed"],
    search.tiers.map(tier => ["links", "topologies", "seeds", "finished", "simulated", "passed"]
      .map(name => grouped(tier[name]))));
  document.title = `Mechanisms for ${byId("task-file").textContent}: Lockstep report`;
  put(byId("explanation"), (search.advice ?? "").trimEnd().split("\n").slice(1)
    .map(text => html("p", { class: text.startsWith(" ") ? "indent-4" : "" }, text.trim())));
  if (!run.listed) put(byId("notice"), "No design keeps to the limits. This is the nearest.");
  byId("choices").addEventListener("keydown", chooseByKey);
}
