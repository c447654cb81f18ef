// The list of steps. Only the rows in view exist, so a run of any length scrolls alike.

/** @typedef {{first: number, last: number, open: boolean}} Fold */

class StepList {
  static rowHeight = 21;
  /** Browsers limit an element's height, so a longer list scrolls by more than it moves. */
  static tallest = 8e6;

  /** @param {Run} run @param {(step: number) => void} choose */
  constructor(run, choose) {
    this.run = run;
    this.choose = choose;
    this.box = byId("steps");
    this.step = 0;
    this.folds = StepList.findFolds(run);
    /** A step, or ~n for the nth fold. @type {number[]} */
    this.rows = [];
    this.box.onscroll = () => this.draw();
    new ResizeObserver(() => this.reveal()).observe(this.box);
  }

  /** In a long run, what has happened twice before is a repeat, and many of those together are a fold. @param {Run} run */
  static findFolds(run) {
    const shortRun = 200, shortestFold = 12, seen = new Map();
    const keys = run.page.likes.map((l) => [l.kind, l.pos, l.stream, l.arrays].join());
    const repeats = run.events.like.map((like) => seen.set(keys[like], (seen.get(keys[like]) ?? 0) + 1).get(keys[like]) > 2);
    /** @type {Fold[]} */
    const folds = [];
    for (let step = 0, first = 0, n = run.times.length; n > shortRun && step <= n; step++) {
      if (step < n && repeats[run.eventAt[step]]) continue;
      if (step - first >= shortestFold) folds.push({ first, last: step - 1, open: false });
      first = step + 1;
    }
    return folds;
  }

  /** Returns the fold that holds a step. A filtered list has none. @param {number} step */
  foldOf(step) {
    const fold = this.folds.at(search(this.folds.length, (i) => this.folds[i].last >= step));
    return fold && fold.first <= step && !this.run.allowed ? fold : undefined;
  }

  /** Lists the rows anew, after a change of the filters or of a fold. */
  update() {
    this.rows = [];
    for (let step = 0, n = 0; step < this.run.times.length; step++) {
      const fold = this.folds[n];
      if (fold?.first === step && !this.run.allowed) {
        this.rows.push(~n++);
        if (!fold.open) {
          step = fold.last;
          continue;
        }
      }
      if (this.run.allows(this.run.eventAt[step])) this.rows.push(step);
    }
    byId("extent").style.height = `${Math.min(this.rows.length * StepList.rowHeight, StepList.tallest)}px`;
    this.draw();
  }

  /** @param {Fold | undefined} fold */
  toggle(fold) {
    if (!fold) return;
    fold.open = !fold.open;
    this.update();
  }

  /** Marks a step, opens its fold, and brings it into view. @param {number} step */
  follow(step) {
    this.step = step;
    if (this.foldOf(step)?.open === false) this.toggle(this.foldOf(step));
    this.reveal();
  }

  /** How far the rows move for each pixel of scrolling. */
  get gearing() {
    const height = this.rows.length * StepList.rowHeight, view = this.box.clientHeight;
    return height > StepList.tallest ? (height - view) / (StepList.tallest - view) : 1;
  }

  reveal() {
    const lastOf = (/** @type {number} */ row) => (row >= 0 ? row : this.folds[~row].open ? this.folds[~row].first - 1 : this.folds[~row].last);
    const y = search(this.rows.length, (i) => lastOf(this.rows[i]) >= this.step) * StepList.rowHeight;
    const top = this.box.scrollTop * this.gearing, view = this.box.clientHeight;
    if (y < top || y + StepList.rowHeight > top + view) this.box.scrollTop = (y - view / 2) / this.gearing;
    this.draw();
  }

  draw() {
    const h = StepList.rowHeight, top = this.box.scrollTop * this.gearing, first = Math.floor(top / h), parent = byId("rows");
    parent.replaceChildren();
    parent.style.transform = `translateY(${this.box.scrollTop - top % h}px)`;
    this.box.removeAttribute("aria-activedescendant");
    for (const row of this.rows.slice(first, first + Math.ceil(this.box.clientHeight / h) + 1)) {
      if (row >= 0) this.drawStep(parent, row);
      else this.drawFold(parent, this.folds[~row]);
    }
  }

  /** @param {HTMLElement} parent @param {boolean} current @param {string} style @param {number} step */
  addRow(parent, current, style, step) {
    const row = append(parent, "div", { role: "option", class: style, "aria-selected": String(current) });
    if (current) this.box.setAttribute("aria-activedescendant", row.id = "current-step");
    append(row, "span", { class: "time" }, clock(this.run.times[step]));
    return row;
  }

  /** @param {HTMLElement} parent @param {number} step */
  drawStep(parent, step) {
    const { run } = this, e = run.eventAt[step], { kind, pos } = run.like(e), refused = run.page.refusal?.line;
    const side = run.isCommand(e) && run.phase(step) !== "call" ? "device" : "";
    const row = this.addRow(parent, step === this.step, refused === run.events.line[e] || refused === run.events.doneLine[e] ? `${side} refused` : side, step);
    append(row, "span", { class: "what swatch", style: `--colour: ${kindColour(kind)}` }, run.title(step));
    append(row, "span", { class: "pos" }, shortPos(pos));
    row.addEventListener("click", () => this.choose(step));
  }

  /** @param {HTMLElement} parent @param {Fold} fold */
  drawFold(parent, fold) {
    const row = this.addRow(parent, !fold.open && this.foldOf(this.step) === fold, "fold", fold.first);
    append(row, "span", { class: "what" }, `${fold.open ? "▾" : "▸"} ${count(fold.last - fold.first + 1, "repeated step")}`);
    row.addEventListener("click", () => this.toggle(fold));
  }
}
