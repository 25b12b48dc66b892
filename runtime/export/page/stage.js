// The animation. Its still part is drawn for each design and view, and the linkage for each frame.

const stage = { node: byId("stage"), moving: svg("g"), view: null, inset: null };
const POSE_LENGTH = 34;
const CRAMPED = 120; // a task of fewer pixels than this is shown again, enlarged

function zoneCorners(position) {
  const centre = pointOf(problem.nominal, position);
  const half = [halfWidth(position, "x"), halfWidth(position, "y")];
  return isPoint(centre) ? [minus(centre, half), plus(centre, half)] : [];
}

// What each choice of frame holds. `linkage` leaves out the joints that are far off.
function framed(design, fit) {
  const task = positions.flatMap(p => [pointOf(design?.task, p), ...zoneCorners(p)])
    .filter(isPoint);
  if (!design || (fit === "task" && task.length)) return task;
  const frames = fit === "all" ? design.frames : design.frames.slice(0, lastSample() + 1);
  return task.concat(frames.flatMap(frame => [
    ...frame.places.filter((_, j) => fit === "all" || search || !design.far[j]),
    ...(design.posed ? [frame.point] : []),
  ]));
}

// A circuit that runs off along a slider comes back from the other side, so the line breaks there.
function drawCurve(kind, view, points) {
  const at = points.map(view.at),
    step = i => (i > 0 && i < at.length ? distance(at[i], at[i - 1]) : 0);
  const leaps = i => step(i) > 60 && step(i) > 12 * Math.max(step(i - 1), step(i + 1));
  return svg("path",
    { class: kind, d: at.map((p, i) => (i && !leaps(i) ? "L" : "M") + spelt(p)).join("") });
}

function drawWedge(at, length, middle, half) {
  return half > 0 && loop("zone", [at, ...range(13).map(i =>
    towards(at, length, middle + Math.min(half, 180) * (i / 6 - 1)))]);
}

function drawAxes(kind, at, angle) {
  const tip = towards(at, POSE_LENGTH, angle);
  return [line(kind, tip, at, towards(at, 13, angle + 90)),
    line(kind, towards(tip, 6, angle + 150), tip, towards(tip, 6, angle - 150))];
}

// The side of a position on which its number is clear of the curve and the axes.
function numberSide(design, position, angle) {
  const mark = design?.marks[position] ?? null, away = Number.isFinite(angle) ? angle - 135 : 225;
  if (mark === null) return away;
  const near = step => design.frames[clamp(mark + step, 0, design.frames.length - 1)].point;
  const normal = heading(minus(near(1), near(-1))) + 90;
  return Math.abs(wrapped(normal - away)) < 90 ? normal : normal + 180;
}

function drawPose(view, design, position) {
  const task = design?.task ?? problem.nominal, zone = zoneCorners(position).map(view.at);
  if (!isPoint(pointOf(task, position)) || !isNumbered(position)) return null;
  const at = view.at(pointOf(task, position)), angle = cell(task, position, "angle");
  const middle = cell(problem.nominal, position, "angle");
  return svg("g", { class: design?.marks[position] === null ? "position missed" : "position" },
    zone.length > 0 && problem.tolerances && loop("zone", corners(...zone)),
    Number.isFinite(middle) && drawWedge(at, POSE_LENGTH, middle, halfWidth(position, "angle")),
    Number.isFinite(angle) && drawAxes("pose", at, angle),
    dot("spot", at, 4),
    label("number", towards(at, 21, numberSide(design, position, angle)), numberOf(position)));
}

// A position of a function task: a ray for a link that turns, and a tick for one that slides.
function drawGauge(view, design, gauge, position) {
  const first = design.frames[0], { link, name, slider } = gauge;
  const change = task => cell(task, position, name) - cell(design.task, 0, name);
  const frame = design.frames[design.marks[position] ?? 0];
  const start = linkPose(link, first).angle, half = halfWidth(position, name);
  let marks, end, side;
  if (!Number.isFinite(change(design.task)) || !isNumbered(position)) return null;
  if (slider === undefined) {
    const at = view.at(linkPose(link, frame).at);
    const arm = Math.max(...link.joints.map(j =>
      distance(first.places[j], linkPose(link, first).at)));
    const length = clamp(arm * view.scale + 22, 60, Math.max(...view.size));
    side = start + change(design.task);
    end = towards(at, length, side);
    marks = [drawWedge(at, length, start + change(problem.nominal), half),
      line("pose ray", at, end)];
  } else {
    const origin = carried(design, linksOf(slider)[0], frame, first.places[slider]);
    const along = travel => view.at(plus(origin, polar(travel, frame.directions[slider])));
    side = frame.directions[slider] + 90;
    end = towards(along(change(design.task)), 26, side);
    marks = [half > 0 && loop("zone", [[-1, 0], [1, 0], [1, 26], [-1, 26]].map(([sign, up]) =>
      towards(along(change(problem.nominal) + sign * half), up, side))),
    line("pose", along(change(design.task)), end)];
  }
  return svg("g", { class: design.marks[position] === null ? "position missed" : "position" },
    marks, label("number", towards(end, 10, side), numberOf(position)));
}

function drawSupport(at) {
  const part = (x, y) => plus(at, [x, y]);
  return [loop("support", [at, part(11, 19), part(-11, 19)]),
    line("support", part(-17, 19), part(17, 19)),
    range(5).map(i => line("support", part(7 * i - 12, 19), part(7 * i - 17, 25)))];
}

// The point whose path shows the dead points: the task's, or else the tip of the driver.
function markerOf(design) {
  const tip = jointNamed(design.record.driver.towards);
  return frame => (design.posed ? frame.point : frame.places[tip < 0 ? design.driver : tip]);
}

function drawPaths(view, design) {
  const shown = design.frames.slice(0, lastSample() + 1), marker = markerOf(design);
  const supports = ground.joints.filter(j => !isSlider(j))
    .map(j => view.at(design.frames[0].places[j]));
  return [
    supports.length > 2 ? loop("base", convexHull(supports)) : line("base", ...supports),
    problem.joints.map((_, j) => !ground.joints.includes(j) &&
      drawCurve("orbit", view, shown.map(frame => frame.places[j]))),
    supports.map(drawSupport),
    drawCurve("curve idle", view, design.frames.slice(sweepEnd(design)).map(marker)),
    drawCurve("curve", view, strokeOf(design).map(marker)),
    design.dead.map(i =>
      put(diamond(view.at(marker(design.frames[i]))), svg("title", {}, "Dead point"))),
    gauges.map(gauge => positions.map(p => drawGauge(view, design, gauge, p))),
  ];
}

// Of the corners that are free of buttons, the one that the joints visit least.
function emptiestCorner(design, size) {
  const { view } = stage, [right, bottom] = minus(minus(view.size, size), [14, 26]);
  const places = design.frames.slice(0, lastSample() + 1).flatMap(frame => frame.places);
  const visits = corner => places.map(p => minus(view.at(p), corner))
    .filter(p => p.every((value, axis) => value > -20 && value < size[axis] + 20)).length;
  return [[56, 10], [56, bottom], [right, bottom]].sort((a, b) => visits(a) - visits(b))[0];
}

function makeInset(design) {
  const { view } = stage, points = framed(design, "task"), task = bounds(points);
  const pixels = distance(task.low, task.high) * view.scale;
  if (search || !design?.posed || positions.length < 2 || pixels > CRAMPED || view.size[0] < 500) return null;
  const size = [250, 200], own = fitView(size, task, 42), moving = svg("g");
  const [x, y] = emptiestCorner(design, size);
  const node = svg("svg", { x, y, width: size[0], height: size[1] },
    loop("inset", corners([1, 1], minus(size, [1, 1]))),
    drawCurve("curve", own, strokeOf(design).map(frame => frame.point)),
    positions.map(p => drawPose(own, design, p)), moving,
    label("", [9, 14], `The task, ${significant(own.scale / view.scale, 2)} times larger`,
      "start"));
  return { view: own, moving, node };
}

function drawStage() {
  const { design } = state, size = measure(stage.node);
  stage.view = state.fit
    ? fitView(size, bounds(framed(design, state.fit)), clamp(size[0] / 9, 48, 90))
    : makeView(size, stage.view.centre, stage.view.scale);
  stage.inset = makeInset(design);
  put(stage.node, drawGrid(stage.view, 70), drawRegions(stage.view, run.constraints),
    design && drawPaths(stage.view, design), drawTarget(stage.view),
    !stage.inset && positions.map(p => drawPose(stage.view, design, p)),
    stage.moving, stage.inset?.node);
  for (const button of document.querySelectorAll("[data-fit]"))
    button.setAttribute("aria-pressed", button.dataset.fit === state.fit);
  if (design) drawLinkage(frameAt(design, state.time));
}

// ---- The linkage ----

const railEnds = (design, joint, frame) =>
  pairs(design.travels[joint])
    .map(end => stage.view.at(carried(design, linksOf(joint)[0], frame, end)));

const isCarrier = link => link.carriesTask || link.column >= 0;

function drawLink(design, link, frame) {
  const joints = link.joints.flatMap(j =>
    fixedJoints(link).includes(j) ? [stage.view.at(frame.places[j])] : railEnds(design, j, frame));
  const traces = link.carriesTask && design.posed;
  const plain = problem.links.slice(1)
    .filter(other => other !== design.driverLink && !isCarrier(other));
  const role = link === design.driverLink ? "driver" : isCarrier(link) ? "carrier"
    : `tint-${plain.indexOf(link) % 4}`;
  return svg("g", { class: `link ${role}` },
    loop("plate", convexHull(traces ? [...joints, stage.view.at(frame.point)] : joints)),
    loop("casing", convexHull(joints)), loop("rod", convexHull(joints)));
}

function drawSlider(design, joint, frame) {
  const at = stage.view.at(frame.places[joint]), angle = frame.directions[joint];
  const [from, to] = railEnds(design, joint, frame);
  return [line("rail", towards(from, -30, angle), towards(to, 30, angle)),
    loop(joint === design.driver ? "block driver" : "block",
      [28, 152, 208, 332].map(corner => towards(at, 22, angle + corner)))];
}

// A joint out of view is named where its link leaves, with how much farther it lies.
function drawFarName(joint, frame) {
  const { view } = stage, end = view.at(frame.places[joint]);
  const others = linksOf(joint).filter(link => link !== ground).flatMap(link => link.joints);
  const inside = p => view.holds(p, 34);
  const from = others.map(j => view.at(frame.places[j])).find(inside);
  if (!from) return null;
  const share = Math.min(...[0, 1].map(axis =>
    (clamp(end[axis], 34, view.size[axis] - 34) - from[axis]) / (end[axis] - from[axis]) || 1));
  const at = plus(from, minus(end, from), share), right = at[0] > view.size[0] / 2;
  const beyond = significant(distance(at, end) / view.scale, 3);
  const text = `${problem.joints[joint].name}: ${beyond}${unit} farther`;
  return label("far", plus(at, [right ? -12 : 12, at[1] < 60 ? 22 : -12]), text,
    right ? "end" : "start");
}

// The headings of the numbers of any positions that are drawn at this spot.
function numberSidesAt(design, at) {
  const isHere = point => isPoint(point) && distance(stage.view.at(point), at) < 5;
  return positions.filter(p => isNumbered(p) && isHere(pointOf(design.task, p)))
    .map(p => wrapped(numberSide(design, p, cell(design.task, p, "angle"))));
}

// A name goes in the widest gap between the things that meet at its joint.
function drawName(design, joint, frame) {
  const place = frame.places[joint], at = stage.view.at(place);
  if (!stage.view.holds(at)) return drawFarName(joint, frame);
  if (isSlider(joint))
    return label("name", towards(at, 24, frame.directions[joint] - 90), problem.joints[joint].name);
  const links = linksOf(joint).filter(link => link !== ground);
  const others = links.flatMap(link => [...link.joints.map(j => frame.places[j]),
    ...(link.carriesTask && design.posed ? [frame.point] : [])]);
  const taken = others.filter(p => distance(p, place) > 0).map(p => heading(minus(p, place)))
    .concat(ground.joints.includes(joint) ? [-130, -90, -50] : [], numberSidesAt(design, at))
    .sort((a, b) => a - b);
  const gaps = taken.map((angle, i) => [angle, (taken[i + 1] ?? taken[0] + 360) - angle]);
  const [start, width] = gaps.sort((a, b) => b[1] - a[1])[0] ?? [0, 90];
  const side = start + width / 2, { name } = problem.joints[joint];
  const long = name.length > 2, anchor = polar(1, side)[0] < 0 ? "end" : "start";
  const inBlock = problem.joints.some((other, j) => other.slides &&
    distance(stage.view.at(frame.places[j]), at) < 10);
  return label("name", towards(at, (long ? 15 : 20) + (inBlock ? 14 : 0), side), name,
    long ? anchor : "middle");
}

function drawTracer(view, frame) {
  const at = view.at(frame.point), angled = Number.isFinite(cell(state.design.task, 0, "angle"));
  return [angled && drawAxes("frame", at, frame.angle), dot("cursor", at, 5.5)];
}

function drawLinkage(frame) {
  const { design } = state, at = stage.view.at;
  const carriersFirst = problem.links.slice(1).sort((a, b) => b.carriesTask - a.carriesTask);
  put(stage.moving,
    problem.joints.map((_, j) => isSlider(j) && linksOf(j)[0] === ground &&
      drawSlider(design, j, frame)),
    carriersFirst.map(link => drawLink(design, link, frame)),
    problem.joints.map((_, j) => isSlider(j) && linksOf(j)[0] !== ground &&
      drawSlider(design, j, frame)),
    problem.joints.map((joint, j) => !joint.slides &&
      dot("pin", at(frame.places[j]), joint.pin ? 5.5 : 3)),
    design.posed && drawTracer(stage.view, frame),
    problem.joints.map((_, j) => drawName(design, j, frame)));
  if (stage.inset) put(stage.inset.moving, drawTracer(stage.inset.view, frame));
}

function drawLegend() {
  const { design } = state, left = [3, 7], right = [19, 7];
  const rod = role => svg("g", { class: `link ${role}` }, line("rod", [5, 7], [17, 7]));
  const whose = rule => [...new Set(run.constraints.filter(constraint => constraint.rule === rule)
    .map(({ joints }) => (["ground", "moving"].includes(joints) ? `${joints} pivots`
      : joints ?? "linkage")))].join(", ");
  const patch = kind => loop(kind, corners([5, 2], [17, 12]));
  const entries = [
    design && [rod("driver"), "driver"],
    design && [line("curve", left, right), design.posed ? "coupler curve" : "stroke"],
    design && positions.length > 1 && !search?.closed && [line("curve idle", left, right), "rest of the circuit"],
    [[problem.tolerances && patch("zone"), dot("spot", [11, 7], 3.5)],
      problem.tolerances ? "position in its zone" : "position"],
    hasPoints && [dot("target", [11, 7], 2.6), "target"],
    design?.dead.length > 0 && [diamond([11, 7]), "dead point"],
    design?.marks.includes(null) &&
      [svg("g", { class: "missed" }, dot("spot", [11, 7], 4)), "not reached"],
    ...["inside",
      "outside"].map(rule => whose(rule) && [patch(`region ${rule}`), `${whose(rule)} ${rule}`]),
  ];
  put(byId("legend"), entries.map(entry => entry && html("li", {},
    svg("svg", { width: 22, height: 14, "aria-hidden": true }, entry[0]), entry[1])));
}

// ---- Zooming and panning ----

function moveView(centre, scale) {
  state.fit = null;
  stage.view = makeView(stage.view.size, centre, scale);
  drawStage();
}

function zoomStage(factor, about = stage.view.centre) {
  moveView(plus(about, minus(stage.view.centre, about), 1 / factor), stage.view.scale * factor);
}

function fitStage(fit) {
  state.fit = fit;
  drawStage();
}

function wireStage() {
  const { node } = stage;
  node.addEventListener("pointerdown", event => node.setPointerCapture(event.pointerId));
  node.addEventListener("pointermove", event => {
    const { centre, scale } = stage.view;
    if (node.hasPointerCapture(event.pointerId))
      moveView(plus(centre, [-event.movementX, event.movementY], 1 / scale), scale);
  });
  // A plain wheel is left to scroll the page. A pinch arrives with Ctrl.
  node.addEventListener("wheel", event => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomStage(1.01 ** -clamp(event.deltaY, -25, 25), stage.view.from(pointerAt(node, event)));
  }, { passive: false });
  byId("zoom-in").addEventListener("click", () => zoomStage(1.4));
  byId("zoom-out").addEventListener("click", () => zoomStage(1 / 1.4));
  for (const button of document.querySelectorAll("[data-fit]"))
    button.addEventListener("click", () => fitStage(button.dataset.fit));
  const pointed = positions.some(p => isPoint(pointOf(state.design?.task ?? problem.nominal, p)));
  document.querySelector("[data-fit=task]").hidden = !pointed || positions.length < 2;
  byId("viewer").hidden = !pointed && !state.design;
}
