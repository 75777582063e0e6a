// Every page on paper, and in Firefox. `pdftotext` reads what was printed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { json, rewardspan, write, xtask } from "./harness.js";
import { printedByChromium, printedByFirefox } from "./paper.js";

/** In each of 120 states, survival-only hurries and death-only waits. */
const ward = (i) => `intensive_care_after_cardiac_surgery_bed_${i}`;
const [HURRY, WAIT] = ["noradrenaline_and_two_litres_of_saline", "watchful_waiting_on_the_ward"];
const edges = Array.from({ length: 120 }, (_, i) => [
  `${ward(i)},${HURRY},survival,0.7`,
  `${ward(i)},${HURRY},death,0.3`,
  `${ward(i)},${WAIT},${ward(i)},0.99`,
  `${ward(i)},${WAIT},survival,0.01`,
]);
write("wards.csv", ["state,action,next_state,probability", ...edges.flat()].join("\n"));
json("audit wards.csv --gamma 0.9 --html audit.html");
rewardspan("sweep wards.csv --gamma 0.9 --html sweep.html");
rewardspan("simulate wards.csv --policy uniform --episodes 4000 --seed 1 --out stays.csv");
rewardspan("audit stays.csv --gamma 0.9 --html log.html");
rewardspan("generate trial --wide --out wide.csv --spec wide.toml");
rewardspan("fit wide.csv --spec wide.toml --html fit.html");
xtask("reproduce --out reproduction");

for (const [browser, printed] of Object.entries({
  Chromium: printedByChromium,
  Firefox: printedByFirefox,
})) {
  test(`${browser} prints a sortable table whole, with its header on each sheet`, async () => {
    let header;
    const sheets = await printed("audit.html", async (page) => {
      const texts = (buttons) => buttons.map((button) => button.textContent);
      header = await page.$$eval("table.sortable th button", texts);
    });
    const lastWord = header.at(-1).split(" ").at(-1);
    const ofTable = sheets.filter((sheet) => sheet.includes("intensive_care"));
    assert(ofTable.length >= 3);
    for (const sheet of ofTable)
      assert(sheet.includes("visits") && sheet.includes(lastWord), sheet);
  });

  test(`${browser} opens and prints each report to its end`, async () => {
    for (const name of ["sweep", "log", "fit"]) {
      const sheets = await printed(`${name}.html`);
      assert.match(sheets.at(-1), /SHA-256/, name);
      assert.doesNotMatch(sheets.join(""), /Save as SVG/, name);
    }
  });

  test(`${browser} prints the reproduction of both papers`, async () => {
    const text = (await printed("reproduction/index.html")).join("");
    assert.match(text, /Between Life and Death[\s\S]*Lizotte[\s\S]*The number of knots/);
  });
}
