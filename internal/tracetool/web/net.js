// The net, with the tokens that it holds at one step.

/** @typedef {{text: string, state: string, colour: string, array?: number}} Token */

class Net {
  /** The states of an array's token, in the order of tokens.go: each one's class, and its word. */
  static states = [
    ["gone", ""], ["valid", "valid"], ["part", "valid in part"], ["stale", "stale"],
    ["awaited", "awaited"], ["written", "being written"], ["shared", "uses RAM"],
  ];
  static arrayColours = ["#0b7285", "#a15c07", "#a61e64", "#4d7c0f", "#3b49a8", "#7a4a36"];
  /** Below this scale, labels are too small to read; the net then scrolls, unless Fit is asked for. */
  static readable = 0.9;

  /** @param {Run} run @param {(array: number) => void} choose @param {() => void} zoomed */
  constructor(run, choose, zoomed) {
    this.run = run;
    this.choose = choose;
    this.zoomed = zoomed;
    this.paper = byId("paper");
    this.svg = /** @type {SVGSVGElement} */ (this.paper.querySelector("svg"));
    /** The scale that the user chose, or 0. */
    this.chosen = 0;
    this.scale = 1;
    for (const [state, word] of Net.states.slice(1)) {
      const item = append(byId("states"), "span");
      const token = append(append(item, "svg", { width: 18, height: 11 }), "g", { class: `token ${state}`, style: `--colour: ${Net.arrayColours[0]}` });
      append(token, "rect", { x: 0.5, y: 0.5, width: 17, height: 10, rx: 5 });
      item.append(word);
    }
    onDrag(this.paper, (dx, dy) => this.paper.scrollBy(-dx, -dy));
    this.paper.onwheel = (e) => {
      if (!e.ctrlKey) return;
      e.preventDefault();
      this.zoom(this.scale * Math.exp(-e.deltaY / 400));
    };
    new ResizeObserver(() => this.resize()).observe(byId("figure"));
  }

  get fitting() {
    const { width, height } = this.svg.viewBox.baseVal;
    return Math.min((this.paper.offsetWidth - 1) / width, (this.paper.offsetHeight - 1) / height);
  }

  /** @param {number} scale or 0, for one that suits the window */
  zoom(scale) {
    this.chosen = scale && clamp(scale, 0.2, 4);
    this.resize();
    this.zoomed();
  }

  resize() {
    const { width, height } = this.svg.viewBox.baseVal, p = this.paper, before = this.scale;
    this.scale = this.chosen || Math.max(this.fitting, Net.readable);
    const by = this.scale / before, x = (p.scrollLeft + p.clientWidth / 2) * by, y = (p.scrollTop + p.clientHeight / 2) * by;
    this.svg.style.width = `${width * this.scale}px`;
    this.svg.style.height = `${height * this.scale}px`;
    if (this.chosen) p.scrollTo(x - p.clientWidth / 2, y - p.clientHeight / 2);
  }

  /** @param {string} selector */
  all(selector) { return /** @type {SVGElement[]} */ ([...this.svg.querySelectorAll(selector)]); }

  /** @param {number} step @param {boolean} animate */
  show(step, animate) {
    for (const e of this.all(".held, .moving")) e.remove();
    for (const e of this.all(".fired, .used")) e.classList.remove("fired", "used");
    const at = this.run.commandsAt(step), holdings = this.run.holdingsAt(step);
    const copies = (/** @type {number} */ e) => ["upload", "download"].includes(this.run.like(e).kind);
    this.fill("queued", this.commandTokens(at.queued));
    this.fill("bus", this.commandTokens(at.running.filter(copies)));
    this.fill("running", this.commandTokens(at.running.filter((e) => !copies(e))));
    for (const place of ["RAM", "device"]) this.fill(place, this.arrayTokens(place, holdings, step));
    this.note("CPU", at.waiting ? "○ waiting" : "●");
    this.note("stream counter", String(at.issued));
    this.note("finished", String(at.finished));
    for (const place of ["logical counter", "logical finished"]) this.note(place, "●");
    for (const name of this.run.fired(step)) this.fire(name, animate);
  }

  /** @param {string} name */
  place(name) { return this.all(`.place[data-place="${name}"]`)[0]; }

  /** Like commands that follow each other are one token, with their number. @param {number[]} events @returns {Token[]} */
  commandTokens(events) {
    /** @type {{like: Like, n: number}[]} */
    const runs = [];
    for (const like of events.map((e) => this.run.like(e))) {
      const last = runs.at(-1);
      if (last?.like.title === like.title && last.like.stream === like.stream) last.n++;
      else runs.push({ like, n: 1 });
    }
    return runs.map(({ like, n }) => ({ text: like.title + (n > 1 ? ` ×${n}` : ""), state: "", colour: kindColour(like.kind) }));
  }

  /** If there are too many, those that the step concerns come first, and then the last changed.
   * @param {string} place @param {ReturnType<Run["holdingsAt"]>} holdings @param {number} step @returns {Token[]} */
  arrayTokens(place, holdings, step) {
    const held = holdings.filter((h) => h.place === place), concerned = this.run.like(this.run.eventAt[step]).arrays;
    if (held.length > Number(this.place(place).dataset.room)) {
      held.sort((a, b) => Number(concerned.includes(b.array)) - Number(concerned.includes(a.array)) || b.since - a.since);
    }
    return held.map((h) => {
      const [state, word] = Net.states[h.state];
      return { text: state === "valid" ? h.name : `${h.name}: ${word}`, state, array: h.array, colour: Net.arrayColours[h.array % Net.arrayColours.length] };
    });
  }

  /** @param {string} name @param {string} text */
  note(name, text) {
    const place = this.place(name);
    append(place, "text", { class: "held", x: Number(place.dataset.width) / 2, y: 33 }, text);
  }

  /** @param {string} name @param {Token[]} tokens */
  fill(name, tokens) {
    const place = this.place(name), room = Number(place.dataset.room), width = Number(place.dataset.width) - 12;
    const shown = tokens.length > room ? tokens.slice(0, room - 1) : tokens, held = append(place, "g", { class: "held" });
    const draw = (/** @type {Token} */ t, /** @type {number} */ i, whole = t.text) => {
      const g = append(held, "g", { class: `token ${t.state}`, style: `--colour: ${t.colour}`, transform: `translate(${width / 2 + 6} ${35 + 19.5 * i})` });
      append(g, "title", {}, whole);
      append(g, "rect", { x: -width / 2, y: -8.5, width, height: 17, rx: 8.5 });
      append(g, "text", {}, Net.shorten(t.text, Math.floor(width / 6.3)));
      const { array } = t;
      if (array === undefined) return;
      g.setAttribute("role", "button"); // The keyboard has the list of arrays for this.
      g.addEventListener("click", () => this.choose(array));
    };
    shown.forEach((t, i) => draw(t, i));
    const rest = tokens.slice(shown.length);
    if (rest.length) draw({ text: `and ${rest.length} more`, state: "more", colour: "" }, room - 1, rest.slice(0, 40).map((t) => t.text).join("\n"));
  }

  /** The end of a token's text tells it from others, so it is the start that gives way. @param {string} text @param {number} room */
  static shorten(text, room) {
    if (text.length > room) text = text.replace(/^launch (\w+\.)?/, "");
    return text.length > room ? `${text.slice(0, 8)}…${text.slice(9 - room)}` : text;
  }

  /** Marks a transition and its arcs, and scrolls to it. @param {string} name @param {boolean} animate */
  fire(name, animate) {
    const { box, places } = this.run.page.transitions[name], [transition] = this.all(`[data-transition="${name}"]`);
    transition.classList.add("fired");
    for (const arc of /** @type {SVGPathElement[]} */ (places.flatMap((place) => this.all(`.arc[data-place="${place}"][data-box="${box}"]`)))) {
      arc.classList.add("used");
      if (animate && arc.classList.contains("main")) this.travel(arc);
    }
    const at = transition.getBoundingClientRect(), view = this.paper.getBoundingClientRect(), pad = 20;
    this.paper.scrollBy(clamp(0, at.right + pad - view.right, at.left - pad - view.left), clamp(0, at.bottom + pad - view.bottom, at.top - pad - view.top));
  }

  /** Sends a dot along an arc, which runs from a place to a box. The places already show the step. @param {SVGPathElement} arc */
  travel(arc) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const dot = append(this.svg, "circle", { class: "moving", r: 5 });
    const path = Array.from({ length: 13 }, (_, i) => {
      const p = arc.getPointAtLength(arc.getTotalLength() * i / 12);
      return { transform: `translate(${p.x}px, ${p.y}px)` };
    });
    dot.animate(path, { duration: 400, direction: arc.classList.contains("puts") ? "reverse" : "normal" }).onfinish = () => dot.remove();
  }
}
