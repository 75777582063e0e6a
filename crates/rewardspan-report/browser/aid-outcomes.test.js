// The aid of one outcome, of three or more, and of outcomes that have bounds.

import assert from "node:assert/strict";
import { test } from "node:test";
import { agreesWithAdvise, aidOf, enter, rowsIn, rowsOf, writeRows } from "./consult.js";
import { inspect, read, rewardspan, visit } from "./harness.js";
import { printedByChromium } from "./paper.js";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

rewardspan("generate trial --stages 2 --patients 400 --out two.csv");
const withMore = (row, i) => ({
  ...row,
  sleep: 7 + Math.sin(i) + (row.action === "B") * row.x1,
  bled: Number(row.stage === "2" && Math.cos(7 * i) + row.x2 * (row.action === "A") > 0.8),
});
const stages = rowsOf("two.csv").map(withMore);
writeRows("stages.csv", stages);
writeRows(
  "one.csv",
  stages.filter(({ stage }) => stage === "2").map((row) => ({ ...row, stage: 1 })),
);

test("with one outcome the aid asks for no preference, and shows one that does not count", async () => {
  aidOf("only", "stages.csv", "--rewards relief --also sleep --features x1,x2");
  await inspect("only.html", async (page) => {
    await agreesWithAdvise(page, "only.model", "stages.csv", { count: 4 });
    assert.doesNotMatch(await page.innerText("main"), /preference|trade-off|worth/);
    assert.match(await page.innerText("#trade thead"), /sleep.*not counted in the advice/s);
    await enter(page, 1, stages[0]);
    assert.equal((await rowsIn(page, "outcomes"))[0].length, 2);
    assert(await page.isVisible("#untold"));
  });
});

const FOUR = "--rewards relief,functioning,sleep,-bled --features x1,x2";

test("a model of one stage takes any worth, from the command or on the page", async () => {
  rewardspan(`fit one.csv ${FOUR} --worth sleep=2 --out four.model`);
  rewardspan("aid four.model --out four.html --worth bled=30");
  await inspect("four.html", async (page) => {
    const agrees = (flags) =>
      agreesWithAdvise(page, "four.model", "one.csv", { count: 3, flags, undecided: 0.01 });
    assert.deepEqual(
      [await page.inputValue("#worth-2"), await page.inputValue("#worth-3")],
      ["2", "0.3"],
    );
    await agrees("--worth bled=30");
    await page.fill("#worth-2", "0");
    await page.fill("#worth-3", "0.05");
    await agrees("--worth sleep=0 --worth bled=5");
    assert.match(await page.innerText("#worths"), /sleep does not count.*give up 0\.05 units/s);
    await page.fill("#worth-3", "");
    assert.match(await page.innerText("#ranges"), /^Say what each of the other outcomes is worth/);
    await page.getByRole("button", { name: "New patient" }).click();
    assert.equal(await page.inputValue("#worth-2"), "2");
  });
});

test("a model of several stages states its worths, and must be fitted again for others", async () => {
  aidOf("fixed", "stages.csv", `${FOUR} --worth sleep=2`);
  assert.throws(() => rewardspan("aid fixed.model --out no.html --worth sleep=3"), /again/);
  await inspect("fixed.html", async (page) => {
    await agreesWithAdvise(page, "fixed.model", "stages.csv", { count: 4 });
    assert.equal(await page.locator("#worths input").count(), 0);
    assert.match(await page.innerText("#worths"), /as much as 2 units of relief.*fitted again/s);
    // The first stage knows relief only mixed with sleep.
    await enter(page, 1, stages[0]);
    assert.match(await page.innerText("#trade thead"), /^treatment\s+functioning\s[^\t]*$/);
  });
});

test("the triangle has each arm's region, and the patient's dot lies in that of their choice", async () => {
  // Each of A, B and C is best in one outcome, and D is second in all three.
  const means = { A: [9, 3, 3], B: [3, 9, 3], C: [3, 3, 9], D: [6, 6, 6], E: [3, 3, 3] };
  const row = (id) => {
    const action = "ABCDE"[id % 5];
    const [r, f, s] = means[action].map((mean) => mean + (Math.floor(id / 5) % 3) - 1);
    return { id, action, r, f: 1000 * f, s };
  };
  writeRows("three.csv", times(150, row));
  aidOf("three", "three.csv", "--rewards r,f,s --randomised");
  const underDot = (drawing) => {
    const { cx, cy } = drawing.querySelector("circle");
    const dot = new DOMPoint(cx.baseVal.value, cy.baseVal.value);
    const regions = [...drawing.querySelectorAll("[data-arms]")];
    return [
      regions.length,
      ...regions.filter((it) => it.isPointInFill(dot)).map((it) => it.dataset.arms),
    ];
  };
  await inspect("three.html", async (page) => {
    for (const [arm, rate, worth] of [
      ["A", "0.0002", "0.7"],
      ["B", "0.0021", "1"],
      ["C", "0.001", "2.1"],
      ["D", "0.001", "1.9"],
    ]) {
      await page.fill("#rate", rate);
      await page.fill("#worth-2", worth);
      assert.equal(await page.innerText("#choice strong"), arm);
      assert.deepEqual(await page.locator("#triangle svg:visible").evaluate(underDot), [4, arm]);
    }
  });
  const sheets = await printedByChromium("three.html", (page) => page.fill("#rate", "0.001"));
  assert.equal(sheets.length, 1);
});

/** The old die of the heart and the young of cancer, so that least squares would break the bounds. */
const followed = times(600, (id) => {
  const age = 30 + ((id * 7) % 51);
  const luck = (id * 0.618034) % 1;
  const heart = 1 / (1 + Math.exp((65 - age - 6 * (id % 2)) / 4));
  const status = luck < heart ? "heart" : luck > 0.3 + age / 100 ? "cancer" : "alive";
  return { id, action: "AB"[id % 2], age, t: status === "alive" ? 60 : 1 + (id % 40), status };
});
writeRows("followed.csv", followed);
const FOLLOW_UP =
  "--time t --status status --censored alive --until 48 --event heart=heart --event cancer=cancer --features age --randomised";

for (const rewards of ["-cancer,-heart --also time_free", "time_free,-heart --also cancer"]) {
  test(`the bounded regressions of ${rewards} are those of advise`, async () => {
    aidOf("bounded", "followed.csv", `${FOLLOW_UP} --rewards ${rewards}`);
    assert.match(read("bounded.html"), /"rivals":\[\d\]/);
    await visit("bounded.html", async (page) => {
      await agreesWithAdvise(page, "bounded.model", "followed.csv");
      assert(await page.isHidden("#impossible"));
    });
  });
}

test("nothing in the page depends on a lone patient's further or reported outcomes", () => {
  const rows = rowsOf("one.csv").map((row) => ({ ...row, site: ["east", "west"][row.id % 2] }));
  const pages = [4.321, 77.7].map((y) => {
    writeRows("lone.csv", [...rows, { ...rows[0], id: "lone", site: "south", sleep: y, x3: -y }]);
    const flags = "--rewards relief,functioning,sleep --also x3 --worth sleep=1 --not-na 77.7";
    aidOf("lone", "lone.csv", `${flags} --features site,x1 --randomised`);
    return read("lone.html");
  });
  assert(pages[0] === pages[1], "the pages differ");
});

test("a site of many patients in under five clusters is left out", () => {
  const suppressed = (wards) => {
    const row = (id) => {
      const isSouth = id < 100;
      const ward = isSouth ? id % (2 * wards) : 100 + (id % 20);
      const site = isSouth ? "south" : "north";
      return { id, action: "AB"[id % 2], ward, site, r: Math.sin(id), f: Math.cos(id) };
    };
    writeRows("wards.csv", times(300, row));
    return aidOf("wards", "wards.csv", "--rewards r,f --features site --cluster-column ward")
      .suppressed;
  };
  assert.deepEqual([4, 5].map(suppressed), [["stage 1: site is south"], []]);
});
