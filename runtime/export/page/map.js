// The map of ground pivots: the listed designs to pick from, over a sample of the others.

const map = { node: byId("map"), view: null, corner: null, box: svg("g") };
const pivotsOf = design => ground.joints.map(j => design.frames[0].places[j]);
const taskPoints = () =>
  positions.map(p => pointOf(problem.nominal ?? state.design.task, p)).filter(isPoint);

// Far pivots would squeeze the rest into a corner, so they are left at the edge.
function mapBounds() {
  const listed = designs.flatMap(pivotsOf), others = run.map.flatMap(pairs), task = taskPoints();
  const centre = [0, 1].map(axis => median((task.length ? task : listed).map(p => p[axis])));
  const reach =
    median(designs.map(design => Math.max(...pivotsOf(design).map(p => distance(p, centre)))));
  const within = (points, ratio) => points.filter(p => distance(p, centre) <= ratio * reach);
  return bounds([...task, ...within(listed, 2), ...within(others, 1.2)]);
}

function drawPivots(design) {
  const { view } = map, chosen = design === state.design;
  const places = pivotsOf(design).map(view.at);
  const shown = places.map(p => p.map((value, axis) => clamp(value, 8, view.size[axis] - 8)));
  return svg("g", { id: `pivots-${design.rank}`, role: "option", "aria-selected": chosen },
    svg("title", {}, designName(design)),
    chosen && line("tie", ...shown),
    shown.map((at, i) => {
      const angle = -heading(minus(places[i], at));
      const mark = view.holds(places[i], 8) ? dot("pivot", at, chosen ? 6 : 4)
        : loop("pivot", [0, 135, 225].map(corner => towards(at, chosen ? 8 : 6, angle + corner)));
      mark.classList.toggle("driven", ground.joints[i] === design.driver);
      mark.dataset.rank = design.rank;
      const beside = plus(at, [at[0] > view.size[0] - 40 ? -13 : 13, at[1] < 24 ? 11 : -11]);
      return [mark, chosen && label("name", beside, problem.joints[ground.joints[i]].name)];
    }));
}

function drawMap() {
  const view = map.view = fitView(measure(map.node), mapBounds(), 32);
  const others = run.map.flatMap(pairs).map(view.at).filter(p => view.holds(p));
  const cloud = svg("path", { class: "cloud", d: others.map(p => `M${spelt(p)}h0`).join("") });
  const onGround = ({ joints }) => joints !== "moving" &&
    (jointNamed(joints) < 0 || ground.joints.includes(jointNamed(joints)));
  const task = taskPoints().map(view.at);
  put(map.node, drawGrid(view, 42), drawRegions(view, run.constraints.filter(onGround)), cloud,
    line("pose", ...task), task.map(at => dot("spot", at, 3)),
    designs.filter(design => design !== state.design).map(drawPivots), drawPivots(state.design),
    put(map.box));
  map.node.setAttribute("aria-activedescendant", `pivots-${state.design.rank}`);
  put(byId("map-note"),
    run.map.length > designs.length && `grey: ${counted(run.map.length, "sampled design")}`);
}

function showBox(from, to) {
  const { low, high } = bounds([from, to].map(map.view.from));
  const decimals = Math.max(decimalsFor(1 / map.view.scale, 1), 0);
  const numbers = [...low, ...high].map(value => Number(value.toFixed(decimals)));
  put(map.box, loop("region", corners(from, to)));
  put(byId("map-hint"), html("code", {}, `--ground-in 'box ${numbers.join(",")}'`));
}

function wireMap() {
  const { node } = map;
  node.addEventListener("pointerdown", event => {
    const picked = designs.find(design => design.rank === Number(event.target.dataset.rank));
    map.corner = picked ? null : pointerAt(node, event);
    if (picked) choose(picked);
    else node.setPointerCapture(event.pointerId);
  });
  node.addEventListener("pointermove", event => {
    const at = pointerAt(node, event);
    if (node.hasPointerCapture(event.pointerId) && distance(at, map.corner) > 6) showBox(map.corner,
      at);
  });
  node.addEventListener("keydown", chooseByKey);
}
