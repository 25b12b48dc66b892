// The tables: the designs, the chosen one's positions and dimensions, and the run's losses.

const designName = design => analysis ? "The linkage" : `${run.listed ? "Design" : "Near miss"} ${design.rank}`;

// A cell is its content, or {text} for one that is set left.
const cellOf = (tag, content) => (content?.text === undefined
  ? html(tag, {}, content) : html(tag, { class: "text" }, content.text));

function putTable(id, headings, rows) {
  put(byId(id), html("thead", {}, html("tr", {}, headings.map(heading => cellOf("th", heading)))),
    html("tbody", {}, rows.map(row => html("tr", {}, row.map(content => cellOf("td", content))))));
}

// ---- The designs ----

const MEASURES = new Map([
  ["transmission",
    { help: "The worst transmission angle over the stroke", degrees: true, largestFirst: true }],
  ["stroke", { help: "How far the driver goes from the first position to the last" }],
  ["dead_points", { help: "Dead points of the driver in the whole circuit", whole: true }],
  ["error", { help: "How far its task is from the task as written" }],
  ["footprint", { help: "The room that it sweeps" }],
  ["link_ratio", { help: "The longest link over the shortest" }],
  ["sensitivity", { help: "How far machining errors move the task" }],
  ["clearance", { help: "How far it keeps from the bounds of its regions", largestFirst: true }],
]);

function measureColumn(name) {
  const { help, degrees, whole, largestFirst } = MEASURES.get(name) ?? {};
  const value = design => design.record.measures[name] ?? Infinity;
  const decimals = Math.min(decimalsFor(median(designs.map(design => Math.abs(value(design)))), 3),
    6);
  const text = design => (name === "stroke" ? inputText(design, value(design))
    : decimals < 0 && Math.abs(value(design)) < 1e9 ? grouped(Math.round(value(design)))
    : degrees ? `${fixed(value(design), 1)}°` : fixed(value(design), whole ? 0 : decimals));
  return { title: name[0].toUpperCase() + name.slice(1).replaceAll("_", " "), help, value, text,
    largestFirst };
}

// Why a near miss was not kept.
function failings(design) {
  if (!design.shortfalls) return [`${design.record.defect} defect`];
  return run.constraints.flatMap(({ label, rule }, i) => (design.shortfalls[i] === 0 ? []
    : rule === "full-turn" ? label
      : `${label}, by ${significant(design.shortfalls[i] ?? Infinity, 3)}`));
}

function designColumns() {
  const defective = run.listed && designs.some(design => design.record.defect !== "none");
  const measures = Object.keys(designs[0].record.measures)
    .filter(name => run.listed || ["transmission", "link_ratio"].includes(name));
  return [
    { title: "#", help: "Its row in the list", value: design => design.rank },
    !run.listed && { title: "Fails", kind: "text wrap", value: design => failings(design).join(),
      text: design => failings(design).map(failing => html("div", {}, failing)) },
    run.listing !== "best" && { title: "Task", value: design => design.record.task.number },
    { title: "Driver", value: design => design.record.driver.joint, kind: "text" },
    defective && { title: "Defect", value: design => design.record.defect, kind: "text" },
    ...measures.map(measureColumn),
  ].filter(Boolean);
}

const rowOf = new Map();

function sortDesigns(column, header) {
  const was = header.getAttribute("aria-sort");
  const descending = was ? was === "ascending" : column.largestFirst;
  for (const other of header.parentNode.children) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const compare = (a, b) => (a > b) - (a < b);
  state.order = [...designs].sort((a, b) =>
    (descending ? -1 : 1) * compare(column.value(a), column.value(b)));
  put(byId("designs").tBodies[0], state.order.map(design => rowOf.get(design)));
}

function buildDesigns() {
  const columns = search ? searchColumns() : designColumns();
  const headers = columns.map(column => {
    const header = html("th", { class: column.kind, scope: "col", title: column.help },
      html("button", { click: () => sortDesigns(column, header) }, column.title));
    return header;
  });
  for (const design of designs)
    rowOf.set(design, html("tr", { click: () => choose(design) },
      columns.map(column =>
        html("td", { class: column.kind }, (column.text ?? column.value)(design)))));
  put(byId("designs"), html("thead", {}, html("tr", {}, headers)),
    html("tbody", { keydown: chooseByKey }));
  sortDesigns(columns[0], headers[0]);
  if (!run.listed) put(byId("list-title"), "Nearest misses");
  put(byId("list-note"), run.listed && !search && (run.listing === "best"
    ? `the best ${designs.length} of ${grouped(counts.kept)}, by ${run.ranking.replace("_", " ")}`
    : `${designs.length} of the ${grouped(counts.kept)} ${run.listing} rows, in task order`));
}

function markChosenRow() {
  const table = byId("designs"), chosen = rowOf.get(state.design), pane = table.parentNode;
  for (const row of rowOf.values()) {
    row.setAttribute("aria-selected", row === chosen);
    row.tabIndex = row === chosen ? 0 : -1;
  }
  if (table.tBodies[0].contains(document.activeElement)) chosen.focus({ preventScroll: true });
  // Only the table scrolls, so that the page stays on what is being watched.
  pane.scrollTop = clamp(pane.scrollTop, chosen.offsetTop + chosen.offsetHeight - pane.clientHeight,
    chosen.offsetTop - table.tHead.offsetHeight);
}

// ---- The chosen design ----

function drawPositions() {
  const { design } = state, task = design?.task ?? problem.nominal;
  if (!task) return;
  const entry = (position, name) => {
    const spread = bounds(positions.map(p => [cell(task, p, name) || cell(task, 0, name), 0]));
    const decimals = decimalsFor(spread.high[0] - spread.low[0], 4),
      half = halfWidth(position, name);
    return [fixed(cell(task, position, name), decimals),
      half > 0 && html("small", {},
        `${brief(cell(problem.nominal, position, name))} ± ${brief(half)}`)];
  };
  const reached = position => {
    const at = design.record.positions[position];
    return at ? [inputText(design, at.input), `${fixed(at.transmission, 1)}°`]
      : [html("span", { class: "bad" }, "not reached"), "–"];
  };
  const number = position => (design && design.marks[position] !== null
    ? html("button", { "aria-label": `Go to position ${position + 1}`,
      click: () => goToPosition(position) }, position + 1)
    : position + 1);
  putTable("positions",
    [{ text: "#" }, ...problem.columns, ...(design ? ["Driver", "Transmission"] : [])],
    positions.map(p => [{ text: number(p) }, ...problem.columns.map(name => entry(p, name)),
      ...(design ? reached(p) : [])]));
  const givens = Object.entries(design?.record.task.givens ?? {})
    .map(([name, value]) => `${name} = ${brief(value)}`);
  put(byId("positions-note"), [
    analysis ? "where the linkage comes nearest to each"
      : design ? `task ${design.record.task.number}, which this design solves` : "as written",
    ...(problem.tolerances ? ["with the zones"] : []), ...givens].join(", "));
}

function drawDimensions() {
  const { joints, links } = state.design.record;
  const lengths = links.flatMap(link => link.lengths.map(length => ({ link, ...length })));
  const point = state.design.record.task_point;
  const carrier = point && !search && links.find(link => link.name === point.link);
  if (carrier) lengths.push(...point.lengths.map(one => ({ link: carrier, to: "task", ...one })));
  const decimals = decimalsFor(median(lengths.map(one => one.length ?? 0).filter(Boolean)), 5);
  const role = joint => [joint.ground && "ground", joint.kind === "point" && "point",
    joint.kind === "prismatic" && `slides at ${fixed(joint.direction, 2)}°`].filter(Boolean)
      .join(", ");
  putTable("joints", [{ text: "Joint" }, "x", "y"], joints.map(joint =>
    [{ text: [joint.name, html("small", {}, role(joint))] }, fixed(joint.x, decimals),
      fixed(joint.y, decimals)]));
  const note = one => (one.offset !== undefined ? "offset" : one.link === links[0] ? "ground"
    : one.link.name === state.design.record.driver.link ? "driver" : one.link.carries.join(", "));
  putTable("lengths", [{ text: "Link" }, "Length"],
    lengths.filter(one => one.link === links[0] || one.offset !== 0)
    .map(one => [{ text: [`${one.from}–${one.to}`, html("small", {}, note(one))] },
      fixed(one.length ?? one.offset, decimals)]));
  put(byId("dimensions-note"), `at position 1${unit && `, in${unit}`}`);
}

// ---- The run ----

// Each stage is its name, its count and its losses, whose bars are shares of the stage.
function stages() {
  const defects = ["circuit", "branch", "marginal", "order"];
  const lost = { best: defects, effective: defects.slice(0, 3), physical: [] }[run.listing];
  const total = names => names.reduce((sum, name) => sum + counts[name], 0);
  const rows = total([...defects, "none"]);
  return [
    ["Tasks", counts.tasks, [["degenerate", counts.degenerate],
      ["incomplete",
        Math.max(counts.tasks - counts.complete - counts.degenerate, 0)]].filter(loss => loss[1])],
    ["Paths", counts.paths, [["diverged", counts.diverged], ["failed", counts.failed]]],
    ["Roots, with their symmetric images", counts.roots, [["not physical", counts.notPhysical]]],
    ["Physical linkages", counts.physical + counts.collapsed,
      counts.collapsed ? [["with a link of no length", counts.collapsed]] : []],
    ["Rows: each linkage with each driver", rows,
      lost.map(name => [name === "marginal" ? "marginal" : `${name} defect`, counts[name]])],
    run.constraints.length > 0 && ["Tested against the constraints", rows - total(lost),
      run.constraints.map(({ label, lost: count }) => [html("code", {}, label), count])],
    ["Kept", counts.kept, []],
  ].filter(Boolean);
}

function drawLosses() {
  const row = (kind, name, count, whole) => html("tr", { class: kind },
    html("td", { class: "text" }, name), html("td", {}, grouped(count)),
    html("td", { class: "quiet" }, whole > 0 && `${fixed(100 * count / whole, 1)}%`),
    html("td", {}, whole > 0 && count > 0 &&
      html("div", { class: "share", style: `width: ${Math.min(100 * count / whole, 100)}%` })));
  put(byId("losses"), html("tbody", {}, stages().map(([name, count, losses]) =>
    [row("stage", name, count, 0), losses.map(loss => row("loss", ...loss, count))])));
}

function putFigures(id, figures) {
  put(byId(id),
    figures.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

function drawRun() {
  const fileName = path => path.slice(path.lastIndexOf("/") + 1);
  document.title = `${fileName(problem.name)} for ${fileName(problem.taskFile)}: Lockstep report`;
  put(byId("problem"), fileName(problem.name));
  put(byId("task-file"), fileName(problem.taskFile));
  putFigures("totals",
    [["tasks", counts.tasks], ["paths", counts.paths], ["physical", counts.physical],
    ["effective", counts.effective],
      ["kept", counts.kept]].map(([name, count]) => [name, grouped(count)]));
  put(byId("command"), run.command);
  put(byId("release"), `Lockstep ${run.version}, seed ${run.seed}`);
  const incomplete = counts.tasks - counts.complete;
  const notices = [
    !run.listed && `No design was kept.${designs.length ? " These are the nearest misses." : ""}`,
    incomplete > 0 && `Designs may be missing from ${counted(incomplete, "incomplete task")}.`,
  ].filter(Boolean);
  put(byId("notice"), notices.join(" ")).hidden = !notices.length;
  // The explanation opens with the losses, which have a table of their own.
  const advice = (run.explanation ?? "").trimEnd().split(/\n(?=\S)/).slice(1).join("\n")
    .split("\n");
  put(byId("explanation"),
    advice.map(text => html("p", { class: `indent-${text.search(/\S|$/)}` }, text.trim())));
  byId("why").hidden = run.listed;
  drawLosses();
}
