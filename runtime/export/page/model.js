// The run's data, and what follows from it. The motion was simulated when the page was made.

const run = JSON.parse(byId("data").textContent);
const { counts, analysis, search } = run;
// Those of the chosen design. Only in a search do they differ from one design to the next.
let problem, ground, gauges;
useProblem(run.problem);
const unit = problem.unit ? ` ${problem.unit}` : "";
const positions = range(problem.positions);
const linksOf = joint => problem.links.filter(link => link.joints.includes(joint));
const jointNamed = name => problem.joints.findIndex(joint => joint.name === name);
const isSlider = joint => problem.joints[joint].slides;

// A value of a task, or NaN where it has none.
function cell(task, position, name) {
  const column = problem.columns.indexOf(name);
  return (column < 0 ? null : task?.[position * problem.columns.length + column]) ?? NaN;
}

const pointOf = (task, position) => [cell(task, position, "x"), cell(task, position, "y")];
const isPoint = p => p.every(Number.isFinite);
const halfWidth = (position, name) => cell(problem.tolerances, position, name) || 0;

// One sample of a motion, laid out as page.c writes it.
function readSample(row) {
  return {
    input: row[0], transmission: row[1], point: row.slice(2, 4), angle: row[4],
    places: problem.joints.map((_, j) => row.slice(5 + 3 * j, 7 + 3 * j)),
    directions: problem.joints.map((_, j) => row[7 + 3 * j]),
  };
}

const designs = run.designs.map((given, index) => {
  useProblem(given.problem ?? problem);
  const record = JSON.parse(given.files.json), driver = jointNamed(record.driver.joint);
  const task = given.task.map((value, i) => {
    const row = record.task.positions[Math.floor(i / problem.columns.length)];
    return row ? row[problem.columns[i % problem.columns.length]] : value;
  });
  return {
    ...given, record, task, driver, rank: record.design, problem, found: search?.found[index],
    driverLink: linksOf(driver)[1], frames: given.samples.map(readSample),
  };
});

// Between samples.
function frameAt(design, time) {
  const before = design.samples[Math.floor(time)], after = design.samples[Math.ceil(time)];
  const isDirection = i => i > 4 && i % 3 === 1;
  return readSample(before.map((value, i) =>
    value + (time % 1) * (isDirection(i) ? wrapped(after[i] - value) : after[i] - value)));
}

// The stroke of a closed task goes on from its last position to its first.
const sweepEnd = design => (search?.closed ? design.frames.length - 1 : design.strokeEnd);
const strokeOf = design => design.frames.slice(0, sweepEnd(design) + 1);
const inputText = (design, value) =>
  isSlider(design.driver) ? significant(value, 4) + unit : `${fixed(value, 1)}°`;

// A slider's point rides on its block, so it is no point of its guide.
const fixedJoints = link => link.joints.filter(j => !isSlider(j) || linksOf(j)[0] !== link);

// A point of a link and the link's direction, at a frame.
function linkPose(link, frame) {
  const slider = link.joints.find(isSlider);
  const own = fixedJoints(link)
    .sort((a, b) => ground.joints.includes(b) - ground.joints.includes(a));
  const at = frame.places[own[0] ?? slider];
  if (slider !== undefined) return { at, angle: frame.directions[slider] };
  return { at, angle: heading(minus(frame.places[own[1] ?? own[0]], at)) };
}

// Where a point that the link holds at the first position has gone.
function carried(design, link, frame, p) {
  if (link === ground) return p;
  const first = linkPose(link, design.frames[0]), now = linkPose(link, frame);
  return plus(now.at,
    polar(distance(p, first.at), heading(minus(p, first.at)) + now.angle - first.angle));
}

// Gauges are the links whose angle or travel is a column of the task, as in function generation.
function useProblem(own) {
  problem = own;
  ground = own.links[0];
  gauges = own.links.filter(link => link.column >= 0).map(link => ({
    link, name: own.columns[link.column],
    slider: link.angular ? undefined : link.joints.findLast(j => own.joints[j].slides),
  })).sort((a, b) => a.link.column - b.link.column);
}

// The gauge's column at every sample.
function gaugeValues(design, { link, name, slider }) {
  const first = design.frames[0];
  let value = cell(design.task, 0, name), angle = linkPose(link, first).angle;
  return design.frames.map(frame => {
    if (slider !== undefined) {
      const start = carried(design, linksOf(slider)[0], frame, first.places[slider]);
      const moved = minus(frame.places[slider], start), along = polar(1, frame.directions[slider]);
      return value + moved[0] * along[0] + moved[1] * along[1];
    }
    const turn = wrapped(linkPose(link, frame).angle - angle);
    angle += turn;
    return (value += turn);
  });
}

const state = {
  design: designs.find(design => design.rank === run.chosen) ?? designs[0],
  order: designs, // as the table is sorted
  time: 0, // in samples
  span: analysis?.hasTask === false || search?.wholeTurn ? "circuit" : "stroke",
  fit: designs.length ? "linkage" : "task",
  playing: false,
};

useProblem(state.design?.problem ?? problem);

// A long task's positions would hide each other, so a search marks only the first and the last.
const isNumbered = position => !search || search.target.length <= 12 ||
  position === 0 || (position === positions.length - 1 && !search.closed);
const numberOf = position => (search && position === positions.length - 1 ? search.target.length
  : position + 1);

const lastSample = () =>
  state.span === "stroke" ? sweepEnd(state.design) : state.design.frames.length - 1;
