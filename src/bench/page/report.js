const report = JSON.parse(document.getElementById("report").textContent);
const results = report.results;
const isWorkloads = results.some((row) => "workload" in row);
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a6fdf", "#8c8c2a", "#888888"];

const hasSeveralTypes = new Set(results.map((row) => row.type)).size > 1;
const groupOf = (row) => (hasSeveralTypes ? `${row.type} ` : "") + (isWorkloads ? row.implementation : row.group || "shapes");
const labelOf = (row) => (isWorkloads ? `${row.workload} ${row.size} ${row.type}` : row.problem);
const percent = (share) => `${(100 * share).toFixed(1)}%`;

// Shapes are set against each peer, and workloads against their OpenMP version.
const rivals = isWorkloads ? ["openmp"] : [...new Set(results.flatMap((row) => Object.keys(row.peers)))];

// {ratio, noise, label}, or null where either side has no time.
function speedup(row, rival) {
  const isBaseline = (other) => other !== row && other.implementation === rival && labelOf(other) === labelOf(row);
  const theirs = isWorkloads ? results.find(isBaseline) : {us: row.peers[rival], spread: row.peer_spreads?.[rival]};
  if (!row.us || !theirs?.us) return null;
  return {ratio: theirs.us / row.us, noise: (row.spread ?? 0) + (theirs.spread ?? 0), label: labelOf(row)};
}

function summary() {
  const count = (status) => results.filter((row) => row.status === status).length;
  const bad = results.length - count("ok") - count("skipped");
  return html("p", {}, `${count("ok")} of ${results.length} checked and right. `,
    count("skipped") ? `${count("skipped")} skipped. ` : [],
    bad ? html("span", {class: "loss"}, `${bad} wrong or failed.`) : []);
}

function speedupSection(rival) {
  const groups = new Map();
  for (const row of results) {
    const point = speedup(row, rival);
    if (point === null) continue;
    if (!groups.has(groupOf(row))) groups.set(groupOf(row), []);
    groups.get(groupOf(row)).push(point);
  }
  if (groups.size === 0) return [];
  const points = [...groups.values()].flat();
  const tally = (kind, words) =>
    html("span", {class: kind}, `${words} on ${points.filter((point) => outcome(point) === kind).length}`);
  const version = report.peer_versions?.[rival];
  return html("section", {}, html("h2", {}, `Speed-up over ${rival}`),
    html("p", {class: "note"}, tally("win", "Faster"), ", ", tally("tie", "within the spread"), ", ", tally("loss", "slower"),
      ". A dot is a row; a bar is its group's geometric mean.", version ? ` Its version: ${version}.` : []),
    speedupChart(groups));
}

function rooflineSection() {
  const rows = results.filter((row) => "roofline_share" in row);
  if (rows.length === 0) return [];
  // Each type has a ceiling of its own.
  const seriesOf = hasSeveralTypes && !isWorkloads ? (row) => row.type : groupOf;
  const groups = [...new Set(rows.map(seriesOf))];
  const colourOf = (group) => COLOURS[groups.indexOf(group) % COLOURS.length];
  const points = rows.map((row) => ({
    intensity: row.flops / row.bytes, rate: row.flops / row.us / 1e3, colour: colourOf(seriesOf(row)), label: labelOf(row),
  }));
  return html("section", {}, html("h2", {}, "Roofline"),
    html("p", {class: "note"}, `Ceilings as measured in this run; memory gives ${figure(report.ceilings.gb_s)} GB/s. ` +
      "Data that stays in a cache can pass the slope."),
    rooflineChart(points, report.ceilings),
    html("p", {class: "note legend"}, groups.map((group) =>
      [html("span", {}, html("b", {style: `color: ${colourOf(group)}`}, "\u25cf "), shortened(group)), " "])));
}

function resultsSection() {
  const field = (title, key, more = {}) => ({title, value: (row) => row[key], ...more});
  const names = isWorkloads ? ["workload", "implementation", "size", "type"] : ["group", "type", "problem", "source"];
  const columns = [
    names.map((key) => field(key, key)),
    field("check", "status", {style: (status) => (status === "ok" || status === "skipped" ? "" : "loss")}),
    field("\u00b5s", "us", {text: figure}),
    field("spread", "spread", {text: percent}),
    {title: "GFLOP/s", value: (row) => (row.us && row.flops ? row.flops / row.us / 1e3 : null), text: figure},
    field("of ceiling", "roofline_share", {text: percent}),
    rivals.flatMap((rival) => [
      ...(isWorkloads ? [] : [{title: `${rival} \u00b5s`, value: (row) => row.peers[rival], text: figure}]),
      {title: `over ${rival}`, value: (row) => speedup(row, rival)?.ratio, text: (ratio) => `${figure(ratio)}\u00d7`,
        style: (_, row) => outcome(speedup(row, rival))},
    ]),
    {title: isWorkloads ? "note" : "kernel", value: (row) => row.error ?? row.kernel},
  ].flat();
  const method = isWorkloads
    ? "Medians on the host's clock, after a warm-up, without transfers. Each output was compared with the reference's."
    : "Medians of interleaved samples, on random data in rotating buffers. Each kernel's whole output was checked first.";
  return html("section", {}, html("h2", {}, "Results"),
    html("p", {class: "note"}, `${method} Spread is the interquartile range over the median. Click a heading to sort.`),
    sortableTable(columns, results));
}

document.title = `Tilewright on ${report.device}`;
document.querySelector("main").append(
  html("h1", {}, document.title),
  html("p", {class: "note"}, `Version ${report.version}, ${report.driver}`),
  summary(),
  html("div", {class: "charts"}, rivals.map(speedupSection), rooflineSection()),
  resultsSection());
