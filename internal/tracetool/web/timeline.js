// The timeline: a lane for the host and for each stream. Times are nanoseconds.

/** @typedef {{lane: number, start: number, end: number, kind: string, title: string, pos: string, line: number, count: number}} Slice */

/** @type {Map<string, string>} */
const kindColours = new Map([
  ["upload", "#c2473b"], ["download", "#7651c2"], ["launch", "#2f6fc4"], ["fill", "#2a8a52"],
  ["host", "#a86a00"], ["build", "#66727f"], ["driver", "#66727f"], ["wait", "#98a3af"], ["refused", "#b3261e"],
]);

/** @param {string} kind */
const kindColour = (kind) => kindColours.get(kind) ?? "#c5ccd4";

/** @param {string} pos */
const shortPos = (pos) => pos.slice(pos.lastIndexOf("/") + 1);

/** @param {number} ns @param {number} [digits] */
function duration(ns, digits = 3) {
  const scale = Math.min(3, Math.floor(Math.log10(Math.max(ns, 1)) / 3));
  return `${Number((ns / 1000 ** scale).toPrecision(digits))} ${["ns", "µs", "ms", "s"][scale]}`;
}

class Timeline {
  static margin = 150;
  static laneHeight = 24;
  static axisHeight = 18;
  static help = "Scroll to zoom, drag to pan, double-click to see the whole run. Click a bar to go to its step.";

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLElement} hint
   * @param {{lanes: string[], slices: Slice[], length: number}} run
   * @param {(slice: Slice) => void} choose
   */
  constructor(canvas, hint, run, choose) {
    this.canvas = canvas;
    this.run = run;
    this.cursor = { time: 0, line: 0 };
    this.from = 0;
    this.to = Math.max(run.length, 1);
    this.frameCommands();
    hint.textContent = Timeline.help;
    canvas.style.height = `${run.lanes.length * Timeline.laneHeight + Timeline.axisHeight}px`;

    let dragged = false;
    canvas.onpointerdown = () => { dragged = false; };
    canvas.onpointermove = (e) => {
      if (e.buttons && e.movementX) {
        dragged = true;
        const by = this.timeAt(0) - this.timeAt(e.movementX);
        this.show(this.from + by, this.to + by);
      }
      const s = this.sliceAt(e);
      hint.textContent = s
        ? `${s.title}${s.count > 1 ? ` and ${s.count - 1} more` : ""} · ${duration(s.end - s.start)} · ${shortPos(s.pos)}`
        : Timeline.help;
    };
    canvas.onclick = (e) => {
      const s = this.sliceAt(e);
      if (s && !dragged) choose(s);
    };
    canvas.ondblclick = () => this.show(0, run.length);
    canvas.onwheel = (e) => {
      if (e.offsetX < Timeline.margin) return; // The lanes' names are for scrolling.
      e.preventDefault();
      const at = this.timeAt(e.offsetX), by = Math.exp(e.deltaY / 400);
      this.show(at - (at - this.from) * by, at + (this.to - at) * by);
    };
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  // Start-up and builds would squeeze everything else into a corner, so begin after them if most of the run does.
  frameCommands() {
    const bars = this.run.slices.filter((s) => this.run.lanes[s.lane] !== "host");
    const built = this.run.slices.reduce((t, s) => (s.kind === "build" ? Math.max(t, s.end) : t), 0);
    const later = bars.filter((s) => s.start >= built);
    const shown = later.length * 2 > bars.length ? later : bars;
    if (shown.length === 0) return;
    const from = shown.reduce((t, s) => Math.min(t, s.start), Infinity), to = shown.reduce((t, s) => Math.max(t, s.end), 0);
    this.show(from - (to - from) * 0.02, to + (to - from) * 0.02);
  }

  /** @param {number} from @param {number} to */
  show(from, to) {
    const length = Math.max(Math.min(to - from, this.run.length), 100);
    this.from = Math.max(0, Math.min(from, this.run.length - length));
    this.to = this.from + length;
    this.draw();
  }

  get scale() { return (this.canvas.clientWidth - Timeline.margin) / (this.to - this.from); }

  /** @param {number} x */
  timeAt(x) { return this.from + (x - Timeline.margin) / this.scale; }

  /** @param {number} time */
  xOf(time) { return Timeline.margin + (time - this.from) * this.scale; }

  /** @param {MouseEvent} e */
  sliceAt(e) {
    const lane = Math.floor((e.offsetY - Timeline.axisHeight) / Timeline.laneHeight);
    return this.run.slices.find((s) => s.lane === lane && this.xOf(s.start) - 1 <= e.offsetX && e.offsetX <= this.xOf(s.end) + 1);
  }

  /** @param {number} time @param {number} line of the event, in the trace */
  point(time, line) {
    this.cursor = { time, line };
    this.draw();
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    const c = this.canvas.getContext("2d");
    if (!c) return;
    c.scale(devicePixelRatio, devicePixelRatio);
    c.font = '11px system-ui, "DejaVu Sans", sans-serif';
    c.textBaseline = "middle";
    const top = (/** @type {number} */ lane) => Timeline.axisHeight + lane * Timeline.laneHeight;
    this.run.lanes.forEach((name, lane) => {
      c.fillStyle = "#f3f5f8";
      c.fillRect(0, top(lane) + 1, width, Timeline.laneHeight - 2);
      c.fillStyle = "#1d2733";
      c.fillText(name, 6, top(lane + 0.5));
    });
    c.rect(Timeline.margin, 0, width, height);
    c.clip();
    this.drawAxis(c, height);
    for (const s of this.run.slices) {
      if (s.end < this.from || s.start > this.to) continue;
      const x = Math.max(this.xOf(s.start), Timeline.margin), w = Math.max(Math.min(this.xOf(s.end), width) - x - 0.5, 1);
      c.fillStyle = kindColour(s.kind);
      c.fillRect(x, top(s.lane) + 3, w, Timeline.laneHeight - 6);
      if (s.line === this.cursor.line) {
        c.strokeStyle = "#ffb300";
        c.lineWidth = 3;
        c.strokeRect(x, top(s.lane) + 2.5, w, Timeline.laneHeight - 5);
      }
      const label = w > 24 && [s.title, s.kind].find((text) => c.measureText(text).width < w - 8);
      if (label) {
        c.fillStyle = "#fff";
        c.fillText(label, x + 4, top(s.lane + 0.5));
      }
    }
    c.fillStyle = "#e08600";
    c.fillRect(this.xOf(this.cursor.time) - 1, 0, 2, height);
  }

  /** @param {CanvasRenderingContext2D} c @param {number} height */
  drawAxis(c, height) {
    const least = 90 / this.scale, power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((n) => n * power >= least) ?? 10);
    for (let t = Math.ceil(this.from / step) * step; step > 0 && t <= this.to; t += step) {
      c.fillStyle = "#dde3ea";
      c.fillRect(this.xOf(t), 2, 1, height);
      c.fillStyle = "#5b6775";
      c.fillText(duration(t, 10), this.xOf(t) + 4, 8);
    }
  }
}
