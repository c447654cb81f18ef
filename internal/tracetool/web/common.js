// What every part of the viewer uses. The program's names reach the page only as text. Times are nanoseconds.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes */
function append(parent, tag, attributes = {}, text = "") {
  const namespace = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const e = /** @type {HTMLElement | SVGElement} */ (document.createElementNS(namespace, tag));
  for (const [name, value] of Object.entries(attributes)) e.setAttribute(name, String(value));
  e.textContent = text;
  return parent.appendChild(e);
}

/** @param {number} x @param {number} least @param {number} most */
const clamp = (x, least, most) => Math.max(least, Math.min(x, most));

/** Returns the first index below n for which holds is true, or n. @param {number} n @param {(i: number) => boolean} holds */
function search(n, holds) {
  let from = 0;
  while (from < n) {
    const middle = (from + n) >> 1;
    if (holds(middle)) n = middle;
    else from = middle + 1;
  }
  return from;
}

/** The kinds that take time, with the key's word for each. */
const kinds = new Map([
  ["upload", { word: "upload", colour: "#c2473b" }], ["download", { word: "download", colour: "#7651c2" }],
  ["launch", { word: "launch", colour: "#2f6fc4" }], ["fill", { word: "fill", colour: "#2a8a52" }],
  ["move", { word: "move", colour: "#a61e64" }], ["host", { word: "host loop", colour: "#a86a00" }], ["build", { word: "build", colour: "#0b7285" }],
  ["driver", { word: "driver", colour: "#3e4a57" }], ["wait", { word: "wait", colour: "#76818d" }],
]);

/** @param {string} kind */
const kindColour = (kind) => kinds.get(kind)?.colour ?? "#b3bcc6";

/** @param {string} pos */
const shortPos = (pos) => pos.slice(pos.lastIndexOf("/") + 1);

/** @param {number} n @param {string} noun */
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} value @param {number} step @param {string[]} units @param {number} digits */
function scaled(value, step, units, digits) {
  let i = 0;
  for (; value >= 1000 && i < units.length - 1; i++) value /= step;
  return `${Number(value.toPrecision(digits))} ${units[i]}`;
}

/** @param {number} ns */
const duration = (ns, digits = 3) => scaled(ns, 1000, ["ns", "µs", "ms", "s"], digits);

/** @param {number} bytes */
const size = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"], 3);

/** A moment of the run. @param {number} ns */
const clock = (ns) => `${(ns / 1e6).toFixed(3)} ms`;

/** Calls moved as the pointer drags over e, and clicked if it hardly moves.
 * @param {HTMLElement} e @param {(dx: number, dy: number) => void} moved @param {(at: MouseEvent) => void} [clicked] */
function onDrag(e, moved, clicked) {
  let last = { x: 0, y: 0 }, pressed = false, dragged = false;
  e.addEventListener("pointerdown", (p) => {
    [last, pressed, dragged] = [{ x: p.clientX, y: p.clientY }, p.button === 0, false];
  });
  e.addEventListener("pointermove", (p) => {
    pressed &&= p.buttons !== 0;
    if (!pressed || (!dragged && Math.hypot(p.clientX - last.x, p.clientY - last.y) < 4)) return;
    dragged = true;
    e.setPointerCapture(p.pointerId);
    moved(p.clientX - last.x, p.clientY - last.y);
    last = { x: p.clientX, y: p.clientY };
  });
  e.addEventListener("click", (p) => dragged || clicked?.(p));
}
