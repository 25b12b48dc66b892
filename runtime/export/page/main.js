// Choosing a design, playing its motion, and the keyboard.

const SECONDS = { stroke: 3, circuit: 7 };
const MEDIA_TYPES = { json: "application/json", svg: "image/svg+xml", dxf: "image/vnd.dxf" };
const scrubber = byId("scrubber");
const player = { request: 0, clock: null, sense: 1 };

// ---- The motion ----

function showTime(time) {
  const { design } = state, frame = frameAt(design, state.time = clamp(time, 0, lastSample()));
  drawLinkage(frame);
  moveCursors();
  const readings = [["input", inputText(design, frame.input)],
    ["transmission", `${fixed(frame.transmission, 1)}°`]];
  putFigures("readout", readings);
  scrubber.value = Math.round(state.time);
  scrubber.setAttribute("aria-valuetext", readings.map(reading => reading.join(" ")).join(", "));
}

// A closed circuit goes round and round. Anything less goes to and fro.
function advance(clock) {
  const last = lastSample(), seconds = Math.min((clock - (player.clock ?? clock)) / 1000, 0.1);
  const time = state.time + player.sense * last * seconds / SECONDS[state.span];
  const loops = state.span === "circuit" && state.design.closed;
  player.clock = clock;
  player.sense = loops || time <= 0 ? 1 : time >= last ? -1 : player.sense;
  showTime(loops ? time % last : time);
  player.request = requestAnimationFrame(advance);
}

function setPlaying(playing) {
  state.playing = playing;
  put(byId("play"), playing ? "Pause" : "Play");
  cancelAnimationFrame(player.request);
  player.clock = null;
  if (playing) player.request = requestAnimationFrame(advance);
}

function goTo(time) {
  setPlaying(false);
  showTime(time);
}

function goToPosition(position) {
  const sample = state.design.marks[position] ?? null;
  if (sample !== null) goTo(sample);
}

function setSpan(span) {
  const { design } = state;
  state.span = span;
  state.time = Math.min(state.time, lastSample());
  scrubber.max = lastSample();
  for (const button of document.querySelectorAll("[data-span]"))
    button.setAttribute("aria-pressed", button.dataset.span === span);
  const tick = (sample, text, kind) => sample !== null && sample <= lastSample() &&
    html("span", { class: kind, style: `left: ${100 * sample / lastSample()}%` }, text);
  put(byId("ticks"), design.marks.map((sample, p) => isNumbered(p) && tick(sample, numberOf(p))),
    design.dead.map(sample => tick(sample, "◇", "bad")));
  drawStage();
  drawCharts();
  showTime(state.time);
}

// ---- The design ----

function describeDesign(design) {
  const { driver, defect } = design.record;
  const reach = driver.turns_fully ? ", which turns fully"
    : driver.limits
      ? `, free from ${driver.limits.map(limit => inputText(design, limit)).join(" to ")}` : "";
  put(byId("design-name"), designName(design));
  put(byId("design-facts"), `Driven at ${driver.joint}${reach}. `,
    search && !run.listed ? "" : design.shortfalls
      ? html("span", { class: "bad" }, `Fails ${counted(failings(design).length, "constraint")}.`)
      : analysis?.hasTask === false ? ""
      : defect === "none" ? "No defect." : html("span", { class: "bad" }, `Defect: ${defect}.`));
  byId("export-help").hidden = !run.listed || Boolean(analysis);
  put(byId("export-flags"), `--design ${design.rank} `,
    Object.keys(MEDIA_TYPES).map(format => `--${format} design-${design.rank}.${format}`)
      .join(" "));
}

function choose(design) {
  state.design = design;
  useProblem(design.problem);
  state.time = 0;
  state.fit ??= "linkage";
  describeDesign(design);
  if (search) describeFound(design);
  markChosenRow();
  drawLegend();
  (search ? drawTargetTable : drawPositions)();
  drawDimensions();
  setSpan(state.span);
  if (!analysis && !search) drawMap();
}

function chooseNext(step) {
  const { order } = state;
  choose(order[clamp(order.indexOf(state.design) + step, 0, order.length - 1)]);
}

// In the table and on the map.
function chooseByKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity,
    Home: -Infinity }[event.key];
  if (!step) return;
  event.preventDefault();
  chooseNext(step);
}

function download(format) {
  const { design } = state;
  const href = URL.createObjectURL(new Blob([design.files[format]], { type: MEDIA_TYPES[format] }));
  html("a", { href, download: `${run.listed ? "design" : "miss"}-${design.rank}.${format}` })
    .click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// ---- Keys, wherever the focus is ----

function nextFit() {
  const fits = [...document.querySelectorAll("[data-fit]:not([hidden])")].map(button =>
    button.dataset.fit);
  fitStage(fits[(fits.indexOf(state.fit) + 1) % fits.length]);
}

function actionFor({ key, target }) {
  if (/^[1-9]$/.test(key)) return () => goToPosition(key - 1);
  const stepping = step => target !== scrubber && (() => goTo(Math.round(state.time) + step));
  return new Map([
    [" ", target.tagName !== "BUTTON" && (() => setPlaying(!state.playing))],
    ["arrowright", stepping(1)], ["arrowleft", stepping(-1)],
    ["j", () => chooseNext(1)], ["k", () => chooseNext(-1)],
    ["+", () => zoomStage(1.4)], ["=", () => zoomStage(1.4)], ["-", () => zoomStage(1 / 1.4)],
    ["f", nextFit],
  ]).get(key.toLowerCase());
}

function wireDesigns() {
  byId("play").addEventListener("click", () => setPlaying(!state.playing));
  scrubber.addEventListener("input", () => goTo(Number(scrubber.value)));
  for (const button of document.querySelectorAll("[data-span]"))
    button.addEventListener("click", () => setSpan(button.dataset.span));
  put(byId("downloads"), Object.keys(MEDIA_TYPES).map(format =>
    html("button", { id: `save-${format}`, click: () => download(format) },
      `↓ ${format.toUpperCase()}`)));
  document.addEventListener("keydown", event => {
    const action = !event.ctrlKey && !event.metaKey && !event.altKey && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  wireCharts();
  wireMap();
}

function start() {
  document.body.classList.toggle("no-design", !state.design);
  document.body.classList.toggle("unlisted", !run.listed);
  document.body.classList.toggle("short", designs.length <= 5);
  document.body.classList.toggle("function", gauges.length > 1);
  byId("function-card").hidden = gauges.length < 2 || !state.design;
  drawRun();
  if (analysis) drawAnalysis();
  if (search) drawSearch();
  wireStage();
  const redraw = (node, draw) => new ResizeObserver(draw).observe(node);
  redraw(stage.node.parentNode, drawStage);
  if (!state.design) {
    byId("why").after(byId("losses-card"));
    drawLegend();
    drawPositions();
    drawStage();
    return;
  }
  buildDesigns();
  wireDesigns();
  choose(state.design);
  redraw(byId("transmission").parentNode, drawCharts);
  if (analysis) redraw(byId("effort-card"), drawEffort);
  else if (!search) redraw(map.node.parentNode, drawMap);
}

start();
