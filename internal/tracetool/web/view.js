// Joins the parts. One number, the current step, is the moment that they all show; it, the filters and the zooms are in the address.

const run = new Run(JSON.parse(byId("data").textContent ?? ""));
const lastStep = run.times.length - 1;
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const fields = /** @type {const} */ (["q", "kind", "array", "line", "stream"]);
/** @type {Filter} */
const noFilter = { q: "", kind: "", array: "", line: "", stream: "", advice: "" };
let filter = noFilter, current = 0, playTimer = 0, saveTimer = 0, shownHash = "";

/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

const timeline = new Timeline(run, jump, save);
const net = new Net(run, (array) => narrow({ array: run.page.arrays[array] }), save);
const list = new StepList(run, jump);

/** @param {number} step */
function go(step) {
  const from = current;
  current = clamp(step, 0, lastStep);
  slider.value = String(current);
  byId("where").textContent = `step ${current} of ${lastStep}`;
  showDetails();
  showSource(run.like(run.eventAt[current]).pos);
  net.show(current, current === from + 1);
  list.follow(current);
  timeline.follow(current);
  save();
}

/** @param {number} step */
function jump(step) {
  play(false);
  go(step);
}

/** Returns the nearest step after from, or before it, that the filters allow; or else the current one. @param {1 | -1} way */
function neighbour(way, from = current) {
  for (let step = from + way; step >= 0 && step <= lastStep; step += way) if (run.allows(run.eventAt[step])) return step;
  return current;
}

/** @param {boolean} on */
function play(on) {
  clearTimeout(playTimer);
  playTimer = on && neighbour(1) !== current ? window.setTimeout(() => play(true), 700) : 0;
  byId("play").textContent = playTimer ? "Pause" : "Play";
  if (playTimer) go(neighbour(1));
}

function showDetails() {
  const e = run.eventAt[current], like = run.like(e), { line, doneLine, took, end, after } = run.events, { refusal } = run.page;
  byId("title").textContent = `${run.title(current)}${like.pos && ` (${shortPos(like.pos)})`}`;
  byId("detail").textContent = [
    refusal && (refusal.line === line[e] || refusal.line === doneLine[e]) && `The net refuses ${refusal.text}`,
    `at ${clock(run.times[current])}`,
    took[e] > 0 && `takes ${duration(took[e])} on the ${run.isCommand(e) ? "device" : "host"}`,
    run.isCommand(e) && end[e] < 0 && "not seen to run", like.stream, ...like.facts, `line ${line[e]} of the trace`,
  ].filter(Boolean).join(" · ");

  const links = byId("links"), focused = links.contains(document.activeElement), steps = run.stepsOf(e);
  const link = (/** @type {string} */ text, /** @type {number} */ step) => {
    const button = append(links, "button", { "aria-pressed": String(step === current) }, text);
    button.addEventListener("click", () => jump(step));
    if (focused && step === current) button.focus();
  };
  links.replaceChildren();
  for (const step of steps.length > 1 ? steps : []) link(run.moment(step), step);
  for (const before of after[e] ?? []) link(`waits for ${run.like(before).title}`, run.mainStep(before));
}

/** @param {string} pos */
function showSource(pos) {
  const box = byId("source"), excerpt = Object.hasOwn(run.page.sources, pos) && run.page.sources[pos];
  box.replaceChildren();
  if (!excerpt) {
    append(box, "div", {}, pos && `${shortPos(pos)}: the source is not at hand`);
    return;
  }
  excerpt.lines.forEach((text, i) => {
    const line = append(box, "div", { class: excerpt.first + i === excerpt.at ? "current" : "" });
    append(line, "span", {}, String(excerpt.first + i));
    line.append(text.replaceAll("\t", "  "));
  });
}

/** @param {Filter} f */
function setFilter(f) {
  run.filter(filter = f);
  for (const name of fields) if (field(name).value !== f[name]) field(name).value = f[name];
  [...byId("advice").children].forEach((button, i) => button.setAttribute("aria-pressed", String(f.advice === String(i + 1))));
  const { events, bytes, device, host } = run.totals();
  byId("found").textContent = !run.allowed ? "" : [
    count(events, "event"), bytes && size(bytes), device && `${duration(device)} on the device`, host && `${duration(host)} on the host`,
  ].filter(Boolean).join(" · ");
  list.update();
  timeline.redraw();
}

/** Changes the filters, and goes to the first match unless the current step is one. @param {Partial<Filter>} change */
function narrow(change) {
  setFilter({ ...filter, ...change });
  jump(run.allows(run.eventAt[current]) ? current : neighbour(1, -1));
}

/** Shows only the events behind a piece of advice, or all again. @param {number} i */
function followAdvice(i) {
  const again = filter.advice === String(i + 1);
  setFilter({ ...noFilter, advice: again ? "" : String(i + 1) });
  if (!again) timeline.frame(run.times[neighbour(1, -1)], run.times[neighbour(-1, lastStep + 1)]);
  jump(again ? current : neighbour(1, -1));
}

/** Writes the view into the address, once it has come to rest: browsers limit how often that may be done. */
function save() {
  clearTimeout(saveTimer);
  saveTimer = window.setTimeout(() => {
    if (location.hash !== shownHash) return; // The user has just changed it.
    const view = { step: current, from: Math.floor(timeline.from), to: Math.ceil(timeline.to), ...filter, net: net.chosen ? net.chosen.toFixed(2) : "" };
    history.replaceState(null, "", `#${new URLSearchParams(Object.entries(view).filter(([, v]) => v !== "").map(([k, v]) => [k, String(v)]))}`);
    shownHash = location.hash;
  }, 100);
}

/** Set-up would squeeze everything else into a corner. Returns the first step of a command after it, if most commands come then; or 0. */
function afterSetUp() {
  const { start, end } = run.events, events = [...start.keys()];
  const setUp = (/** @type {number} */ e) => ["build", "driver"].includes(run.like(e).kind);
  const built = events.filter(setUp).reduce((last, e) => Math.max(last, end[e]), 0);
  const commands = events.filter((e) => run.isCommand(e) && start[e] >= 0), later = commands.filter((e) => start[e] > built && run.like(e).kind === "launch");
  const first = later.reduce((least, e) => Math.min(least, start[e]), lastStep);
  return built > 0 && commands.filter((e) => start[e] >= first).length * 2 > commands.length ? first : 0;
}

/** Shows the view that the address holds. #12 names a step, and #event=12 a line of the trace. */
function restore() {
  shownHash = location.hash;
  const saved = new URLSearchParams(location.hash.replace(/^#(\d+)$/, "step=$1").replace(/^#/, ""));
  const number = (/** @type {string} */ name) => (/^\d+(\.\d+)?$/.test(saved.get(name) ?? "") ? Number(saved.get(name)) : undefined);
  setFilter({ ...noFilter, ...Object.fromEntries([...saved].filter(([name]) => Object.hasOwn(noFilter, name))) });
  const line = number("event") ?? run.page.refusal?.line, ofLine = line === undefined ? -1 : run.stepOfLine(line), first = afterSetUp();
  const from = number("from"), to = number("to");
  timeline.frame(run.times[first], run.times[lastStep], 0.01);
  net.zoom(number("net") ?? 0);
  jump(Math.floor(number("step") ?? (ofLine >= 0 ? ofLine : run.allowed ? neighbour(1, -1) : first)));
  if (from !== undefined && to !== undefined) timeline.show(from, to);
}

/** What a key does, and the button with the same effect. @type {[string, string, () => void][]} */
const actions = [
  ["ArrowLeft", "back", () => jump(neighbour(-1))],
  ["ArrowRight", "next", () => jump(neighbour(1))],
  ["Shift ArrowLeft", "", () => jump(neighbour(-1, list.foldOf(current - 1)?.first))],
  ["Shift ArrowRight", "", () => jump(neighbour(1, list.foldOf(current + 1)?.last))],
  ["Home", "", () => jump(neighbour(1, -1))],
  ["End", "", () => jump(neighbour(-1, lastStep + 1))],
  [" ", "play", () => play(!playTimer)],
  ["[", "", () => jump(run.stepsOf(run.eventAt[current]).filter((s) => s < current).at(-1) ?? current)],
  ["]", "", () => jump(run.stepsOf(run.eventAt[current]).find((s) => s > current) ?? current)],
  [",", "", () => jump(timeline.along(-1))],
  [".", "", () => jump(timeline.along(1))],
  ["w", "zoom-in", () => timeline.zoom(0.5)],
  ["s", "zoom-out", () => timeline.zoom(2)],
  ["a", "", () => timeline.pan(-0.2)],
  ["d", "", () => timeline.pan(0.2)],
  ["f", "zoom-event", () => timeline.frameEvent()],
  ["0", "zoom-all", () => timeline.show(0, Infinity)],
  ["+", "net-in", () => net.zoom(net.scale * 1.25)],
  ["-", "net-out", () => net.zoom(net.scale / 1.25)],
  ["=", "net-fit", () => net.zoom(net.fitting)],
  ["/", "", () => byId("q").focus()],
  ["Escape", "clear", () => narrow(noFilter)],
  ["?", "help", () => /** @type {HTMLDialogElement} */ (byId("keys")).showModal()],
];

/** Reports whether the focused element has its own use for a key. @param {Element} target @param {string} key */
function isTaken(target, key) {
  if (target.closest("dialog")) return true;
  if (target.matches("#q, select")) return key !== "Escape";
  return target.matches("button") ? key === " " : target.matches("#paper, #source") && key.startsWith("Arrow");
}

document.onkeydown = (e) => {
  const key = e.key.length === 1 ? e.key.toLowerCase() : (e.shiftKey ? "Shift " : "") + e.key, action = actions.find(([k]) => k === key);
  if (!action || e.altKey || e.ctrlKey || e.metaKey || isTaken(/** @type {Element} */ (e.target), e.key)) return;
  e.preventDefault();
  action[2]();
};
for (const [, button, action] of actions) if (button) byId(button).onclick = action;

byId("steps").onkeydown = (e) => {
  const by = new Map([["ArrowUp", -1], ["ArrowDown", 1], ["PageUp", -20], ["PageDown", 20]]).get(e.key);
  if (e.key === "Enter") {
    list.toggle(list.foldOf(current));
    list.reveal();
  }
  if (!by) return;
  e.preventDefault();
  let step = current;
  for (let n = Math.abs(by), next; n > 0 && (next = neighbour(by > 0 ? 1 : -1, step)) !== current; n--) step = next;
  jump(step);
};
slider.max = String(lastStep);
slider.oninput = () => jump(slider.valueAsNumber);
for (const name of fields) field(name).oninput = () => narrow({ [name]: field(name).value });
byId("filter").onsubmit = (e) => {
  e.preventDefault();
  jump(neighbour(1) === current ? neighbour(1, -1) : neighbour(1));
};

/** @param {string} id @param {string[]} values @param {(value: string) => string} label */
function offer(id, values, label = (value) => value) {
  const sorted = [...new Set(values)].filter(Boolean).sort(new Intl.Collator("en", { numeric: true }).compare);
  for (const value of sorted) append(byId(id), "option", { value }, label(value));
}

function showRun() {
  const { likes, arrays, advice, facts, cutShort, refusal } = run.page, verdict = /** @type {HTMLButtonElement} */ (byId("verdict"));
  byId("facts").textContent = [cutShort && `The trace is cut short at line ${cutShort}`, ...facts].filter(Boolean).join(" · ");
  verdict.textContent = refusal ? "The net refuses an event" : "The net allows every event";
  verdict.disabled = !refusal;
  verdict.onclick = () => jump(run.stepOfLine(refusal?.line ?? 1));
  offer("kind", likes.map((l) => l.kind));
  offer("array", arrays);
  offer("line", likes.map((l) => l.pos), shortPos);
  offer("stream", likes.map((l) => l.stream));
  for (const [kind, { word, colour }] of kinds) {
    if (likes.some((l) => l.kind === kind)) append(byId("kinds"), "span", { class: "swatch", style: `--colour: ${colour}` }, word);
  }
  append(byId("kinds"), "span", { class: "swatch", style: `--colour: ${kindColour("")}` }, "other call");
  advice.forEach(({ gain, text, events }, i) => {
    const button = append(byId("advice"), "button");
    append(button, "strong", {}, `Up to ${gain}. `);
    button.append(`${text} `);
    append(button, "u", {}, `Show ${count(events.length, "event")}`);
    button.addEventListener("click", () => followAdvice(i));
  });
  if (advice.length === 0) append(byId("advice"), "p", {}, "None: nothing in this trace looks wasteful.");
}

showRun();
restore();
addEventListener("hashchange", restore);
