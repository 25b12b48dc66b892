// The page of one analysed linkage: its findings, and the effort that holds its loads.

function drawAnalysis() {
  document.body.classList.add("analysis");
  document.body.classList.toggle("no-task", !analysis.hasTask);
  document.body.classList.toggle("loaded", analysis.efforts.length > 1);
  if (!analysis.hasTask) document.title = `${byId("problem").textContent}: Lockstep report`;
  put(byId("release"), `Lockstep ${run.version}`);
  put(byId("findings"), analysis.findings.trimEnd().split("\n")
    .map(text => html("p", { class: text.startsWith(" ") ? "detail" : "" }, text.trim())));
  byId("findings-card").hidden = false;
  byId("effort-card").hidden = analysis.efforts.length < 2;
  put(byId("effort-title"), `Driver's ${isSlider(state.design.driver) ? "force" : "torque"}`);
}

function drawEffort() {
  const node = byId("effort"), size = measure(node), { low, high } = bounds(analysis.efforts);
  if (analysis.efforts.length < 2 || size[0] < 100 || size[1] < 70) return;
  const margin = 0.07 * (high[1] - low[1]) || 1;
  const frame = drawChartFrame(size,
    { least: low[0], most: high[0], title: "input", degrees: !isSlider(state.design.driver) },
    { least: low[1] - margin, most: high[1] + margin, title: " " });
  put(node, frame.marks, line("curve", ...analysis.efforts.map(frame.at)));
}
