// node fire.cjs net.pnml: loads the net in pm4js and fires its recorded sequence.
// Prints how many transitions fired, and exits 1 at one that is not enabled.
// @ts-expect-error: pm4js has no types, and only defines globals.
require("pm4js");

/** @typedef {{name: string}} Transition */
/** @typedef {{getEnabledTransitions(): Transition[], execute(t: Transition): Marking}} Marking */
/** @type {{apply(xml: string): {im: Marking}}} */
const importer = Reflect.get(globalThis, "PnmlImporter");

const xml = require("node:fs").readFileSync(process.argv[2], "utf8");
const sequence = xml.split(/<\/?sequence>/)[1].trim().split(/\s+/);
let marking = importer.apply(xml).im;
sequence.forEach((id, i) => {
  const t = marking.getEnabledTransitions().find((t) => t.name === id);
  if (!t) {
    console.log(`firing ${i}: ${id} is not enabled`);
    process.exit(1);
  }
  marking = marking.execute(t);
});
console.log(`fired ${sequence.length}`);
