// Draws the report from the JSON in #data. Names reach the page only as text nodes, never through HTML or Plotly.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const nodes = data.nodes;
const PANELS_PER_PAGE = 6;
const ROWS_PER_PAGE = 13;
const INK = "#1c2330";
const ACCENT = "#39467a";
const FONT = { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#566072" };
const NUMBER_TAG = { showarrow: false, yshift: 14, font: { color: INK, size: 10 }, bgcolor: "#ffffffe0", borderpad: 0 };
const CONFIG = { responsive: true, displaylogo: false, showTips: false, modeBarButtons: [["toImage"]] };

let chosen = null; // the community that is highlighted

const find = (selector) => document.querySelector(selector);
const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const colour = (c) => (c < 0 ? data.unplaced : data.colours[c % data.colours.length]);
const shape = (c) => data.shapes[Math.floor(Math.max(c, 0) / data.colours.length) % data.shapes.length];
const lit = (c) => chosen === null || c === chosen;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function mark(c) {
  const symbol = element("i", `mark ${shape(c)}`);
  symbol.style.background = colour(c);
  return [symbol, c < 0 ? "none" : String(c)];
}

/** Wires up a pair of buttons that page through `count()` items, and returns a function that goes to an item. */
function pager(box, size, count, show) {
  const [earlier, later] = box.querySelectorAll("button");
  let first = 0;
  function goTo(item = first) {
    first = item - (item % size);
    const last = Math.min(first + size, count());
    box.querySelector("span").textContent = `${whole(Math.min(first + 1, last))}–${whole(last)} of ${whole(count())}`;
    earlier.disabled = first === 0;
    later.disabled = last === count();
    show(first, last);
  }
  earlier.onclick = () => goTo(first - size);
  later.onclick = () => goTo(first + size);
  return goTo;
}

// Points: the layers and the embedding

function describe(points, i) {
  const c = points.community[i];
  if (!points.row) return [`Community ${c}`, counted(data.sizes[c], "node")];
  const row = points.row[i];
  const place = c < 0 ? "no community" : `community ${c}, confidence ${nodes.confidence[row].toFixed(2)}`;
  return [nodes.name[row], `${place}; ${counted(nodes.edges[row], "edge")}`];
}

function showTip([title, text], { clientX, clientY }) {
  const tip = find("#tip");
  tip.replaceChildren(element("b", "", title), text);
  tip.hidden = false;
  tip.style.left = `${Math.min(clientX + 14, document.documentElement.clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

/** Grey lines come first. Lines of one trace do not darken each other, so each colour is dealt out to a few. */
function lineTraces(points, { source, target }) {
  const strength = Math.min(0.6, 8 / Math.sqrt(source.length + 1));
  const width = source.length < 500 ? 1 : 0.7;
  const traces = new Map();
  source.forEach((a, line) => {
    const b = target[line];
    const [ofA, ofB] = [points.community[a], points.community[b]];
    if (!lit(ofA) && !lit(ofB)) return;
    const inside = ofA === ofB && ofA >= 0;
    const color = inside ? colour(ofA) : "#7d8593";
    const key = color + (line % (inside ? 2 : 6));
    if (!traces.has(key)) {
      const opacity = strength * (inside ? 1.3 : 0.6);
      traces.set(key, { x: [], y: [], mode: "lines", hoverinfo: "skip", line: { color, width }, opacity });
    }
    traces.get(key).x.push(points.x[a], points.x[b], null);
    traces.get(key).y.push(points.y[a], points.y[b], null);
  });
  return [...traces.values()].sort((a, b) => a.opacity - b.opacity);
}

/** `size(i)` is from 0 to 1, where 0 leaves a faint trace of a point that has no edge here. */
function pointTrace(points, width, size) {
  const unit = Math.min(11, Math.max(6, (0.24 * width) / Math.sqrt(points.x.length)));
  const [least, range] = points.row ? [0.6, 0.7] : [0.3, 2.2];
  const order = points.x.map((_, i) => i).sort((a, b) => lit(points.community[a]) - lit(points.community[b]));
  const each = (value) => order.map((i) => value(i, points.community[i]));
  const marker = {
    color: each((i, c) => (lit(c) ? colour(c) : data.unplaced)),
    symbol: each((i, c) => shape(c)),
    size: each((i) => unit * (size(i) ? least + range * size(i) : 0.4)),
    opacity: each((i, c) => (size(i) && lit(c) ? 0.95 : 0.25)),
    line: { color: "#fff", width: unit > 6 ? 0.8 : 0.3 },
  };
  return { x: each((i) => points.x[i]), y: each((i) => points.y[i]), customdata: order, mode: "markers", hoverinfo: "none", marker };
}

function drawPoints(box, points, { panel, numbered }) {
  const isNew = !box.data;
  const size = panel ? (i) => panel.size[i] / 9 : () => 0.4;
  const traces = [...(panel ? lineTraces(points, panel) : []), pointTrace(points, box.clientWidth, size)];
  const span = (values) => [Math.min(...values) - 0.07, Math.max(...values) + 0.07];
  const annotations = (numbered && data.k > 1 ? points.centres : [])
    .filter(([c]) => lit(c))
    .map(([c, x, y]) => ({ x, y, text: ` ${c} `, bordercolor: colour(c), ...NUMBER_TAG }));
  const layout = {
    xaxis: { visible: false, range: span(points.x) },
    yaxis: { visible: false, range: span(points.y) },
    margin: { l: 6, r: 6, t: 4, b: 6 },
    showlegend: false,
    hovermode: "closest",
    uirevision: "keep the zoom",
    font: FONT,
    annotations,
  };
  Plotly.react(box, traces, layout, { ...CONFIG, doubleClick: "reset" });
  if (!isNew) return;
  box.on("plotly_hover", (event) => showTip(describe(points, event.points[0].customdata), event.event));
  box.on("plotly_unhover", () => (find("#tip").hidden = true));
  box.on("plotly_click", (event) => toggle(points.community[event.points[0].customdata]));
}

function panelCaption(panel) {
  const [drawn, lines] = [panel.source.length, panel.lines];
  const part = drawn < lines ? `; ${whole(drawn)} of ${counted(lines, "line")} drawn` : "";
  const caption = element(
    "figcaption",
    "",
    element("small", "", counted(panel.edges, "edge")),
    element("b", "", /^\d+$/.test(panel.name) ? `Layer ${panel.name}` : panel.name),
    element("span", "", panel.verdict + part),
  );
  caption.title = `${panel.name}: ${panel.verdict}${part}`;
  return caption;
}

let shownPanels = [];

function drawPanels() {
  for (const { box, panel } of shownPanels) drawPoints(box, data.network, { panel, numbered: panel === data.panels[0] });
}

function showPanels(first, last) {
  for (const { box } of shownPanels) Plotly.purge(box);
  shownPanels = data.panels.slice(first, last).map((panel) => ({ panel, box: element("div", "") }));
  find("#panels").replaceChildren(...shownPanels.map(({ panel, box }) => element("figure", "card", panelCaption(panel), box)));
  find("#layer-choice").selectedIndex = first;
  drawPanels();
}

function setUpPanels() {
  const count = data.panels.length;
  find("#panels").style.setProperty("--across", count === 4 ? 2 : Math.min(count, 3));
  find("#layer-pages").hidden = count <= PANELS_PER_PAGE;
  const choice = find("#layer-choice");
  choice.append(...data.panels.map((panel) => element("option", "", panel.name)));
  const goTo = pager(find("#layer-pages"), PANELS_PER_PAGE, () => count, showPanels);
  choice.onchange = () => {
    const wanted = choice.selectedIndex;
    goTo(wanted);
    choice.selectedIndex = wanted;
  };
  goTo(0);
}

function drawEmbedding() {
  if (data.embedding) drawPoints(find("#embedding"), data.embedding, { numbered: true });
}

// Curves: the number of communities, and training

function drawCurve(box, x, y, { xaxis, yaxis = {}, shapes = [], annotations = [] }) {
  const axis = { gridcolor: "#eef0f3", zeroline: false, automargin: true, fixedrange: true };
  const mode = x.length > 80 ? "lines" : "lines+markers";
  const trace = { x, y, mode, line: { color: ACCENT, width: 1.6 }, marker: { size: 5 }, hovertemplate: "%{x}: %{y:.4~r}<extra></extra>" };
  const margin = { l: 48, r: 28, t: 20, b: 46 };
  Plotly.newPlot(box, [trace], { xaxis: { ...axis, ...xaxis }, yaxis: { ...axis, ...yaxis }, margin, font: FONT, shapes, annotations }, CONFIG);
}

function drawLevels() {
  if (!find("#margin")) return;
  const k = data.levels.n_communities;
  const isLong = Math.max(...k) > 4 * data.k + 30;
  const logarithmic = { type: "log", tickvals: [-2, -1, 0, 1, 2, 3, 4, 5, 6].flatMap((e) => [1, 2, 5].map((m) => m * 10 ** e)) };
  const xaxis = { title: { text: "communities" }, ...(isLong ? logarithmic : k.length < 16 ? { dtick: 1 } : {}) };
  const line = { color: "#c98a00", width: 1.5 };
  const here = { type: "line", x0: data.k, x1: data.k, yref: "paper", y0: 0, y1: 1, line, label: { text: "reported", textposition: "end", textangle: 0, yanchor: "bottom", font: FONT } };
  const bar = { type: "line", y0: 1, y1: 1, xref: "paper", x0: 0, x1: 1, line: { color: FONT.color, width: 1, dash: "dot" } };
  const margins = data.levels.margin.map((margin) => (margin === null ? null : Math.max(margin, 0.01)));
  const known = [1, ...margins.filter(Boolean)];
  const range = [Math.log10(Math.min(...known)) - 0.15, Math.log10(Math.max(...known)) + 0.15];
  drawCurve(find("#margin"), k, margins, { xaxis, yaxis: { ...logarithmic, range }, shapes: [bar, here] });
  drawCurve(find("#modularity"), k, data.levels.modularity, { xaxis, shapes: [here] });
}

function drawLosses() {
  document.querySelectorAll(".loss").forEach((box, at) => {
    drawCurve(box, data.losses[at].step, data.losses[at].loss, { xaxis: { title: { text: "step" } } });
  });
}

// The table of nodes

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const searchable = nodes.name.map(folded);
const sorted = nodes.name.map((_, row) => row);
let matching = sorted;

function nodeRow(row) {
  const c = nodes.community[row];
  const second = nodes.runner_up_confidence[row];
  const share = (column) => element("td", "", c < 0 ? "" : column[row].toFixed(2));
  const made = element(
    "tr",
    "",
    element("td", "text wrap", nodes.name[row]),
    element("td", "text", ...mark(c)),
    share(nodes.confidence),
    ...(nodes.stability ? [share(nodes.stability)] : []),
    element("td", "text", ...(second >= 0.005 ? [...mark(nodes.runner_up[row]), ` (${second.toFixed(2)})`] : [])),
    element("td", "", whole(nodes.edges[row])),
  );
  made.dataset.community = c;
  return made;
}

const goToNode = pager(find("#node-pages"), ROWS_PER_PAGE, () => matching.length, (first, last) => {
  const none = element("td", "text", chosen === null ? "No node matches." : `No node of community ${chosen} matches.`);
  none.colSpan = 6;
  find("#nodes tbody").replaceChildren(...(last ? matching.slice(first, last).map(nodeRow) : [element("tr", "", none)]));
});

/** A name that is exactly the query comes first. */
function filterNodes() {
  const query = folded(find("#search").value.trim());
  matching = sorted.filter((row) => lit(nodes.community[row]) && searchable[row].includes(query));
  if (query) matching.sort((a, b) => (searchable[b] === query) - (searchable[a] === query));
  goToNode(0);
}

/** Nodes with no community come last. */
function sortNodes(button) {
  const sign = button.parentNode.ariaSort === "ascending" ? -1 : 1;
  for (const heading of document.querySelectorAll("#nodes th")) heading.ariaSort = null;
  button.parentNode.ariaSort = sign > 0 ? "ascending" : "descending";
  const column = nodes[button.dataset.sort];
  const compare = column === nodes.name ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  sorted.sort((a, b) => (nodes.community[a] < 0) - (nodes.community[b] < 0) || sign * compare(column[a], column[b]));
  filterNodes();
}

// Highlighting

function choose(community) {
  chosen = community;
  filterNodes();
  for (const part of document.querySelectorAll("[data-community]")) {
    const c = Number(part.dataset.community);
    part.classList.toggle("dimmed", !lit(c));
    part.classList.toggle("chosen", c === chosen && !part.closest("#nodes"));
    if (part.matches("button")) part.ariaPressed = c === chosen;
  }
  find("#clear").hidden = chosen === null;
  if (find("#other")) find("#other").value = chosen ?? "";
  drawPanels();
  drawEmbedding();
}

function toggle(community) {
  if (data.k > 1) choose(community === chosen || community < 0 ? null : community);
}

document.addEventListener("click", ({ target }) => {
  const part = target.closest("[data-community]");
  if (part && getSelection().isCollapsed) toggle(Number(part.dataset.community));
  else if (target.matches("[data-sort]")) sortNodes(target);
  else if (target.matches("#clear")) choose(null);
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && chosen !== null && choose(null));
find("#other")?.addEventListener("change", ({ target }) => choose(target.value && target.validity.valid ? target.valueAsNumber : null));
find("#search").addEventListener("input", filterNodes);

sortNodes(find('[data-sort="confidence"]'));
setUpPanels();
drawEmbedding();
drawLevels();
drawLosses();
document.body.dataset.ready = "";
