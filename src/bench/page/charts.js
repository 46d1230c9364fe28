"use strict";

// Children that are strings become text, so nothing from a report is ever parsed as markup.
function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const figure = (value) => value.toLocaleString("en", value >= 100 ? {maximumFractionDigits: 0} : {maximumSignificantDigits: 3});
const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
// `noise` is the spreads of both times together. A smaller difference is a tie.
const outcome = ({ratio, noise}) => (Math.max(ratio, 1 / ratio) <= 1 + noise ? "tie" : ratio < 1 ? "loss" : "win");
const shortened = (text) => (text.length > 22 ? text.slice(0, 21) + "\u2026" : text);

// Maps values onto from..to, between the powers of `base` that enclose them.
function logScale(values, base, from, to) {
  const log = (value) => Math.log2(value) / Math.log2(base);
  const low = Math.floor(log(values.reduce((a, b) => Math.min(a, b))));
  const high = Math.max(Math.ceil(log(values.reduce((a, b) => Math.max(a, b)))), low + 1);
  const scale = (value) => from + ((log(value) - low) / (high - low)) * (to - from);
  scale.ticks = [];
  for (let power = low; power <= high; power += Math.ceil((high - low) / 9)) scale.ticks.push(base ** power);
  return Object.assign(scale, {least: base ** low, most: base ** high});
}

// `groups` maps a name to its points, each {ratio, noise, label}.
function speedupChart(groups) {
  const [width, left, right, pitch] = [600, 160, 540, 34];
  const bottom = 8 + groups.size * pitch;
  const x = logScale([0.5, 2, ...[...groups.values()].flat().map((point) => point.ratio)], 2, left, right);
  const ticks = x.ticks.map((tick) => [
    svg("line", {class: "grid", x1: x(tick), x2: x(tick), y1: 4, y2: bottom}),
    svg("text", {x: x(tick), y: bottom + 15, "text-anchor": "middle"}, tick < 1 ? `1/${1 / tick}` : `${tick}\u00d7`),
  ]);
  const rows = [...groups].map(([name, points], i) => {
    const y = 6 + (i + 0.5) * pitch;
    const mean = geometricMean(points.map((point) => point.ratio));
    const overall = outcome({ratio: mean, noise: points.reduce((sum, point) => sum + point.noise, 0) / points.length});
    return [
      svg("text", {class: "label", x: left - 10, y: y + 4, "text-anchor": "end"}, shortened(name)),
      svg("rect", {class: overall, x: Math.min(x(1), x(mean)), width: Math.abs(x(mean) - x(1)), y: y - 10, height: 20}),
      points.map(({ratio, noise, label}) =>
        svg("circle", {class: outcome({ratio, noise}), cx: x(ratio), cy: y, r: 4}, svg("title", {}, `${label}: ${figure(ratio)}\u00d7`))),
      svg("text", {class: overall, x: width - 2, y: y + 4, "text-anchor": "end"}, `${figure(mean)}\u00d7`),
    ];
  });
  return svg("svg", {viewBox: `0 0 ${width} ${bottom + 22}`, role: "img", "aria-label": "Speed-up by group"},
    ticks, svg("line", {class: "axis", x1: x(1), x2: x(1), y1: 4, y2: bottom}), rows);
}

// Each point is {intensity, rate, colour, label}.
function rooflineChart(points, ceilings) {
  const [width, height, left, right, top, bottom] = [600, 380, 70, 510, 22, 340];
  const peaks = Object.entries(ceilings.gflop_s).sort((a, b) => b[1] - a[1]);
  const x = logScale([...points.map((p) => p.intensity), ...peaks.map(([, peak]) => (2 * peak) / ceilings.gb_s),
    peaks.at(-1)[1] / ceilings.gb_s / 4], 10, left, right);
  const y = logScale([...points.map((p) => p.rate), peaks[0][1], x.least * ceilings.gb_s], 10, bottom, top);
  const ticks = [
    x.ticks.map((tick) => [
      svg("line", {class: "grid", x1: x(tick), x2: x(tick), y1: top, y2: bottom}),
      svg("text", {x: x(tick), y: bottom + 15, "text-anchor": "middle"}, figure(tick)),
    ]),
    y.ticks.map((tick) => [
      svg("line", {class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick)}),
      svg("text", {x: left - 6, y: y(tick) + 4, "text-anchor": "end"}, figure(tick)),
    ]),
    svg("text", {x: (left + right) / 2, y: height - 6, "text-anchor": "middle"}, "operations per byte"),
    svg("text", {x: left - 6, y: 10, "text-anchor": "end"}, "GFLOP/s"),
  ];
  let lastLabel = -Infinity;
  const roofs = peaks.map(([type, peak]) => {
    lastLabel = Math.max(y(peak) + 4, lastLabel + 13);
    const corners = `${left},${y(x.least * ceilings.gb_s)} ${x(peak / ceilings.gb_s)},${y(peak)} ${right},${y(peak)}`;
    return [svg("polyline", {class: "roof", points: corners}),
      svg("text", {class: "label", x: right + 5, y: lastLabel}, `${type} ${figure(peak)}`)];
  });
  const dots = points.map(({intensity, rate, colour, label}) =>
    svg("circle", {cx: x(intensity), cy: y(rate), r: 4.5, fill: colour}, svg("title", {}, `${label}: ${figure(rate)} GFLOP/s`)));
  return svg("svg", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Roofline"}, ticks, roofs, dots);
}

// Each column is {title, value(row), text?(value), style?(value, row)}. Missing values sort last.
function sortableTable(columns, rows) {
  const isMissing = (value) => value === null || value === undefined;
  const lines = rows.map((row) => ({row, values: columns.map((column) => column.value(row))}));
  for (const line of lines) {
    line.node = html("tr", {}, line.values.map((value, i) => {
      const {text, style} = columns[i];
      const shown = isMissing(value) ? "" : text ? text(value) : value;
      return html("td", {class: `${text ? "number" : ""} ${style && shown ? style(value, line.row) : ""}`, title: shown}, shown);
    }));
  }
  const body = html("tbody", {}, lines.map((line) => line.node));
  const headers = columns.map((column, i) => {
    const header = html("th", {class: column.text ? "number" : ""}, html("button", {}, column.title));
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      lines.sort(({values: {[i]: a}}, {values: {[i]: b}}) => {
        if (isMissing(a) || isMissing(b)) return isMissing(a) - isMissing(b);
        return sign * (column.text ? a - b : a.localeCompare(b, "en", {numeric: true}));
      });
      for (const line of lines) body.append(line.node);
    });
    return header;
  });
  return html("div", {class: "scroll"}, html("table", {}, html("thead", {}, html("tr", {}, headers)), body));
}
