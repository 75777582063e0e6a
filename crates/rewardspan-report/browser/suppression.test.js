// The aid is handed out, so it must not give away the outcomes of a few patients.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { agreesWithAdvise, aidOf, enter, writeRows } from "./consult.js";
import { checkout, read, rewardspan, visit } from "./harness.js";

/** 240 patients, of whom each site, sex and arm has 20. */
const common = Array.from({ length: 240 }, (_, id) => ({
  id,
  stage: 1,
  action: "AB"[id % 2],
  site: ["east", "north", "west"][id % 3],
  male: Math.floor(id / 6) % 2,
  smoker: 0,
  age: 30 + ((id * 37) % 41),
  r: 3 + Math.sin(id) + (id % 2),
  f: 5 + Math.cos(3 * id) - (id % 2) / 2,
}));

const onlyInB = (site) => common.filter((row) => row.action === "B" || row.site !== site);

/** The model's flags, what sets the lone patient of arm A apart, and the other patients. */
const CASES = {
  "a discrete state": ["--state site", { site: "south" }],
  "the reference level": ["--features site,age", { site: "abroad" }],
  "a later level, with its own slope": ["--features site*age", { site: "south" }],
  "a level that the arms share": ["--features age --shared site", { site: "abroad" }],
  "a rare 1": ["--features smoker,age", { smoker: 1 }],
  "a rare 0": ["--features smoker*age", { smoker: 0 }, common.map((r) => ({ ...r, smoker: 1 }))],
  "the last level, in an arm that lacks the first": [
    "--features site",
    { site: "zone" },
    onlyInB("east"),
  ],
  "one cell of an interaction": [
    "--features site*male",
    { site: "east", male: 0 },
    common.filter((row) => row.action === "B" || row.site !== "east" || row.male === 1),
  ],
};

for (const [name, [flags, apart, others = common]] of Object.entries(CASES)) {
  test(`nothing in the page depends on a lone patient in ${name}`, async () => {
    const lone = { ...common[0], id: 240, ...apart };
    const pages = [4.321, 77.7].map((r) => {
      writeRows("lone.csv", [...others, { ...lone, r, f: -r }]);
      const all = `--rewards r,f ${flags} --randomised --bootstrap 50`;
      assert.equal(aidOf("lone", "lone.csv", all).suppressed.length, 1);
      return read("lone.html");
    });
    assert(pages[0] === pages[1], "the pages differ");
    assert.doesNotMatch(pages[0], /south|abroad|zone/);
    await visit("lone.html", async (page) => {
      const wanted = ({ id }) => Number(id) % 3 > 0;
      await agreesWithAdvise(page, "lone.model", "lone.csv", { wanted, count: 6, undecided: null });
      const isNamed = common.some(({ site }) => site === lone.site);
      await enter(page, 1, { ...lone, site: isNamed ? lone.site : "something else" });
      assert.match(await page.innerText("#ranges"), /^Too few of the study's patients/);
    });
  });
}

test("the page advises only at the usual dose, and in the sites that a rule may name", async () => {
  const lone = { ...common[0], id: 240, site: "south", dose: 37.25 };
  writeRows("dose.csv", [...common.map((row) => ({ ...row, dose: 0 })), lone]);
  aidOf("dose", "dose.csv", "--rewards r,f --features age,dose --open 1=site --randomised");
  await visit("dose.html", async (page) => {
    await agreesWithAdvise(page, "dose.model", "dose.csv", { count: 2, undecided: null });
    for (const apart of [{ dose: 30 }, { site: "something else" }]) {
      await enter(page, 1, { ...common[0], dose: 0, ...apart });
      assert.match(await page.innerText("#ranges"), /^Too few of the study's patients/);
    }
  });
});

test("five patients in an arm are enough, and four are not", () => {
  const suppressed = (count) => {
    const south = common.slice(0, 2 * count).map((row) => ({ ...row, site: "south" }));
    writeRows("few.csv", [...south, ...common.slice(2 * count)]);
    return aidOf("few", "few.csv", "--rewards r,f --features site --randomised").suppressed;
  };
  assert.deepEqual([4, 5].map(suppressed), [["stage 1: site is south"], []]);
});

test("an arm of one patient leaves out its whole stage", () => {
  writeRows("stray.csv", [...common, { ...common[0], id: 240, action: "C" }]);
  const aid = aidOf("stray", "stray.csv", "--rewards r,f --randomised");
  assert.deepEqual(aid.suppressed, ["stage 1: everybody"]);
  assert.match(read("stray.html"), /"strata":\[\]/);
});

test("a model of format 1 gets its aid, with a warning to fit again", async () => {
  const said = rewardspan("aid --out old.html", join(checkout, "fixtures/trials/format1.model"));
  assert.match(said.replace(/\s+/g, " "), /Fit again before you hand the page out/);
  await visit("old.html", async (page) => {
    assert.match(await page.innerText("main"), /Fit again before you hand the page out/);
  });
});
