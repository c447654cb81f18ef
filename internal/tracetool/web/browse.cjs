// node browse.cjs CHROMIUM FOLDER [SHOTS]: uses the pages that view_test.go made in FOLDER as a person would.
// It prints a line of JSON for each scenario, with what went wrong. What is expected comes from the traces, not from the pages.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [executablePath, folder, shots] = process.argv.slice(2);

/** @typedef {import("playwright-core").Page} Tab */

/** @param {Tab} tab @param {string} name */
const open = (tab, name, hash = "") => tab.goto(`${pathToFileURL(path.join(folder, `${name}.html`))}${hash}`);

/** @param {Tab} tab @param {string} selector */
const text = async (tab, selector) => (await tab.locator(selector).allTextContents()).join("; ");

/** @param {Tab} tab @param {string} place */
const tokens = (tab, place) => text(tab, `.place[data-place="${place}"] .token title`);

/** @param {Tab} tab @param {string[]} keys */
async function press(tab, ...keys) {
  for (const key of keys) await tab.keyboard.press(key);
}

/** @param {string} name @returns {{kind: string, id: number, dir?: string, line: number}[]} */
const eventsOf = (name) => fs.readFileSync(path.join(folder, `${name}.jsonl`), "utf8").trim().split("\n").map((l, i) => ({ ...JSON.parse(l), line: i + 1 }));

/** @param {Tab} tab */
const cursorIsInView = (tab) => tab.evaluate(() => timeline.from <= run.times[current] && run.times[current] <= timeline.to);

/** @param {Tab} tab */
const rowIsInView = (tab) => tab.evaluate(() => {
  const row = byId("current-step")?.getBoundingClientRect(), box = byId("steps").getBoundingClientRect();
  return row && row.top >= box.top - 1 && row.bottom <= box.bottom + 1;
});

/** @type {Record<string, (tab: Tab) => Promise<void>>} */
const scenarios = {
  async "tokens show one moment"(tab) {
    const name = fs.readFileSync(path.join(folder, "name"), "utf8");
    await open(tab, "small", "#event=5");
    const expect = async (/** @type {string[]} */ ...want) => assert.deepEqual(
      [await text(tab, "#title"), await text(tab, ".fired"), await tokens(tab, "RAM"), await tokens(tab, "device"), await tokens(tab, "bus")], want);
    await expect(`upload ${name}: queued (main.go:10)`, "upload", name, `${name}: awaited`, "");
    assert.equal(await text(tab, "#source .current"), `10for i := range u { // ${name}`);
    await press(tab, "]");
    await expect(`upload ${name}: starts (main.go:10)`, "start copy", name, `${name}: awaited`, `upload ${name}`);
    await press(tab, "]");
    await expect(`upload ${name}: ends (main.go:10)`, "gather; send chunk", name, name, "");
    await press(tab, "ArrowRight");
    await expect("launch step: starts (main.go:10)", "start kernel", `${name}: awaited`, `${name}: being written`, "");
    assert.equal(await text(tab, '.place[data-place="CPU"] .held'), "○ waiting");
    await press(tab, "End");
    await expect(`write ${name} (main.go:20)`, "write", name, `${name}: stale`, "");
    assert.equal(await tab.locator("img, b").count(), 0);
    await press(tab, "Home", " ");
    await tab.waitForFunction(() => current >= 2);
  },

  async "each bar opens as itself"(tab) {
    await open(tab, "heat");
    // Each is zoomed to and clicked within the page, where thousands take seconds.
    const opened = await tab.evaluate(() => timeline.lanes.filter((lane) => !lane.calls).flatMap((lane) => lane.events.map((_, i) => {
      const [from, to] = timeline.bar(lane, i).map((step) => run.times[step]), box = timeline.canvas.getBoundingClientRect();
      timeline.frame(from, to, 1);
      const offsetY = (timeline.lanes.indexOf(lane) + 0.5) * Timeline.laneHeight, offsetX = timeline.xOf((from + to) / 2);
      if (i % 50) return run.events.line[run.eventAt[timeline.stepAt(/** @type {MouseEvent} */ ({ offsetX, offsetY }))]];
      timeline.canvas.dispatchEvent(new MouseEvent("click", { clientX: box.x + offsetX, clientY: box.y + offsetY }));
      return Number(/line (\d+) of the trace/.exec(byId("detail").textContent ?? "")?.[1]);
    })));
    const lasting = eventsOf("heat").filter((e) => ["copy", "fill", "launch"].includes(e.kind) || (e.kind !== "done" && "dur" in e));
    assert.ok(lasting.length > 3000);
    assert.deepEqual(opened.sort((a, b) => a - b), lasting.map((e) => e.line));

    const { line } = lasting.filter((e) => e.kind === "launch")[2000];
    await open(tab, "heat", `#event=${line}`);
    await tab.waitForFunction((line) => run.events.line[run.eventAt[current]] === line, line);
    await press(tab, "]", "f", "]");
    await tab.locator("#timeline").click({ position: await tab.evaluate(() => (
      { x: timeline.xOf((timeline.from + timeline.to) / 2), y: timeline.canvas.clientHeight - 10 })) });
    assert.match(await text(tab, "#title"), /^launch .*: starts/);
    assert.match(await text(tab, "#detail"), new RegExp(`line ${line} of the trace`));
    assert.ok(await rowIsInView(tab));
  },

  async "the cursor goes forward and is followed"(tab) {
    await open(tab, "pipeline");
    await press(tab, "Home", "w", "w", "w", "w");
    const seen = await tab.evaluate(() => run.times.slice(1).map(() => {
      byId("next").click();
      const time = Number(/at ([\d.]+) ms/.exec(byId("detail").textContent ?? "")?.[1]), now = run.times[timeline.step];
      return { time, shown: timeline.from <= now && now <= timeline.to && byId("current-step") !== null };
    }));
    assert.ok(seen.length > 100 && seen.every((s, i) => s.shown && s.time >= (seen[i - 1]?.time ?? 0)));
    assert.deepEqual(await tab.locator("#stream option").allTextContents(), ["any stream", "default stream", ...[1, 2, 3, 4].map((n) => `piece queue ${n}`)]);
    assert.match(await text(tab, "#kinds"), /upload.*download.*launch/);
  },

  async "folds open and close"(tab) {
    await open(tab, "bounce");
    await tab.locator("#steps").evaluate((e) => e.scrollBy(0, 1e6));
    await tab.locator(".fold", { hasText: "▸" }).last().click();
    await tab.locator(".fold + div").last().click();
    assert.equal(await tab.evaluate(() => current), await tab.evaluate(() => list.folds.at(-1)?.first));
    await tab.locator("#steps").press("Enter");
    assert.match(await text(tab, "#current-step"), /▸ \d+ repeated steps/);
  },

  async "filters, advice and the address"(tab) {
    await open(tab, "bounce");
    await tab.selectOption("#kind", "download");
    assert.match(await text(tab, "#found"), /^20 events · 80 MiB/);
    await tab.selectOption("#line", { label: "main.go:54" });
    assert.match(await text(tab, "#found"), /^1 event · 4 MiB/);
    await tab.click("#clear");
    await tab.selectOption("#array", { label: "next" });
    await tab.selectOption("#stream", "default stream");
    assert.match(await text(tab, "#found"), /^41 events/);
    await press(tab, "Escape", "/");
    await tab.keyboard.type("HOST writes download");
    assert.match(await text(tab, "#found"), /^19 events · 76 MiB/);
    await tab.fill("#q", "no such thing");
    assert.equal(await text(tab, "#found"), "0 events");

    await tab.locator("#advice button", { hasText: "bounces" }).press("Enter");
    assert.match(await text(tab, "#found"), /^38 events · 152 MiB/);
    await press(tab, "ArrowRight", "ArrowRight", "ArrowRight", "w", "+");
    assert.match(await text(tab, "#title"), /^upload rod: queued/);
    await tab.waitForFunction(() => location.hash.includes("net="));
    const before = await text(tab, "#title, #detail, #found");
    await tab.reload();
    assert.equal(await text(tab, "#title, #detail, #found"), before);
    assert.equal(await tab.evaluate(() => `from=${timeline.from}&to=${timeline.to}`), /from=\d+&to=\d+/.exec(tab.url())?.[0]);
    assert.equal(await tab.evaluate(() => `net=${net.scale.toFixed(2)}`), /net=.*/.exec(tab.url())?.[0]);

    await open(tab, "bounce", "#step=1e9&from=x&kind=%3Cb%3E&advice=99&__proto__=1");
    await tab.waitForFunction(() => byId("found").textContent === "0 events");
  },

  async "a small window is readable"(tab) {
    await tab.setViewportSize({ width: 600, height: 500 });
    await open(tab, "heat", "#5000");
    const height = async () => (await tab.locator(".transition text").first().boundingBox())?.height ?? 0;
    const first = await height();
    assert.ok(first >= 10, `labels are ${first} pixels high`);
    assert.ok(await rowIsInView(tab));
    assert.ok(await tab.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await press(tab, "+");
    assert.ok(await height() > first);
    await press(tab, "=");
    assert.ok(await tab.locator("#paper").evaluate((e) => e.scrollWidth <= e.clientWidth));
  },

  async "the keyboard reaches every control"(tab) {
    await open(tab, "bounce");
    const controls = await tab.locator("button:enabled:visible, input, select, #steps, #paper").count();
    const reached = new Set();
    for (let i = 0; i < controls + 4; i++) {
      await press(tab, "Tab");
      reached.add(await tab.evaluate(() => document.activeElement?.matches("button, input, select, #steps, #paper") && document.activeElement.outerHTML));
    }
    reached.delete(false);
    assert.equal(reached.size, controls);
    await tab.locator("#steps").press("?");
    assert.ok(await tab.locator("#keys").isVisible());
  },

  async "odd traces open"(tab) {
    for (const name of ["nothing", "header"]) {
      await open(tab, name);
      await press(tab, "ArrowRight", "End", "f", "w", ".", "]", " ", "Shift+ArrowRight");
      assert.equal(await text(tab, "#where"), "step 0 of 0");
    }
    await open(tab, "cut");
    assert.match(await text(tab, "#facts"), /cut short at line \d+/);
    await press(tab, "End");
    assert.match(await text(tab, "#detail"), /not seen to run/);
    assert.match(await tokens(tab, "queued"), /^upload u; launch step/);

    await open(tab, "devices");
    await press(tab, "End");
    assert.equal(await tokens(tab, "device"), "u on 0: stale; u on 1");
    assert.match(await text(tab, "#stream option"), /device 0, default stream; device 1, default stream/);
  },

  async "100,000 launches, and a refusal"(tab) {
    await open(tab, "long");
    assert.equal(await text(tab, "#verdict"), "The net refuses an event");
    assert.match(await text(tab, "#title, #detail"), /^read u .* The net refuses read u: .*stale read/);
    assert.ok(await tab.evaluate(() => list.rows.length) < 50);
    await open(tab, "long", "#event=77777");
    await tab.waitForFunction(() => byId("detail").textContent?.includes("line 77777 "));
    await press(tab, "]", "f", ".");
    assert.match(await text(tab, "#detail"), /line 77778 of/);
    assert.ok(await cursorIsInView(tab) && await rowIsInView(tab));
    await press(tab, "0");
    // Work, not time: the page stays small, and a redraw paints no more than it has pixels for.
    assert.ok(await tab.evaluate(() => document.querySelectorAll("*").length) < 1000);
    assert.ok(await tab.evaluate(() => {
      const c = Timeline.cleared(timeline.canvas);
      let painted = 0;
      c.fillRect = () => void painted++;
      timeline.drawLanes(c);
      return painted;
    }) < 3000);
  },
};

async function main() {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  try {
    for (const [name, scenario] of Object.entries(scenarios)) {
      const tab = await browser.newPage({ viewport: { width: 1440, height: 860 }, offline: true });
      /** @type {string[]} */
      const problems = [];
      tab.on("pageerror", (e) => problems.push(e.stack ?? e.message));
      tab.on("console", (m) => m.type() === "error" && problems.push(m.text()));
      tab.on("request", (r) => !r.url().startsWith("file:") && problems.push(`request for ${r.url()}`));
      await scenario(tab).catch((e) => problems.push(e.stack));
      if (shots) await tab.screenshot({ path: path.join(shots, `${name}.png`) });
      await tab.close();
      console.log(JSON.stringify({ name, problems }));
    }
  } finally {
    await browser.close();
  }
}

main();
