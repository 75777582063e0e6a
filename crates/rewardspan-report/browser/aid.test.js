import assert from "node:assert/strict";
import { test } from "node:test";
import { agreesWithAdvise, enter, rowsOf } from "./consult.js";
import { inspect, json, read, rewardspan, visit, write } from "./harness.js";

const REGRESSION = "--rewards relief,functioning --features x1,x2,x3";

/** Fits a table, and writes NAME.model and NAME.html. */
function aidOf(name, table, flags) {
  rewardspan(`fit ${table} ${flags} --out ${name}.model`);
  return json(`aid ${name}.model --out ${name}.html`);
}

function writeRows(name, rows) {
  write(name, [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n"));
}

/** One decision, where B beats A once a point of functioning is worth 7 points of relief. */
function posterAid() {
  write(
    "poster.csv",
    "id,arm,age,r,f\n1,A,20,9,2\n2,A,60,9,2\n3,B,20,2,3\n4,B,60,2,3\n5,C,20,1,1\n6,C,60,1,1\n",
  );
  write(
    "poster.toml",
    `id = "id"
    rewards = ["symptom relief", "functioning"]
    units = ["points", "points"]
    [[stage]]
    action = "arm"
    features = ["age"]
    rewards = ["r", "f"]`,
  );
  aidOf("poster", "poster.csv", "--spec poster.toml --bootstrap 0");
}

rewardspan("generate trial --out long.csv");
rewardspan("generate trial --wide --out wide.csv --spec wide.toml");
posterAid();

test("the aid words a range as the poster does, and names a dominated arm", () =>
  visit("poster.html", async (page) => {
    assert.match(await page.textContent("main"), /This is a research tool/);
    assert.equal(await page.textContent("#ranges"), "Enter age to see the advice.");
    await enter(page, 1, { age: "40" });
    assert.deepEqual(await page.locator("#ranges li").allTextContents(), [
      "Choose A if one point of functioning is worth less to you than 7 points of symptom relief.",
      "Choose B if one point of functioning is worth more to you than 7 points of symptom relief.",
      "Dominated in the point estimates, which may be chance: C.",
    ]);
  }));

test("the aid works by keyboard alone", () =>
  visit("poster.html", async (page) => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("Tab", "Tab", "4", "0", "Enter", "Tab", "8");
    assert.match(await page.textContent("#choice"), /worth 8 points .* is B\.$/);
    await press("Tab", "ArrowLeft", "ArrowLeft");
    assert.match(await page.textContent("#choice"), /worth 6\.69 points .* is A\.$/);
    await press("End");
    assert.equal(await page.getAttribute("#slider", "aria-valuetext"), "only functioning counts");
    await press("Home");
    assert.equal(await page.inputValue("#rate"), "0");
  }));

test("the aid flags a patient unlike the trial's, and never guesses at a number", () =>
  visit("poster.html", async (page) => {
    await enter(page, 1, { age: "60,5" });
    assert.match(await page.innerText("#unlike"), /outside the trial's range of age/);
    for (const age of ["1,500", "4o", "1e999"]) {
      await enter(page, 1, { age });
      assert(await page.isHidden("#advice"), age);
    }
  }));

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
  aidOf("states", "long.csv", "--rewards relief,functioning --state severity --bootstrap 20 --level 0.99");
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
  rewardspan("generate trial --patients 40 --arms 6 --seed 3 --out small.csv");
  aidOf("small", "small.csv", `${REGRESSION} --bootstrap 50`);
  const returns = ({ ranges }) =>
    new Set(ranges.map(({ actions }) => `${actions}`)).size < ranges.length;
  await visit("small.html", async (page) => {
    for (const wanted of [returns, (answer) => answer.not_estimable.length > 0]) {
      await agreesWithAdvise(page, "small.model", "small.csv", { wanted, count: 4 });
    }
  });
});

test("closed arms and ties are those of advise", async () => {
  const rows = ["1,A,x,5,0", "2,B,x,5,0", "3,C,x,0,5", "4,A,y,5,0", "5,B,y,5,0"];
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
    assert.match(await page.textContent("#ranges"), /^(Choose|The best estimate is) . however you weigh/);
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
