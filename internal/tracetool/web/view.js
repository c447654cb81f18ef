// Steps through the frames that story.go made. The program's names reach the page only as textContent.

/**
 * @typedef {{place: string, name: string, state?: string, count?: number}} Token
 * @typedef {{title: string, detail: string, kind: string, pos: string, line: number, time: number, device: boolean,
 *   transition: string, box: string, took: Token[] | null, put: Token[] | null, marking: Record<string, Token[]>}} Frame
 * @typedef {{facts: string[], advice: string[] | null, length: number, frames: Frame[], lanes: string[] | null,
 *   slices: Slice[] | null, sources: Record<string, {first: number, at: number, lines: string[]}>}} Page
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Page} */
const page = JSON.parse(byId("data").textContent ?? "");
const net = byId("net");
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const travelTime = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 340;

/** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes */
function append(parent, tag, attributes = {}, text = "") {
  const e = /** @type {HTMLElement | SVGElement} */ (document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) e.setAttribute(name, String(value));
  e.textContent = text;
  return parent.appendChild(e);
}

/** @param {string} selector */
const inNet = (selector) => /** @type {SVGElement[]} */ ([...net.querySelectorAll(selector)]);

const arrayColours = ["#0b7285", "#a15c07", "#a61e64", "#4d7c0f", "#3b49a8", "#7a4a36"];
/** @type {Map<string, string>} */
const arrays = new Map();

/** An array keeps one colour wherever it is, and a command has its kind's. @param {Token} t */
function colourOf(t) {
  if (t.place !== "RAM" && t.place !== "device") return kindColours.get(t.name.split(" ")[0]) ?? "#3e4a57";
  const name = t.name.replace(/ on \d+$/, "");
  if (!arrays.has(name)) arrays.set(name, arrayColours[arrays.size % arrayColours.length]);
  return arrays.get(name);
}

/** @param {Element} parent @param {Token} t @param {number} width */
function drawChip(parent, t, width) {
  const g = append(parent, "g", { class: `token ${t.state ?? ""}`, style: `--colour: ${colourOf(t)}` });
  // The stream tells commands apart, so it is the package's name that gives way.
  const [, whole, stream] = /^(.*?)(?:, stream (-?\d+)(?: of device \d+)?)?$/s.exec(t.name) ?? [];
  const state = (t.state && t.state !== "more" ? ` (${t.state})` : "") + ((t.count ?? 1) > 1 ? ` ×${t.count}` : "");
  const suffix = (Number(stream) ? ` · s${stream}` : "") + state, room = Math.floor(width / 6.1) - suffix.length;
  const name = whole.length > room ? whole.replace(/^launch \w+\./, "") : whole;
  append(g, "title", {}, t.name + state);
  append(g, "rect", { x: -width / 2, y: -8.5, width, height: 17, rx: 8.5 });
  append(g, "text", {}, (name.length > room ? `${name.slice(0, room - 1)}…` : name) + suffix);
  return g;
}

/** @param {Record<string, Token[]>} marking */
function drawMarking(marking) {
  for (const e of inNet(".held")) e.remove();
  for (const place of inNet(".place")) {
    const tokens = marking[place.dataset.place ?? ""] ?? [], width = Number(place.dataset.width);
    const held = append(place, "g", { class: "held" });
    tokens.forEach((t, i) => {
      if (place.dataset.room !== "0") {
        drawChip(held, t, width - 18).setAttribute("transform", `translate(${width / 2} ${35 + 19.5 * i})`);
      } else {
        const cx = width / 2 + 10 * (i - (tokens.length - 1) / 2);
        append(append(held, "circle", { cx, cy: 34, r: 4, style: `--colour: ${colourOf(t)}` }), "title", {}, t.name);
      }
    });
  }
}

/** @param {Frame} f @param {Token} t */
const arcOf = (f, t) => /** @type {SVGPathElement} */ (inNet(`.arc[data-place="${t.place}"][data-box="${f.box}"]`)[0]);

/** Moves tokens along their arcs, which all run from a place to a box. @param {Frame} f @param {"takes" | "puts"} way */
async function travel(f, way) {
  const moving = ((way === "takes" ? f.took : f.put) ?? []).filter((t) => arcOf(f, t).classList.contains(way));
  await Promise.all(moving.map(async (t) => {
    const arc = arcOf(f, t), g = append(net, "g", { class: "moving" });
    if (arc.classList.contains("main")) drawChip(g, t, 110);
    else append(g, "circle", { r: 4, style: `--colour: ${colourOf(t)}` });
    const path = Array.from({ length: 13 }, (_, i) => {
      const p = arc.getPointAtLength(arc.getTotalLength() * i / 12);
      return { transform: `translate(${p.x}px, ${p.y}px)` };
    });
    await g.animate(path, { duration: travelTime, direction: way === "takes" ? "normal" : "reverse", fill: "both" }).finished;
    g.remove();
  }));
}

/** @param {Frame} f */
function drawSource(f) {
  const box = byId("source"), excerpt = Object.hasOwn(page.sources, f.pos) && page.sources[f.pos];
  box.replaceChildren();
  if (!excerpt) {
    append(box, "div", {}, f.pos && `${shortPos(f.pos)}: the source is not at hand`);
    return;
  }
  excerpt.lines.forEach((text, i) => {
    const line = append(box, "div", { class: excerpt.first + i === excerpt.at ? "current" : "" });
    append(line, "span", {}, String(excerpt.first + i));
    line.append(text.replaceAll("\t", "  "));
  });
}

const rows = page.frames.map((f, i) => {
  const row = append(byId("list"), "li", { class: f.device ? "device" : f.kind, style: `--colour: ${kindColour(f.kind)}` });
  append(row, "span", {}, f.title);
  append(row, "span", {}, f.device ? "" : shortPos(f.pos));
  row.onclick = () => jump(i);
  return row;
});

const timeline = new Timeline(
  /** @type {HTMLCanvasElement} */ (byId("timeline")), byId("hint"),
  { lanes: page.lanes ?? [], slices: page.slices ?? [], length: page.length },
  (s) => {
    // A bar that has no step of its own is in the next fold.
    const own = page.frames.findIndex((f) => f.line === s.line), later = page.frames.findIndex((f) => f.line > s.line);
    jump([own, later, rows.length - 1].find((i) => i >= 0) ?? 0);
  },
);

let current = 0, turn = 0, playing = false;

/** Shows step i. Going one step forward moves the tokens. @param {number} i */
async function go(i) {
  const from = current, mine = ++turn;
  current = Math.max(0, Math.min(i, rows.length - 1));
  const f = page.frames[current];
  rows[from].classList.remove("current");
  rows[current].classList.add("current");
  const list = byId("steps"), y = /** @type {HTMLElement} */ (rows[current]).offsetTop;
  if (y < list.scrollTop || y > list.scrollTop + list.clientHeight - 40) list.scrollTop = y - list.clientHeight / 2;
  slider.value = String(current);
  byId("where").textContent = `step ${current} of ${rows.length - 1}`;
  byId("title").textContent = f.title + (f.pos && ` at ${shortPos(f.pos)}`);
  byId("detail").textContent = [f.detail, `line ${f.line} of the trace`].filter(Boolean).join(" · ");
  drawSource(f);
  timeline.point(f.time, f.line);
  for (const e of inNet(".moving")) e.remove();
  for (const e of inNet(".fired, .used")) e.classList.remove("fired", "used");
  for (const e of inNet(`[data-transition="${f.transition}"]`)) e.classList.add("fired");
  for (const t of [...f.took ?? [], ...f.put ?? []]) arcOf(f, t).classList.add("used");
  if (current === from + 1) {
    drawMarking(page.frames[from].marking);
    await travel(f, "takes");
    if (turn === mine) await travel(f, "puts");
  }
  if (turn === mine) drawMarking(f.marking);
}

let playTimer = 0;

/** @param {boolean} on */
function play(on) {
  playing = on && current < rows.length - 1;
  byId("play").textContent = playing ? "Pause" : "Play";
  clearTimeout(playTimer);
  if (!playing) return;
  go(current + 1);
  playTimer = window.setTimeout(() => play(true), 1000);
}

/** @param {number} i */
function jump(i) {
  play(false);
  go(i);
}

byId("back").onclick = () => jump(current - 1);
byId("next").onclick = () => jump(current + 1);
byId("play").onclick = () => {
  if (current === rows.length - 1) go(0);
  play(!playing);
};
slider.max = String(rows.length - 1);
slider.oninput = () => jump(slider.valueAsNumber);
document.onkeydown = (e) => {
  const to = new Map([["ArrowLeft", current - 1], ["ArrowRight", current + 1], ["Home", 0], ["End", rows.length]]).get(e.key);
  if (e.altKey || e.ctrlKey || e.metaKey || (to === undefined && e.key !== " ")) return;
  e.preventDefault();
  if (to === undefined) byId("play").click();
  else jump(to);
};

const refused = page.frames[rows.length - 1].kind === "refused";
byId("facts").textContent = page.facts.join(" · ");
byId("verdict").textContent = refused ? "The net refuses an event" : "The net allows every event";
byId("verdict").classList.toggle("refused", refused);
for (const text of page.advice ?? []) append(byId("advice"), "p", {}, text);
// A link may name a step: run.html#12.
go(parseInt(location.hash.slice(1)) || (refused ? rows.length : 0));
