// The aid gives the answers of `rewardspan advise`, for every kind of model.

import assert from "node:assert/strict";
import { test } from "node:test";
import { agreesWithAdvise, aidOf, enter, rowsOf, writeRows } from "./consult.js";
import { inspect, json, read, rewardspan, visit, write } from "./harness.js";

const REGRESSION = "--rewards relief,functioning --features x1,x2,x3";

rewardspan("generate trial --out long.csv");
rewardspan("generate trial --wide --out wide.csv --spec wide.toml");

test("a regression's aid gives the ranges of advise, and holds no patient's row", async () => {
  aidOf("long", "long.csv", REGRESSION);
  await visit("long.html", (page) =>
    agreesWithAdvise(page, "long.model", "long.csv", { count: 15 }),
  );
  const cells = rowsOf("long.csv")
    .slice(0, 200)
    .map((row) => row.relief);
  assert(
    cells.filter((cell) => cell.length > 4).every((cell) => !read("long.html").includes(cell)),
  );
});

test("so does one of discrete states, with few replicates", async () => {
  aidOf(
    "states",
    "long.csv",
    "--rewards relief,functioning --state severity --bootstrap 20 --level 0.99",
  );
  await visit("states.html", (page) => agreesWithAdvise(page, "states.model", "long.csv"));
});

test("so does a wide trial's, with factors, a condition and intervals", async () => {
  aidOf("aid-simulated", "wide.csv", "--spec wide.toml --bootstrap 200");
  await inspect("aid-simulated.html", async (page) => {
    await enter(page, 2, { responder: "1" });
    assert.match(await page.textContent("#ranges"), /faced only when responder is 0/);
    await agreesWithAdvise(page, "aid-simulated.model", "wide.csv");
  });
});

test("a small trial's separate ranges and inestimable arms are those of advise", async () => {
  rewardspan("generate trial --patients 150 --arms 6 --seed 3 --out all.csv");
  const site = (row) => (row.action !== "A" && row.id % 2 === 1 ? 2 : 1);
  writeRows(
    "small.csv",
    rowsOf("all.csv").map((row) => ({ ...row, site: site(row) })),
  );
  aidOf("small", "small.csv", `${REGRESSION},site --randomised --bootstrap 50`);
  const returns = ({ ranges }) =>
    new Set(ranges.map(({ actions }) => `${actions}`)).size < ranges.length;
  await visit("small.html", async (page) => {
    for (const wanted of [returns, (answer) => answer.not_estimable.length > 0]) {
      await agreesWithAdvise(page, "small.model", "small.csv", { wanted, count: 4 });
    }
  });
});

test("closed arms and ties are those of advise", async () => {
  const kinds = ["A,x,5,0", "B,x,5,0", "C,x,0,5", "A,y,5,0", "B,y,5,0"];
  const rows = Array.from({ length: 25 }, (_, i) => `${i},${kinds[i % 5]}`);
  write("rules.csv", ["id,arm,site,r,f", ...rows].join("\n"));
  write(
    "rules.toml",
    `id = "id"
    rewards = ["r", "f"]
    [[stage]]
    action = "arm"
    features = []
    rewards = ["r", "f"]
    open = [{ when = { site = "y" }, arms = ["A", "B"] }]`,
  );
  aidOf("rules", "rules.csv", "--spec rules.toml");
  await visit("rules.html", async (page) => {
    const answers = await agreesWithAdvise(page, "rules.model", "rules.csv");
    assert.deepEqual([answers[4].closed, answers[4].ranges[0].actions], [["C"], ["A", "B"]]);
  });
});

test("arms that all tie at δ = 1 alone give no range there", async () => {
  writeRows(
    "flat.csv",
    rowsOf("long.csv").map((row) => ({ ...row, functioning: 3 })),
  );
  aidOf("flat", "flat.csv", REGRESSION);
  await visit("flat.html", async (page) => {
    await agreesWithAdvise(page, "flat.model", "flat.csv", { count: 3 });
    assert.match(
      await page.textContent("#ranges"),
      /^(Choose|The best estimate is) . whatever your preference/,
    );
  });
});

test("an outcome in tiny units changes the rates and leaves the slider usable", async () => {
  const rescale = (row) => ({ ...row, functioning: row.functioning * 1e6 });
  writeRows("scaled.csv", rowsOf("long.csv").map(rescale));
  aidOf("scaled", "scaled.csv", REGRESSION);
  await inspect("scaled.html", async (page) => {
    const [first] = await agreesWithAdvise(page, "scaled.model", "scaled.csv", {
      count: 1,
      tolerance: 1e-14,
    });
    const seen = new Set();
    for (let step = 0; step <= 10; step++) {
      await page.fill("#slider", `${step / 10}`);
      seen.add(await page.textContent("#choice strong"));
    }
    assert.deepEqual(
      [...seen],
      first.ranges.flatMap(({ actions }) => actions),
    );
  });
});

test("a model too large for the page is abridged, and its ranges barely move", async () => {
  rewardspan("generate trial --patients 40000 --out large.csv");
  const aid = aidOf("large", "large.csv", `${REGRESSION} --bootstrap 10`);
  assert(aid.knots_kept < aid.knots);
  writeRows("few.csv", rowsOf("large.csv").slice(0, 6));
  await visit("large.html", (page) =>
    agreesWithAdvise(page, "large.model", "few.csv", { tolerance: 1e-5, undecided: 0.01 }),
  );
});

test("a patient who lacks a feature that the fit filled has the advice of advise", async () => {
  const first = rowsOf("long.csv").filter(({ stage }) => stage === "1");
  const holed = (row, i) => ({
    ...row,
    x1: i % 4 === 0 ? "" : row.x1,
    x2: i === 1 ? "" : row.x2,
    site: i % 5 === 2 ? "" : ["east", "west"][i % 2],
  });
  writeRows("holes.csv", first.map(holed));
  const flags = "--rewards relief,functioning --features x1,x2,site --fill-features --bootstrap 50";
  aidOf("holes", "holes.csv", flags);
  await inspect("holes.html", async (page) => {
    await agreesWithAdvise(page, "holes.model", "holes.csv", { count: 4 });
    const menu = await page.getByLabel("site").locator("option").allTextContents();
    assert.deepEqual(menu, ["not known", "east", "west", "something else"]);
    await enter(page, 1, { site: "east" });
    assert.match(
      await page.innerText("#unknown"),
      /^x1 is not known, so .* who lacked it\. x2 is not known, and is taken as [-\d.]+\.$/,
    );
    await enter(page, 1, { x1: "1o", x2: 0, site: "east" });
    assert.equal(await page.innerText("#ranges"), "Enter x1 to see the advice.");
  });
});

test("logarithms, roots and their products are those of advise", async () => {
  const positive = (row) => ({ ...row, x2: Math.exp(row.x2), x3: row.x3 ** 2 });
  writeRows("terms.csv", rowsOf("long.csv").map(positive));
  aidOf("terms", "terms.csv", "--rewards relief,functioning --features x1,log(x2)*sqrt(x3)");
  await visit("terms.html", async (page) => {
    await agreesWithAdvise(page, "terms.model", "terms.csv");
    await enter(page, 1, { x1: 0, x2: 0, x3: 1 });
    assert.match(await page.textContent("#ranges"), /there is no advice/);
  });
});

test("a spline on rounded knots stays within its stated change of advise", async () => {
  const flags = "--rewards relief,functioning --features ns(x1,3)*x2 --shared ns(x3,2)";
  const { spline_change: change } = aidOf("spline", "long.csv", flags);
  assert(0 < change && change < 0.5, `${change}`);
  await visit("spline.html", async (page) => {
    await agreesWithAdvise(page, "spline.model", "long.csv", {
      tolerance: 0.02,
      undecided: null,
      change,
    });
    assert((await page.innerText("main")).includes(`largest change in Q is ${change} or less`));
  });
});

test("a cell with no events has the interval of advise, and an amount that never varies none", async () => {
  const rows = Array.from({ length: 80 }, (_, id) => {
    const isIll = id >= 16 && id % 3 === 0;
    const state = id < 16 ? "well" : "ill";
    return {
      id,
      stage: 1,
      action: "AB"[id % 2],
      state,
      r: id % 7,
      bleed: +isIll,
      cost: 7 * isIll,
      days: 3 * isIll,
    };
  });
  writeRows("none.csv", rows);
  for (const [rewards, isWithheld] of [
    ["r,-bleed", false],
    ["days,-cost", true],
  ]) {
    aidOf("none", "none.csv", `--rewards ${rewards} --features state`);
    await visit("none.html", async (page) => {
      const [{ contrasts }] = await agreesWithAdvise(page, "none.model", "none.csv", { count: 1 });
      assert.equal(contrasts[0].low === null, isWithheld);
    });
  }
});

test("logistic stages are those of advise, and show each arm's risk", async () => {
  const withRelapse = (row) => ({ ...row, relapse: Number(row.stage === "2" && row.relief < 5) });
  rewardspan("generate trial --stages 2 --patients 600 --out two.csv");
  writeRows("relapse.csv", rowsOf("two.csv").map(withRelapse));
  const flags = "--rewards -relapse,functioning --features x1,x2 --logistic relapse";
  aidOf("relapse", "relapse.csv", flags);
  await visit("relapse.html", async (page) => {
    await agreesWithAdvise(page, "relapse.model", "relapse.csv", { count: 6 });
    const [{ q }] = json("advise relapse.model relapse.csv --stage 2 --delta 0").patients;
    await enter(page, 2, rowsOf("relapse.csv")[1]);
    assert.equal(await page.textContent("#outcomes .number"), `${(-100 * q.A).toFixed(1)} in 100`);
  });
});

test("an observational model's advice is that of advise, with its assumption", async () => {
  aidOf("observed", "long.csv", `${REGRESSION} --propensity x1,x2 --bootstrap 50`);
  await visit("observed.html", async (page) => {
    await agreesWithAdvise(page, "observed.model", "long.csv", { count: 6 });
    assert.match(await page.innerText("main"), /not given at random.*differences from the first/s);
  });
});
