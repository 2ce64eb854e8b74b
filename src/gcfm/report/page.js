// Draws the report from the JSON in #data. Names reach the page only as text nodes, never through HTML.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const nodes = data.nodes;
const PANELS_PER_PAGE = 6;
const ROWS_PER_PAGE = 13;

let chosen = null; // the community that is highlighted

const find = (selector) => document.querySelector(selector);
const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const colour = (c) => (c < 0 ? data.unplaced : data.colours[c % data.colours.length]);
const shape = (c) => data.shapes[Math.floor(Math.max(c, 0) / data.colours.length) % data.shapes.length];
const lit = (c) => chosen === null || c === chosen;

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
    box.querySelector("span").textContent = `${size > 1 ? `${whole(Math.min(first + 1, last))}–` : ""}${whole(last)} of ${whole(count())}`;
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
  const confidence = points.isLayer ? " in this layer" : `, confidence ${nodes.confidence[row].toFixed(2)}`;
  const place = (nodes.kind ? `${nodes.kind[row]}; ` : "") + (c < 0 ? "no community" : `community ${c}`) + (c < 0 && !points.isLayer ? "" : confidence);
  return [nodes.name[row], `${place}; ${counted(nodes.edges[row], "edge")}`];
}

/** Grey lines, which join two communities, lie under the coloured ones. */
function paintLines(pen, points, places, { source, target }) {
  const strength = Math.min(0.6, 8 / Math.sqrt(source.length + 1));
  for (const inside of [false, true]) {
    pen.globalAlpha = strength * (inside ? 1.3 : 0.5);
    source.forEach((a, line) => {
      const [ofA, ofB] = [points.community[a], points.community[target[line]]];
      if (inside !== (ofA === ofB && ofA >= 0) || !(lit(ofA) || lit(ofB))) return;
      stroke(pen, [places[a], places[target[line]]], inside ? colour(ofA) : "#858585", source.length < 500 ? 1 : 0.5);
    });
  }
}

/** `size(i)` is from 0 to 1, where 0 leaves a faint trace of a point that has no edge here. */
function paintPoints(pen, points, places, width, size) {
  const unit = clamp((0.24 * width) / Math.sqrt(places.length), 6, 11);
  const [least, range] = points.row ? [0.6, 0.7] : [0.3, 2.2];
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: unit > 6 ? 0.8 : 0.3 });
  for (const i of [...places.keys()].sort((a, b) => lit(points.community[a]) - lit(points.community[b]))) {
    const c = points.community[i];
    pen.globalAlpha = size(i) && lit(c) ? 0.95 : 0.25;
    dot(pen, places[i], (unit / 2) * (size(i) ? least + range * size(i) : 0.4), lit(c) ? colour(c) : data.unplaced, shape(c));
    pen.stroke();
  }
}

function paintNumber(pen, c, [x, y]) {
  const width = 8 + 7 * String(c).length;
  Object.assign(pen, { globalAlpha: 1, fillStyle: "#ffffffe0", strokeStyle: colour(c), lineWidth: 1 });
  pen.fillRect(x - width / 2, y - 21, width, 14);
  pen.strokeRect(x - width / 2, y - 21, width, 14);
  label(pen, c, x, y - 13, { size: 10, colour: INK });
}

/** The embedding has no `panel`. The points that are `ringed` stand out. */
function showPoints(box, name, points, panel, ringed = []) {
  const isNumbered = data.k > 1 && (!panel || panel === data.panels[0]) && !panel?.community;
  if (panel?.community) points = { ...points, community: panel.community, isLayer: true };
  function paint(pen, places, width) {
    if (panel) paintLines(pen, points, places, panel);
    paintPoints(pen, points, places, width, panel ? (i) => panel.size[i] / 9 : () => 0.4);
    Object.assign(pen, { globalAlpha: 0.9, strokeStyle: INK, lineWidth: 1 });
    for (const i of ringed.filter((i) => lit(points.community[i]))) {
      dot(pen, places[i], 7, "#fff0");
      pen.stroke();
    }
    for (const [c, i] of points.centres) if (isNumbered && lit(c)) paintNumber(pen, c, places[i]);
  }
  scatter(box, name, points, paint, (i) => describe(points, i), (i) => toggle(points.community[i]));
  return box;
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

function panelFigure(panel, ringed) {
  return element("figure", "card", panelCaption(panel), showPoints(element("div", "picture"), panel.name, data.network, panel, ringed));
}

function showPanels(first, last) {
  find("#panels").replaceChildren(...data.panels.slice(first, last).map((panel) => panelFigure(panel)));
  find("#layer-choice").selectedIndex = first;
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

/** One layer at a time, with a ring around each node that was elsewhere when it was last seen. */
function setUpStepper() {
  const [layers, slider] = [data.panels.slice(data.panels.length > 1 ? 1 : 0), find("#stepper input")];
  const goTo = pager(find("#stepper .pages"), 1, () => layers.length, (step) => {
    const lastSeen = (i) => layers.findLast((layer, at) => at < step && layer.community[i] >= 0)?.community[i];
    const moved = (layers[step].community ?? []).flatMap((c, i) => (c >= 0 && (lastSeen(i) ?? c) !== c ? [i] : []));
    find("#stepper > div:last-child").replaceChildren(panelFigure(layers[step], moved));
    slider.value = step;
  });
  Object.assign(slider, { max: layers.length - 1, oninput: () => goTo(slider.valueAsNumber) });
  goTo(0);
}

// Curves: the number of communities, and training

function showCurves() {
  document.querySelectorAll(".loss").forEach((box, at) => {
    const { phase, step, loss } = data.losses[at];
    curve(box, phase, step, loss, { unit: "step" });
  });
  if (!find("#margin")) return;
  const { n_communities: k, margin, modularity } = data.levels;
  const options = { unit: "communities", logX: Math.max(...k) > 4 * data.k + 30, reported: data.k };
  const margins = margin.map((value) => (value === null ? null : Math.max(value, 0.01)));
  curve(find("#margin"), "Margin", k, margins, { ...options, logY: true, threshold: 1 });
  curve(find("#modularity"), "Modularity", k, modularity, options);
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
    element("td", "text wrap", nodes.name[row], ...(nodes.kind ? [" ", element("span", "verdict", nodes.kind[row])] : [])),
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
  for (const box of document.querySelectorAll("#panels .picture, #stepper .picture, #embedding")) box.redraw();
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
if (find("#stepper")) setUpStepper();
if (data.embedding) showPoints(find("#embedding"), "Embedding", data.embedding);
showCurves();
document.body.dataset.ready = "";
