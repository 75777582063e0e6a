// What a clinician could misread on a log's page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect, json, rewardspan, saved, visit, write } from "./harness.js";

// Simulated. Nothing that is given changes who dies. Twelve of 600 patients get a vasopressor, which
// is too few to offer it, and one patient alone reaches the state `lonely`, and dies.
const stays = Array.from({ length: 600 }, (_, id) => ({
  id,
  state: id === 0 ? "lonely" : `ward${id % 5}`,
  age: 40 + 8 * (id % 5) + (id % 7),
  fluids: 500 * (Math.floor(id / 5) % 2),
  vasopressor: id % 50 === 7 ? 0.3 : 0,
  outcome: (id * id * 7919) % 101 < 20 ? "death" : "survival",
}));
const row = (stay) => `1,${Object.values(stay)}`;
write("wards.csv", [`step,${Object.keys(stays[0])}`, ...stays.map(row)].join("\n"));
const audit = "audit wards.csv --state state --features age --doses fluids,vasopressor --gamma 0.9";
const summary = rewardspan(`${audit} --html wards.html`).replace(/\s+/g, " ");

const cellsUnder = (page, heading) =>
  page
    .locator(`h2:has-text('${heading}') ~ .scroll`)
    .first()
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

test("a dose that no state offers is marked, and the log is called silent on it", () =>
  inspect("wards.html", async (page) => {
    const silent = /The log is silent on any dose of vasopressor, which no policy could choose/;
    assert.match(summary, silent);
    assert.match(await page.textContent("main > :nth-child(2)"), silent);
    const closed = (policy) => page.locator(`figure:has-text('Doses: ${policy}') > svg .closed`);
    assert.equal(await closed("mixed").count(), 2);
    assert.equal(await closed("clinicians").count(), 0);
  }));

test("every state is listed with its patients, their median age and its doses", () =>
  visit("wards.html", async (page) => {
    const expected = ["ward1", "ward2", "ward3", "ward4", "ward0"].map((state) => {
      const ages = stays.filter((stay) => stay.state === state).map(({ age }) => age);
      ages.sort((a, b) => a - b);
      const median = (ages[(ages.length - 1) >> 1] + ages[ages.length >> 1]) / 2;
      return [state, String(ages.length), String(median)];
    });
    const listed = await cellsUnder(page, "Every state");
    assert.deepEqual(listed.sort(), [...expected, ["lonely", "1", "too few"]].sort());
    const actions = await cellsUnder(page, "The action in every state");
    assert.equal(actions.length, 6);
    const [, commonest, share, offered] = actions.find(([state]) => state === "ward1");
    assert.deepEqual([commonest, share, offered], ["fluids 0, vasopressor 0", "50%", "2"]);
  }));

test("a dead end that rests on one patient says so", () =>
  visit("wards.html", async (page) => {
    const ends = await cellsUnder(page, "Dead ends");
    assert.deepEqual(ends, [["lonely", "1", "too few patients to tell"]]);
  }));

test("each conflict is marked as stable or as noise where it stands", async () => {
  rewardspan("generate icu --stays 1500 --out icu.csv");
  const table = "icu.csv --features pressure,lactate,creatinine --doses fluids,vasopressor";
  const found = json(`audit ${table} --gamma 0.9 --clusters 4 --resamples 5 --html icu.html`);
  const evidence = ({ state, designs }) => {
    const pair = found.stability.pairs.find((own) => own.designs.every((d) => designs.includes(d)));
    return pair.conflicts.find((own) => own.state === state).stable ? "stable" : "may be noise";
  };
  await visit("icu.html", async (page) => {
    const marks = page.locator("table:has(th:has-text('points lost')) td:nth-child(2)");
    const shown = await marks.allTextContents();
    assert(shown.includes("may be noise"));
    assert.deepEqual(shown, found.top_conflicts.map(evidence));
  });
});

test("every saved figure of a log is one flat SVG that calls the log observational", () =>
  visit("icu.html", async (page) => {
    const figures = await page.locator("figure").all();
    for (const figure of [figures[0], figures.at(-1)]) {
      const { source, text } = await saved(page, figure);
      assert.equal(source.match(/<svg/g).length, 1);
      assert.match(text, /The log is observational/);
      assert.match(text, /fail the test of the Markov property/);
    }
  }));

test("a long page has contents after its finding, which lead to every section", () =>
  visit("wards.html", async (page) => {
    const headings = await page.locator("h2").allTextContents();
    assert.deepEqual(await page.locator("nav a").allTextContents(), headings);
    await page.locator("nav a", { hasText: "Every state" }).first().click();
    assert.equal(await page.textContent("h2:target"), "Every state");
    assert.equal(await page.locator(".verdict ~ nav").count(), 1);
  }));
