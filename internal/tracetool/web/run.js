// The run, as page.go wrote it. An event has up to three steps; a step is one moment of one event.

/**
 * @typedef {{kind: string, title: string, transition: string, pos: string, stream: string, bytes: number, arrays: number[], facts: string[]}} Like
 * @typedef {{name: string, calls: boolean, events: number[]}} Lane
 * @typedef {{place: string, name: string, array: number}} Holding
 * @typedef {Record<"like" | "line" | "doneLine" | "took" | "call" | "start" | "end", number[]> & {after: Record<number, number[] | undefined>}} Events
 * @typedef {{facts: string[], length: number, cutShort: number, refusal: {line: number, text: string} | null,
 *   times: number[], events: Events, likes: Like[], lanes: Lane[], advice: {gain: string, text: string, events: number[]}[],
 *   arrays: string[], holdings: Holding[] | null, changes: number[] | null, transitions: Record<string, {box: string, places: string[]}>,
 *   sources: Record<string, {first: number, at: number, lines: string[]}>}} Page
 * @typedef {"call" | "start" | "end"} Phase
 * @typedef {Record<"q" | "kind" | "array" | "line" | "stream" | "advice", string>} Filter
 */

/** @type {Phase[]} */
const phases = ["call", "start", "end"];

class Run {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.events = page.events;
    this.times = page.times;
    /** The event of each step. */
    this.eventAt = new Int32Array(page.times.length);
    for (const phase of phases) page.events[phase].forEach((step, e) => step >= 0 && (this.eventAt[step] = e));
    /** Whether the filters allow each event, or null if there are none. @type {Uint8Array | null} */
    this.allowed = null;
  }

  /** @param {number} e */
  like(e) { return this.page.likes[this.events.like[e]]; }

  /** @param {number} e */
  isCommand(e) { return this.like(e).stream !== ""; }

  /** @param {number} e */
  allows(e) { return this.allowed === null || this.allowed[e] === 1; }

  /** @param {number} e */
  stepsOf(e) { return phases.map((phase) => this.events[phase][e]).filter((step) => step >= 0); }

  /** Returns the step that best shows e at work. @param {number} e */
  mainStep(e) { return this.events.start[e] >= 0 ? this.events.start[e] : this.events.call[e]; }

  /** @param {number} step */
  phase(step) { return phases.find((phase) => this.events[phase][this.eventAt[step]] === step) ?? "call"; }

  /** Returns the step at which a line of the trace comes, or -1. @param {number} line */
  stepOfLine(line) {
    const own = this.events.line.indexOf(line), done = this.events.doneLine.indexOf(line);
    if (own >= 0) return this.events.call[own] >= 0 ? this.events.call[own] : this.events.end[own];
    return done >= 0 && line > 0 ? this.events.start[done] : -1;
  }

  /** Says in a word what a step is of its event. @param {number} step */
  moment(step) {
    return { call: this.isCommand(this.eventAt[step]) ? "queued" : "", start: "starts", end: "ends" }[this.phase(step)];
  }

  /** @param {number} step */
  title(step) { return [this.like(this.eventAt[step]).title, this.moment(step)].filter(Boolean).join(": "); }

  /** Returns the net's transitions that fire at a step. @param {number} step */
  fired(step) {
    const e = this.eventAt[step], { kind, transition } = this.like(e), phase = this.phase(step);
    const copy = kind === "upload" || kind === "download";
    if (!this.isCommand(e) || phase === "call") return transition && phase !== "start" ? [transition] : [];
    if (phase === "start") return [copy ? "start copy" : "start kernel"];
    return copy ? ["send chunk", "gather"] : ["finish"];
  }

  /** @param {Filter} f */
  filter(f) {
    const words = f.q.toLowerCase().split(/\s+/).filter(Boolean), arrays = this.page.arrays;
    const fits = this.page.likes.map((l) => {
      if (f.kind && l.kind !== f.kind || f.line && l.pos !== f.line || f.stream && l.stream !== f.stream) return false;
      if (f.array && !l.arrays.some((a) => arrays[a] === f.array)) return false;
      const text = words.length ? [l.title, shortPos(l.pos), l.stream, ...l.facts].join(" ").toLowerCase() : "";
      return words.every((word) => text.includes(word));
    });
    const advised = this.page.advice[Number(f.advice) - 1], chosen = advised && new Set(advised.events);
    const none = !chosen && words.length === 0 && !(f.kind || f.array || f.line || f.stream);
    this.allowed = none ? null : Uint8Array.from(this.events.like, (like, e) => Number(fits[like] && (!chosen || chosen.has(e))));
  }

  /** Adds up the events that the filters allow. */
  totals() {
    const sum = { events: 0, bytes: 0, device: 0, host: 0 };
    this.events.took.forEach((took, e) => {
      if (!this.allows(e)) return;
      sum.events++;
      sum.bytes += this.like(e).bytes;
      sum[this.isCommand(e) ? "device" : "host"] += took;
    });
    return sum;
  }

  /** Returns where the commands are just after a step, and whether the host is waiting. @param {number} step */
  commandsAt(step) {
    const { call, start, end } = this.events;
    const at = { queued: /** @type {number[]} */ ([]), running: /** @type {number[]} */ ([]), issued: 0, finished: 0, waiting: 0 };
    for (let e = 0; e < call.length; e++) {
      if (call[e] > step) continue;
      const begun = start[e] >= 0 && start[e] <= step, ended = begun && end[e] <= step;
      if (!this.isCommand(e)) {
        if (begun && !ended && this.like(e).kind === "wait") at.waiting++;
        continue;
      }
      at.issued++;
      if (ended) at.finished++;
      else (begun ? at.running : at.queued).push(e);
    }
    return at;
  }

  /** Returns the holdings that exist just after a step, with their states and when those last changed. @param {number} step */
  holdingsAt(step) {
    const changes = this.page.changes ?? [], holdings = this.page.holdings ?? [];
    const latest = new Int32Array(holdings.length).fill(-1);
    for (let i = 0; i < changes.length && changes[i] <= step; i += 3) latest[changes[i + 1]] = i;
    return [...latest.filter((i) => i >= 0 && changes[i + 2] !== 0)].map((i) => (
      { ...holdings[changes[i + 1]], state: changes[i + 2], since: changes[i] }));
  }
}
