// The report's two kinds of picture: points with lines between them, and a curve. `page.js` says what they show.
"use strict";

const INK = "#1c2330";
const SOFT = "#566072";
const FONT = getComputedStyle(document.body).fontFamily;
const SAVED_WIDTH = 2400; // pixels, which fill the width of a page at 300 dpi
const MOST_ZOOM = 64;
const REACH = 16; // pixels from a point within which the pointer finds it
const CORNERS = {
  square: [[-1, -1], [1, -1], [1, 1], [-1, 1]],
  diamond: [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  "triangle-up": [[0, -1.2], [1.2, 0.8], [-1.2, 0.8]],
  "triangle-down": [[0, 1.2], [1.2, -0.8], [-1.2, -0.8]],
};

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const extent = (values) => [Math.min(...values), Math.max(...values)];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function showTip(words, { clientX, clientY } = {}) {
  const tip = document.getElementById("tip");
  tip.hidden = !words;
  if (!words) return;
  tip.replaceChildren(element("b", "", words[0]), words[1]);
  tip.style.left = `${Math.min(clientX + 14, document.documentElement.clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

document.addEventListener("pointerdown", () => showTip(null)); // no pointer leaves after a tap

function stroke(pen, corners, strokeStyle, lineWidth = 1) {
  Object.assign(pen, { strokeStyle, lineWidth }).beginPath();
  for (const corner of corners) pen.lineTo(...corner);
  pen.stroke();
}

function dot(pen, [x, y], radius, fillStyle, shape) {
  Object.assign(pen, { fillStyle }).beginPath();
  if (shape in CORNERS) for (const [dx, dy] of CORNERS[shape]) pen.lineTo(x + radius * dx, y + radius * dy);
  else pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.closePath();
  pen.fill();
}

function label(pen, text, x, y, { align = "center", size = 12, colour = SOFT } = {}) {
  Object.assign(pen, { font: `${size}px ${FONT}`, fillStyle: colour, textAlign: align, textBaseline: "middle" });
  pen.fillText(text, x, y);
}

/**
 * Fills a box with a canvas. `paint(pen, width, height)` draws it, and returns each point's place or null.
 * `describe(i)` gives the title and the text that point i shows under the pointer.
 */
function picture(box, name, paint, describe) {
  const canvas = Object.assign(element("canvas", ""), { role: "img", ariaLabel: name });
  const tools = element("div", "tools");
  function render(target, scale) {
    const [width, height] = [box.clientWidth, box.clientHeight];
    const pen = Object.assign(target, { width: width * scale, height: height * scale }).getContext("2d");
    pen.scale(scale, scale);
    Object.assign(pen, { fillStyle: "#fff", lineJoin: "round" }).fillRect(0, 0, width, height);
    return paint(pen, width, height);
  }
  const addTool = (text, title, onclick) => tools.prepend(Object.assign(element("button", "", text), { title, onclick }));
  function hover(event) {
    const distances = box.places.map((at) => (at ? Math.hypot(at[0] - event.offsetX, at[1] - event.offsetY) : Infinity));
    const nearest = distances.indexOf(Math.min(REACH, ...distances));
    showTip(nearest >= 0 && describe(nearest), event);
    return nearest;
  }
  addTool("Save", "Save as PNG", () => {
    const large = element("canvas", "");
    render(large, SAVED_WIDTH / box.clientWidth);
    Object.assign(element("a", ""), { download: `${name}.png`, href: large.toDataURL() }).click();
  });
  canvas.onpointermove = canvas.onclick = hover;
  canvas.onpointerleave = () => showTip(null);
  box.append(canvas, tools);
  box.places = [];
  box.redraw = () => (box.places = render(canvas, Math.max(devicePixelRatio, 2))); // at least 2, for print
  new ResizeObserver(box.redraw).observe(box);
  return { canvas, addTool, hover };
}

/**
 * A picture of the points `x` and `y` that can be zoomed, moved and clicked.
 * `paint(pen, places, width)` draws it, given each point's place on the canvas.
 */
function scatter(box, name, { x, y }, paint, describe, onClick) {
  const [[left, right], [bottom, top]] = [x, y].map(extent).map(([least, most]) => [least - 0.09, most + 0.09]);
  let [zoom, shiftX, shiftY, dragged] = [1, 0, 0, 0]; // the shifts are shares of the box
  const { canvas, addTool, hover } = picture(box, name, (pen, width, height) => {
    const places = x.map((_, i) => [
      width * ((zoom * (x[i] - left)) / (right - left) - shiftX),
      height * ((zoom * (top - y[i])) / (top - bottom) - shiftY),
    ]);
    paint(pen, places, width);
    return places;
  }, describe);

  function moveTo(toX, toY) {
    [shiftX, shiftY] = [clamp(toX, 0, zoom - 1), clamp(toY, 0, zoom - 1)];
    canvas.classList.toggle("zoomed", zoom > 1);
    box.redraw();
  }
  function zoomBy(factor, aboutX = 0.5, aboutY = 0.5) {
    factor = clamp(zoom * factor, 1, MOST_ZOOM) / zoom;
    zoom = clamp(zoom * factor, 1, MOST_ZOOM);
    moveTo(factor * (shiftX + aboutX) - aboutX, factor * (shiftY + aboutY) - aboutY);
  }
  addTool("−", "Zoom out", () => zoomBy(1 / 2));
  addTool("+", "Zoom in", () => zoomBy(2));
  canvas.ondblclick = () => zoomBy(0);
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // the wheel alone scrolls the page
    event.preventDefault();
    zoomBy(2 ** clamp(-event.deltaY / 50, -0.5, 0.5), event.offsetX / box.clientWidth, event.offsetY / box.clientHeight);
  };
  canvas.onpointerdown = () => (dragged = 0);
  canvas.onpointermove = (event) => {
    if (!event.buttons || zoom === 1) return hover(event);
    dragged += Math.hypot(event.movementX, event.movementY);
    moveTo(shiftX - event.movementX / box.clientWidth, shiftY - event.movementY / box.clientHeight);
  };
  canvas.onclick = (event) => {
    const nearest = hover(event);
    if (nearest >= 0 && dragged < 4) onClick(nearest);
  };
}

/** Round values to mark on an axis, and a function from a value to its share of the way along it. */
function axis(values, { log = false, whole = false }) {
  const ends = extent(values.filter((value) => value !== null));
  log &&= ends[1] > 10 * ends[0];
  const warp = log ? Math.log10 : Number;
  const [least, most] = ends.map(warp);
  const margin = 0.06 * (most - least) || 0.5;
  const share = (value) => (warp(value) - least + margin) / (most - least + 2 * margin);
  const rounds = (from, count) => Array.from({ length: 3 * count }, (_, i) => [1, 2, 5][i % 3] * 10 ** (from + Math.floor(i / 3)));
  const rough = Math.max((most - least + 2 * margin) / 7, whole);
  const step = rounds(Math.floor(Math.log10(rough)), 2).find((size) => size >= rough);
  const ticks = log ? rounds(-2, 10) : Array.from({ length: 10 }, (_, i) => (Math.floor(least / step) + i) * step);
  const isWide = log && most - least > 3;
  return { share, ticks: ticks.filter((tick, i) => share(tick) >= 0 && share(tick) <= 1 && !(isWide && i % 3)) };
}

/** `y` by whole numbers `x`, with gaps where it is null. Lines mark the `reported` x and a `threshold` of y. */
function curve(box, name, x, y, { unit, logX, logY, reported = null, threshold = null }) {
  const [across, up] = [axis([...x, reported], { log: logX, whole: true }), axis([...y, threshold], { log: logY })];
  const written = (value, digits) => value.toLocaleString("en", { maximumSignificantDigits: digits });
  picture(box, name, (pen, width, height) => {
    const [left, right, top, bottom] = [60, width - 28, 20, height - 46];
    const [toX, toY] = [(a) => left + across.share(a) * (right - left), (b) => bottom - up.share(b) * (bottom - top)];
    const upright = (a, ...style) => stroke(pen, [[toX(a), top], [toX(a), bottom]], ...style);
    const level = (b, ...style) => stroke(pen, [[left, toY(b)], [right, toY(b)]], ...style);
    for (const tick of across.ticks) {
      upright(tick, "#eef0f3");
      label(pen, written(tick, 9), toX(tick), bottom + 12);
    }
    for (const tick of up.ticks) {
      level(tick, "#eef0f3");
      label(pen, written(tick, 6), left - 6, toY(tick), { align: "right" });
    }
    label(pen, unit, (left + right) / 2, bottom + 32, { size: 13 });
    if (threshold !== null) level(threshold, SOFT, 0.7);
    if (reported !== null) {
      upright(reported, "#c98a00", 1.5);
      label(pen, "reported", toX(reported), top - 9);
    }
    const places = x.map((a, i) => (y[i] === null ? null : [toX(a), toY(y[i])]));
    places.forEach((at, i) => {
      if (at && places[i + 1]) stroke(pen, [at, places[i + 1]], "#39467a", 1.6);
      if (at && x.length <= 80) dot(pen, at, 2.5, "#39467a");
    });
    return places;
  }, (i) => [written(y[i], 4), `${unit}: ${written(x[i], 9)}`]);
}
