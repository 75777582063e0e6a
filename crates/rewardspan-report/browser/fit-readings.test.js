// What a clinician could misread on the page of a fit, or of its advice. All the data are simulated.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect, json, read, rewardspan, saved, visit, write } from "./harness.js";

const table = (name, rows) =>
  write(name, [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n"));
const patients = (count, make) => Array.from({ length: count }, (_, id) => ({ id, ...make(id) }));
const figure = (page, title) => page.locator(`figure:has(h3:has-text("${title}"))`).first();
const lines = (drawing) => drawing.locator("> svg > path[fill=none][stroke-width='2']");
const corners = (path) => [...path.matchAll(/[ML](\S+) ([^ML]+)/g)].map(([, x, y]) => [+x, +y]);

/** The value at each height of a chart whose vertical axis has ticks at 0% and 100%. */
async function heights(drawing) {
  const at = async (tick) =>
    (await drawing.locator(`text:text-is('${tick}')`).getAttribute("y")) - 4.5;
  const [bottom, top] = [await at("0%"), await at("100%")];
  return (y) => (bottom - y) / (bottom - top);
}

// The frail are treated four times in five, and the others once. By month 12, 60% of the frail and 10% of
// the others have died if treated, and 75% and 25% if not. So treatment raises survival from 50% to 65%,
// though only half of the treated survive, and 65% of the untreated.
table(
  "cohort.csv",
  patients(1000, (id) => {
    const [frail, place] = [id % 2, id >> 1];
    const treated = +(place % 5 > 0 === (frail === 1));
    const dies = Math.floor(place / 5) < 25 + 50 * frail - 15 * treated;
    const [months, status] = dies ? [1 + (place % 11), "dead"] : [20, "alive"];
    return { treated, frail, months, status, cost: treated + (place % 3) };
  }),
);
const followUp = "--time months --status status --censored alive --until 12";
rewardspan(
  `fit cohort.csv --action-column treated --rewards event_free,-cost ${followUp}
  --features frail --propensity frail --html cohort.html`,
);

test("a cohort's headline says that it is observational, and names its arms by their column", () =>
  inspect("cohort.html", async (page) => {
    const headline = await page.textContent("main > :first-child");
    assert.match(
      headline,
      /^In these observational data, against "treated = 0", "treated = 1" raises/,
    );
    assert.doesNotMatch(await page.innerText("main"), /\btrial\b|δ/);
  }));

test("a cohort's Kaplan–Meier curves are weighted, and so agree with its finding", () =>
  visit("cohort.html", async (page) => {
    const curves = figure(page, "Kaplan–Meier");
    const share = await heights(curves);
    const ends = await lines(curves).evaluateAll((all) => all.map((own) => own.getAttribute("d")));
    const [untreated, treated] = ends.map((path) => share(corners(path).at(-1)[1]));
    assert(Math.abs(untreated - 0.5) < 0.002 && Math.abs(treated - 0.65) < 0.002);
    assert.match(await curves.innerText(), /status is "dead".*weighted as the fit is/s);
  }));

test("every saved figure of a cohort is one flat SVG that says that it is observational", () =>
  visit("cohort.html", async (page) => {
    const headings = (all) =>
      all.map((own) => own.content.querySelector("[font-style]").textContent);
    for (const caveat of await page.locator("figure template").evaluateAll(headings))
      assert.match(caveat, /^The data are observational/);
    const { source, text } = await saved(page, figure(page, "Kaplan–Meier"));
    assert.equal(source.match(/<svg/g).length, 1);
    assert.match(text, /The data are observational.*patients at risk/);
  }));

// Arm B adds about 100 days, and stops treatment in more patients the older they are.
const trial = patients(900, (id) => {
  const [arm, place] = [["A", "B", "C"][id % 3], Math.floor(id / 3)];
  const [age, days] = [30 + (place % 41), 100 + ((place * 37) % 1200) + (arm === "B" ? 150 : 0)];
  const stops =
    (place * 53) % 100 < 20 + (arm === "B" ? (age - 30) / 2 : 0) + (arm === "C" ? 15 : 0);
  const cost = { A: 100, B: 9000, C: 20 }[arm] + (place % 7);
  return { arm, age, days, status: place % 4 ? "relapse" : "lost", stopped: +stops, cost };
});
table("trial.csv", trial);
write("ann.csv", "id,age\nann,65\n");
const fit = `fit trial.csv --action-column arm --features age --weight-on= --independent --bootstrap 40
  --time days --status status --censored lost --until 1000`;
const fitted = json(`${fit} --rewards time_free,-stopped --html trial.html`);

/** An arm's 95% interval at one time, from the product-limit estimate and Greenwood's formula. */
function greenwood(arm, time) {
  const own = trial.filter((patient) => patient.arm === arm);
  let [height, sum] = [1, 0];
  for (let day = 1; day <= time; day++) {
    const atRisk = own.filter(({ days }) => days >= day).length;
    const events = own.filter(({ days, status }) => days === day && status === "relapse").length;
    height *= 1 - events / atRisk;
    sum += events / (atRisk * (atRisk - events));
  }
  const power = Math.exp((1.96 * Math.sqrt(sum)) / -Math.log(height));
  return [height ** power, height ** (1 / power)];
}

test("Kaplan–Meier curves have Greenwood's bands and the numbers at risk", () =>
  inspect("trial.html", async (page) => {
    const curves = figure(page, "Kaplan–Meier");
    const [share, bands] = [await heights(curves), curves.locator("> svg path[fill-opacity]")];
    for (const [place, arm] of fitted.follow_up.arms.entries()) {
      const band = corners(await bands.nth(place).getAttribute("d"));
      const [left, right] = [Math.min, Math.max].map((most) => most(...band.map(([x]) => x)));
      const halfWay = band.filter(([x]) => Math.abs(x - (left + right) / 2) < 0.2);
      for (const expected of greenwood(arm.action, 500))
        assert(halfWay.some(([, y]) => Math.abs(share(y) - expected) < 0.001));
      const atRisk = (day) =>
        trial.filter((own) => own.arm === arm.action && own.days >= day).length;
      const written = await curves.locator(".tally").nth(place).locator("text").allTextContents();
      assert.deepEqual(written.map(Number), [0, 200, 400, 600, 800, 1000].map(atRisk));
    }
    assert.equal(await curves.locator("> svg text:text-is('days')").count(), 1);
  }));

test("a trial has no usual care, and its fitted policies have labels and intervals", () =>
  visit("trial.html", async (page) => {
    assert.doesNotMatch(await page.innerText("main"), /usual care|δ/i);
    const policies = await page.locator("td:text-matches('^fitted for')").allTextContents();
    const plane = figure(page, "What each regime");
    const labels = await plane.locator(".note").allTextContents();
    assert(policies.length > 1);
    assert.deepEqual(
      labels.map((label) => `fitted for ${label}`),
      policies,
    );
    const bars = plane.locator("path[stroke='#1c2430'][stroke-opacity='0.55']");
    assert.equal(await bars.count(), policies.length);
  }));

test("the advice changes in the middle of an axis of rates, though the units are far apart", () =>
  visit("trial.html", async (page) => {
    const shares = figure(page, "Who is advised");
    const share = await heights(shares);
    const line = corners(await lines(shares).nth(1).getAttribute("d"));
    const [[left, first], [right, last]] = [line[0], line.at(-1)];
    const [halfWay] = line.find(([, y]) => share(y) < (share(first) + share(last)) / 2);
    const place = (halfWay - left) / (right - left);
    assert(share(first) > 0.9 && place > 0.25 && place < 0.75, `${place}`);
    assert.match(await shares.locator("> svg").textContent(), /days of time_free for one case/);
    assert.equal(await lines(figure(page, "How often each arm is best")).count(), 3);
  }));

test("an arm has one colour in every figure and at every stage", async () => {
  const row = (id, stage) => {
    const action = [
      ["A", "B"],
      ["B", "C"],
    ][stage - 1][(id >> stage) % 2];
    return { id, stage, action, x: id % 7, good: (id * stage) % 5, calm: (id * 3 + stage) % 11 };
  };
  table(
    "two.csv",
    patients(200, () => ({})).flatMap(({ id }) => [row(id, 1), row(id, 2)]),
  );
  rewardspan("fit two.csv --rewards good,calm --features x --html two.html");
  await visit("two.html", async (page) => {
    const keys = await page
      .locator("figure > svg g[transform]:has(> text)")
      .evaluateAll((all) =>
        all.map((key) => [key.textContent.split(",")[0], key.firstChild.getAttribute("stroke")]),
      );
    const colours = ["A", "B", "C"].map((arm) => keys.filter(([name]) => name === arm));
    assert(colours.every((own) => own.length >= 3));
    const distinct = colours.map((own) => [...new Set(own.map(([, colour]) => colour))]);
    assert.deepEqual(distinct, [["#0072b2"], ["#d55e00"], ["#009e73"]]);
  });
});

test("with one outcome, no page speaks of a rate or a trade-off", async () => {
  rewardspan(`${fit} --rewards time_free --also -stopped --out one.model --html one.html`);
  rewardspan("advise one.model ann.csv --html one-advice.html");
  for (const name of ["one.html", "one-advice.html"])
    await inspect(name, async (page) => {
      const text = await page.innerText("main");
      assert.doesNotMatch(text, /\brates?\b|trade-off|δ/i);
      assert.match(text, /no account of stopped, which is only reported/);
    });
});

test("with three outcomes, each corner of a triangle belongs to the arm that is best there", async () => {
  rewardspan(`${fit} --rewards time_free,-stopped,-cost --out three.model --html three.html`);
  const [{ predictions }] = json("advise three.model ann.csv --html three-advice.html").patients;
  const signs = [1, -1, -1];
  const best = (k) =>
    Object.keys(predictions).sort((a, b) => signs[k] * (predictions[b][k] - predictions[a][k]))[0];
  const owners = (page) =>
    page.locator("path.region").evaluateAll((regions) =>
      [
        [74, 258],
        [366, 258],
        [220, 5],
      ].map(([x, y]) => regions.find((own) => own.isPointInFill(new DOMPoint(x, y))).textContent),
    );
  await inspect("three-advice.html", async (page) =>
    assert.deepEqual(await owners(page), [0, 1, 2].map(best)),
  );
  await inspect("three.html", async (page) => {
    assert.deepEqual(await owners(page), ["B", "A", "C"]);
  });
  assert.match(read("three.html"), /The worth of cost is 0/);
});
