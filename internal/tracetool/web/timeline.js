// The timeline: an overview of the whole run, an axis, and a lane for the host and for each stream.

class Timeline {
  static laneHeight = 21;
  static overviewHeight = 16;
  static font = '11px system-ui, "DejaVu Sans", sans-serif';

  /** @param {Run} run @param {(step: number) => void} choose @param {() => void} moved */
  constructor(run, choose, moved) {
    this.run = run;
    this.moved = moved;
    this.lanes = run.page.lanes;
    this.length = Math.max(run.page.length, 100);
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
    this.axis = /** @type {HTMLCanvasElement} */ (byId("axis"));
    this.margin = 14 + 6.2 * this.lanes.reduce((most, l) => Math.max(most, l.name.length), 10);
    this.step = 0;
    this.from = 0;
    this.to = this.length;
    this.pending = false;
    this.canvas.style.height = `${Math.max(this.lanes.length, 1) * Timeline.laneHeight}px`;

    const pan = (/** @type {number} */ dx) => this.pan(-dx / this.scale / (this.to - this.from));
    onDrag(this.canvas, pan, (e) => {
      const step = this.stepAt(e);
      if (step >= 0) choose(step);
    });
    const wholeScale = () => this.width / this.length, span = () => this.to - this.from;
    onDrag(this.axis, (dx) => this.pan(dx / wholeScale() / span()), (e) => {
      const middle = (e.offsetX - this.margin) / wholeScale();
      if (e.offsetY < Timeline.overviewHeight) this.show(middle - span() / 2, middle + span() / 2);
      else choose(Math.max(search(run.times.length, (s) => run.times[s] > this.timeAt(e.offsetX)) - 1, 0));
    });
    this.canvas.onpointermove = (e) => this.describe(e);
    this.canvas.onpointerleave = () => { byId("tip").hidden = true; };
    this.canvas.onwheel = (e) => {
      if (e.offsetX < this.margin) return; // The lanes' names are for scrolling.
      e.preventDefault();
      if (Math.abs(e.deltaX) > Math.abs(e.deltaY)) pan(-e.deltaX);
      else this.zoom(Math.exp(e.deltaY / 400), this.timeAt(e.offsetX));
    };
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
  }

  get width() { return Math.max(this.canvas.clientWidth - this.margin - 6, 1); }

  get scale() { return this.width / (this.to - this.from); }

  /** @param {number} x */
  timeAt(x) { return this.from + (x - this.margin) / this.scale; }

  /** @param {number} time */
  xOf(time) { return this.margin + (time - this.from) * this.scale; }

  /** Returns the first and last step of a lane's ith bar. @param {Lane} lane @param {number} i */
  bar(lane, i) {
    const { call, start, end } = this.run.events, e = lane.events[i];
    return lane.calls ? [call[e], call[e]] : [start[e], end[e]];
  }

  /** Returns the index of a lane's first bar that ends at or after a time. @param {Lane} lane @param {number} time */
  barFrom(lane, time) { return search(lane.events.length, (i) => this.run.times[this.bar(lane, i)[1]] >= time); }

  /** Returns the lane and index of the bar that a step belongs to, if it has one. @param {number} step */
  locate(step) {
    const calls = this.run.phase(step) === "call";
    for (const [row, lane] of this.lanes.entries()) {
      const i = lane.calls === calls ? lane.events.indexOf(this.run.eventAt[step]) : -1;
      if (i >= 0) return { row, lane, i };
    }
    return null;
  }

  /** Returns the step of the bar so many along the current lane, or else the current step. @param {number} by */
  along(by) {
    const at = this.locate(this.step);
    return at?.lane.events[at.i + by] === undefined ? this.step : this.bar(at.lane, at.i + by)[0];
  }

  /** Returns the first step of the bar under the pointer, or of one within a few pixels; or -1. @param {MouseEvent} e */
  stepAt(e) {
    const lane = this.lanes[Math.floor(e.offsetY / Timeline.laneHeight)], time = this.timeAt(e.offsetX);
    if (!lane || e.offsetX < this.margin) return -1;
    let best = -1, least = 4 / this.scale;
    const next = this.barFrom(lane, time);
    for (let i = Math.max(next - 1, 0); i <= next && i < lane.events.length; i++) {
      const [first, last] = this.bar(lane, i), distance = Math.max(this.run.times[first] - time, time - this.run.times[last], 0);
      if (distance <= least) [best, least] = [first, distance];
    }
    return best;
  }

  /** @param {MouseEvent} at */
  describe(at) {
    const tip = byId("tip"), step = this.stepAt(at);
    tip.hidden = step < 0;
    if (step < 0) return;
    const e = this.run.eventAt[step], { title, pos } = this.run.like(e);
    const length = this.run.phase(step) === "call" ? this.run.moment(step) : duration(this.run.events.took[e]);
    tip.textContent = [title, length, shortPos(pos)].filter(Boolean).join(" · ");
    tip.style.left = `${Math.min(at.clientX + 12, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${at.clientY + 16}px`;
  }

  /** @param {number} from @param {number} to */
  show(from, to) {
    const length = clamp(to - from, 100, this.length);
    this.from = clamp(from, 0, this.length - length);
    this.to = this.from + length;
    this.redraw();
    this.moved();
  }

  /** Shows two times and all between, with some room around. @param {number} from @param {number} to */
  frame(from, to, room = 0.03) {
    const pad = Math.max((to - from) * room, 500);
    this.show(from - pad, to + pad);
  }

  frameEvent() {
    const at = this.locate(this.step), [first, last] = at ? this.bar(at.lane, at.i) : [0, 0];
    // An instant is shown among its neighbours.
    const [from, to] = first < last ? [first, last] : [Math.max(first - 1, 0), Math.min(last + 1, this.run.times.length - 1)];
    this.frame(this.run.times[from], this.run.times[to], 1);
  }

  /** @param {number} by @param {number} around */
  zoom(by, around = clamp(this.run.times[this.step], this.from, this.to)) {
    this.show(around - (around - this.from) * by, around + (this.to - around) * by);
  }

  /** @param {number} part of the width */
  pan(part) {
    const by = (this.to - this.from) * part;
    this.show(this.from + by, this.to + by);
  }

  /** Moves the cursor, and brings it into view. @param {number} step */
  follow(step) {
    this.step = step;
    const time = this.run.times[step], span = this.to - this.from, at = this.locate(step), box = byId("lanes");
    if (time < this.from || time > this.to) this.show(time - span * 0.3, time + span * 0.7);
    if (at) box.scrollTop = clamp(box.scrollTop, (at.row + 1) * Timeline.laneHeight - box.clientHeight, at.row * Timeline.laneHeight);
    this.redraw();
  }

  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      this.drawLanes(Timeline.cleared(this.canvas));
      this.drawAxis(Timeline.cleared(this.axis));
    });
  }

  /** @param {HTMLCanvasElement} canvas */
  static cleared(canvas) {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const c = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    c.scale(devicePixelRatio, devicePixelRatio);
    c.font = Timeline.font;
    c.textBaseline = "middle";
    return c;
  }

  /** Returns the times of the axis' marks. */
  ticks() {
    const least = 110 / this.scale, power = 10 ** Math.floor(Math.log10(least));
    const step = Math.max(power * ([1, 2, 5].find((n) => n * power >= least) ?? 10), 1), first = Math.ceil(this.from / step);
    return Array.from({ length: Math.floor(this.to / step) - first + 1 }, (_, i) => (first + i) * step);
  }

  /** @param {CanvasRenderingContext2D} c */
  drawAxis(c) {
    const height = Timeline.overviewHeight, whole = this.width / this.length, bars = this.lanes.filter((l) => !l.calls);
    c.fillStyle = "#5b6775";
    c.fillText("whole run", 8, height / 2);
    bars.forEach((lane, i) => this.drawBars(c, lane, 0, this.length, 2 + i * (height - 4) / bars.length, (height - 4) / bars.length));
    c.strokeStyle = "#e08600";
    c.lineWidth = 2;
    c.strokeRect(this.margin + this.from * whole, 1, Math.max((this.to - this.from) * whole, 1), height - 2);
    c.fillStyle = "#5b6775";
    for (const t of this.ticks()) {
      c.fillRect(this.xOf(t), height + 4, 1, 14);
      c.fillText(duration(t, 12), this.xOf(t) + 4, height + 10);
    }
  }

  /** @param {CanvasRenderingContext2D} c */
  drawLanes(c) {
    const { clientWidth: width, clientHeight: height } = this.canvas, h = Timeline.laneHeight;
    this.lanes.forEach((lane, row) => {
      c.fillStyle = "#f3f5f8";
      c.fillRect(0, row * h + 1, width, h - 2);
      c.fillStyle = "#1d2733";
      c.fillText(lane.name, 8, (row + 0.5) * h);
    });
    if (this.lanes.length === 0) c.fillText("Nothing happened in this trace.", 8, h / 2);
    c.rect(this.margin - 2, 0, width, height);
    c.clip();
    c.fillStyle = "#dde3ea";
    for (const t of this.ticks()) c.fillRect(this.xOf(t), 0, 1, height);
    this.lanes.forEach((lane, row) => this.drawBars(c, lane, this.from, this.to, row * h + (lane.calls ? 6 : 2), h - (lane.calls ? 12 : 4)));
    this.drawSelection(c);
    c.fillStyle = "#e08600";
    c.fillRect(this.xOf(this.run.times[this.step]) - 1, 0, 2, height);
  }

  /** Draws what a lane has between two times. Of bars that share a pixel, only the first is drawn, and the first that the filters allow.
   * @param {CanvasRenderingContext2D} c @param {Lane} lane @param {number} from @param {number} to @param {number} y @param {number} height */
  drawBars(c, lane, from, to, y, height) {
    const { times, events } = this.run, scale = this.width / (to - from), right = this.margin + this.width, reached = [0, 0];
    const starts = lane.calls ? events.call : events.start, ends = lane.calls ? events.call : events.end;
    const margin = this.margin;
    for (let i = this.barFrom(lane, from); i < lane.events.length && times[starts[lane.events[i]]] <= to; i++) {
      const e = lane.events[i], bright = Number(this.run.allows(e));
      const x = margin + Math.max(times[starts[e]] - from, 0) * scale, end = Math.min(margin + (times[ends[e]] - from) * scale, right);
      if (end < reached[bright]) continue;
      const { kind, title } = this.run.like(e), w = Math.max(end - x - 0.5, lane.calls ? 1.5 : 1);
      reached[bright] = x + w;
      c.globalAlpha = bright ? 1 : 0.15;
      c.fillStyle = kindColour(kind);
      c.fillRect(x, y, w, height);
      const label = w > 24 && height > 14 && [title, kind].find((text) => c.measureText(text).width < w - 8);
      c.fillStyle = "#fff";
      if (label) c.fillText(label, x + 4, y + height / 2 + 0.5);
    }
    c.globalAlpha = 1;
  }

  /** Outlines the current event, and joins it to its call and to what it waited for. @param {CanvasRenderingContext2D} c */
  drawSelection(c) {
    const { events, times } = this.run, e = this.run.eventAt[this.step], h = Timeline.laneHeight;
    const point = (/** @type {number} */ step) => {
      const at = step >= 0 && this.locate(step);
      return at ? { x: this.xOf(times[step]), y: (at.row + 0.5) * h } : null;
    };
    const own = point(events.start[e]), target = this.run.isCommand(e) ? own : point(events.end[e]);
    c.strokeStyle = "#1d2733";
    for (const source of [events.call[e], ...(events.after[e] ?? []).map((before) => events.end[before])].map(point)) {
      if (!source || !target) continue;
      c.beginPath();
      c.moveTo(source.x, source.y);
      c.lineTo(target.x, target.y);
      c.stroke();
    }
    c.lineWidth = 2;
    if (own) c.strokeRect(Math.max(own.x, 0), own.y - h / 2 + 2, Math.min(this.xOf(times[events.end[e]]), 1e5) - Math.max(own.x, 0), h - 4);
  }
}
