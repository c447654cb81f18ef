// node browse.cjs CHROMIUM page.html#step [shot.png]: uses the viewer as a person
// would, and prints as JSON what was seen. The Go tests judge it.
const { chromium } = require("playwright-core");

/** @param {string} executablePath @param {string} address @param {string} [shot] */
async function browse(executablePath, address, shot) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  try {
    const tab = await browser.newPage({ viewport: { width: 1440, height: 860 }, offline: true });
    /** @type {string[]} */
    const problems = [];
    tab.on("pageerror", (e) => problems.push(e.message));
    tab.on("console", (m) => m.type() === "error" && problems.push(m.text()));
    tab.on("request", (r) => !r.url().startsWith("file:") && problems.push(`request for ${r.url()}`));
    const texts = (/** @type {string} */ selector) => tab.locator(selector).allTextContents();
    const look = async () => {
      await tab.waitForFunction(() => !document.querySelector(".moving"));
      return {
        title: (await texts("#title"))[0],
        fired: (await texts(".fired")).join(),
        source: (await texts("#source .current")).join(),
        ram: await texts('.place[data-place="RAM"] .token title'),
        device: await texts('.place[data-place="device"] .token title'),
      };
    };

    await tab.goto(address);
    const opened = await look();
    if (shot) await tab.screenshot({ path: shot });

    // Count the tokens that travel, as they appear.
    await tab.evaluate(() => {
      let moved = 0;
      new MutationObserver((records) => {
        moved += records.flatMap((r) => [...r.addedNodes]).filter((n) => n instanceof Element && n.matches(".moving")).length;
        document.body.dataset.moved = String(moved);
      }).observe(document.body, { childList: true, subtree: true });
    });
    await tab.click("#next");
    const next = await look();
    const moved = Number(await tab.getAttribute("body", "data-moved"));

    await tab.keyboard.press("End");
    const end = await look();
    await tab.keyboard.press("Home");
    await tab.click("#play");
    await tab.waitForFunction(() => Number(document.querySelector("input")?.value) >= 2);
    await tab.click("#play");

    // Click along the last lane until a bar is hit.
    const box = await tab.locator("#timeline").boundingBox();
    for (let x = 160; box && x < box.width; x += 7) {
      await tab.mouse.move(box.x + x, box.y + box.height - 12);
      if (!(await texts("#hint"))[0].startsWith("Scroll")) {
        await tab.mouse.click(box.x + x, box.y + box.height - 12);
        break;
      }
    }
    const clicked = await look();
    const [steps, advice, [verdict], injected] = await Promise.all(["#list li", "#advice p", "#verdict", "img, b"].map(texts));
    console.log(JSON.stringify({ problems, opened, next, moved, end, clicked, steps, advice, verdict, injected }));
  } finally {
    await browser.close();
  }
}

browse(process.argv[2], process.argv[3], process.argv[4]);
