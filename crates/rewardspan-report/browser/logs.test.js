import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect, json, rewardspan, visit } from "./harness.js";

rewardspan("generate icu --stays 1500 --out icu.csv");
const table = "icu.csv --features pressure,lactate,creatinine --doses fluids,vasopressor";
const audit = json(`audit ${table} --gamma 0.9,0.99 --policy logged --resamples 4 --html icu.html`);
rewardspan(`sweep ${table} --gamma 0.9 --html icu-sweep.html`);

/** Runs in the page: each heading, table's header and drawing's name, in the page's order. */
const labels = () =>
  [...document.querySelectorAll("main :is(h2, h3, thead, figure > svg)")].map(
    (element) => element.ariaLabel ?? element.textContent,
  );

for (const name of ["icu.html", "icu-sweep.html"]) {
  test(`in ${name}, every in-sample heading, table and drawing says so itself`, () =>
    inspect(name, async (page) => {
      const all = await page.evaluate(labels);
      const border = all.indexOf("In the estimated model");
      const [before, after] = [all.slice(0, border), all.slice(border + 1)];
      assert(border > 0 && after.length > 5);
      assert.deepEqual(
        after.filter((label) => !label.includes("in sample")),
        [],
      );
      assert.match(before[0], /held-out/);
    }));
}

test("a table's page shows each γ, the other estimates and the test of the states", () =>
  visit("icu.html", async (page) => {
    const percent = (chance) => `${(100 * chance).toFixed(1)}%`;
    const cells = (heading) => page.locator(`h2:has-text('${heading}') + * td`).allTextContents();
    const { others } = audit.designs.death.held_out;
    for (const { p_survival } of [others.fqe, others.wis])
      assert((await cells("two other estimates")).includes(percent(p_survival)));
    const { p_survival } = audit.by_gamma[1].designs.mixed.held_out;
    assert((await cells("Held-out survival against γ")).includes(percent(p_survival)));
    assert.match(await page.textContent("main"), /the test of the Markov property \(χ²/);
    assert.match(await page.textContent("main > :first-child"), /at γ = 0\.9\./);
  }));

test("each design and the clinicians have a 5 × 5 map of doses", () =>
  visit("icu.html", async (page) => {
    const maps = await page.locator("figure:has(h3:has-text('Doses:')) > svg").all();
    assert.equal(maps.length, 4);
    for (const [place, map] of maps.entries()) {
      assert.equal(await map.locator("rect[fill-opacity]").count(), 25);
      const written = (await map.locator("text").allTextContents()).filter((t) => /%\)?$/.test(t));
      const shares = audit.dose_maps.shares[place][1].filter((share) => share > 0);
      assert.equal(written.length, shares.length);
      for (const [cell, share] of shares.entries())
        assert(
          Math.abs(Number.parseFloat(written[cell].replace(/[(<]/g, "")) - 100 * share) <= 0.1,
        );
    }
  }));
