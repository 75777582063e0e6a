// The aid as a clinician and a patient use it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { aidOf, enter, rowsIn, rowsOf, writeRows } from "./consult.js";
import { inspect, PHONE, rewardspan, visit, write } from "./harness.js";
import { printedByChromium, printedByFirefox } from "./paper.js";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** One decision, where B beats A once a point of functioning is worth 7 points of relief. */
const POSTER = { A: [9, 2], B: [2, 3], C: [1, 1] };
writeRows(
  "poster.csv",
  times(60, (i) => {
    const arm = "ABC"[i % 3];
    const [r, f] = POSTER[arm];
    return { id: i, arm, age: 21 + ((7 * i + Math.floor(i / 39)) % 39), male: i % 2, r, f };
  }),
);
write(
  "poster.toml",
  `id = "id"
  rewards = ["symptom relief", "functioning"]
  units = ["points", "points"]
  [[stage]]
  action = "arm"
  features = ["age", "male"]
  rewards = ["r", "f"]`,
);
aidOf("poster", "poster.csv", "--spec poster.toml --bootstrap 0");
const PATIENT = { age: "40", male: "1" };

test("the aid gives the ranges alone until the patient gives a preference", () =>
  visit("poster.html", async (page) => {
    assert.match(await page.textContent("main"), /This is a research tool/);
    assert.equal(await page.textContent("#ranges"), "Enter age and male to see the advice.");
    await enter(page, 1, PATIENT);
    assert.deepEqual(await page.locator("#ranges li").allTextContents(), [
      "The best estimate is A if one point of functioning is worth less to you than 7 points of symptom relief.",
      "The best estimate is B if one point of functioning is worth more to you than 7 points of symptom relief.",
      "Never the best estimate: C.",
    ]);
    assert.equal(await page.inputValue("#rate"), "");
    assert.match(await page.innerText("#undecided"), /may be chance/);
    assert.doesNotMatch(await page.innerText("main"), /At your preference|Choose/);
    assert.deepEqual(await rowsIn(page, "outcomes"), [
      ["A", "9.00", "2.00"],
      ["B", "2.00", "3.00"],
      ["C", "1.00", "1.00"],
    ]);
  }));

test("a preference that is not a number gets no answer, and no earlier one lingers", () =>
  visit("poster.html", async (page) => {
    await enter(page, 1, PATIENT);
    for (const typed of ["2o", "", "1/2", "-20"]) {
      await page.fill("#rate", "2");
      assert.match(await page.innerText("#choice"), /is A\.$/);
      await page.fill("#rate", typed);
      assert.doesNotMatch(
        await page.textContent("main"),
        /At your preference|In return for/,
        typed,
      );
    }
  }));

test("the aid works by keyboard alone", () =>
  visit("poster.html", async (page) => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("Tab", "Tab", "4", "0", "Enter", "Tab", "1", "Tab", "8");
    assert.match(await page.innerText("#advice"), /give up 8 points .* is B\./s);
    await press("Tab", "ArrowLeft", "ArrowLeft", "ArrowLeft");
    assert.match(await page.innerText("#advice"), /give up 6(\.\d)? points .* is A\./s);
    await press("End");
    assert.equal(await page.getAttribute("#slider", "aria-valuetext"), "only functioning counts");
    await press("Home");
    assert.equal(await page.inputValue("#rate"), "0");
  }));

test("a 0/1 feature is a choice, and a patient far outside the trial gets no advice", () =>
  visit("poster.html", async (page) => {
    const options = page.getByLabel("male").locator("option");
    assert.deepEqual(await options.allTextContents(), ["", "0", "1"]);
    assert.match(await page.innerText("#fields"), /about 25 to 55/);
    await enter(page, 1, { ...PATIENT, age: "60,5" });
    assert.match(await page.innerText("#unlike"), /lies outside the study's range of age/);
    for (const age of ["430", "-1", "1,500", "4o", "1e999"]) {
      await enter(page, 1, { ...PATIENT, age });
      assert.doesNotMatch(await page.innerText("main"), /best estimate|preference/, age);
    }
  }));

test("a column that varies has a value for each stage, and any other is carried forward only", async () => {
  rewardspan("generate trial --out long.csv");
  writeRows(
    "aged.csv",
    rowsOf("long.csv").map((row) => ({ ...row, age: 20 + (row.id % 50) })),
  );
  aidOf("long", "aged.csv", "--rewards relief,functioning --features age,x1 --bootstrap 0");
  await visit("long.html", async (page) => {
    const shownAt = async (stage) => {
      await page.selectOption("#stage", { index: stage - 1 });
      return page.locator("#fields input:visible").evaluateAll((all) => all.map((it) => it.value));
    };
    await enter(page, 1, { age: 40, x1: -1 });
    await page.fill("#rate", "3");
    const first = await page.innerText("#ranges");
    assert.deepEqual(await shownAt(2), ["40", ""]);
    assert.match(await page.innerText("#fields"), /From Stage 1/);
    await enter(page, 2, { age: 60, x1: 1 });
    assert.deepEqual(
      [await shownAt(3), await shownAt(1)],
      [
        ["60", ""],
        ["40", "-1"],
      ],
    );
    assert.equal(await page.innerText("#ranges"), first);
    await page.getByRole("button", { name: "New patient" }).click();
    assert.deepEqual(await shownAt(2), ["", ""]);
    assert.equal(await page.inputValue("#rate"), "");
  });
});

test("an earlier stage's outcomes are those of the later choice that the preference makes", async () => {
  const second = [
    { action: "X", r: 4, f: 0 },
    { action: "Y", r: 0, f: 2 },
  ];
  const rows = times(40, (id) => [
    { id, stage: 1, action: "AB"[id % 2], r: id % 2, f: 1 - (id % 2) },
    { id, stage: 2, ...second[(id >> 1) % 2] },
  ]);
  writeRows("two.csv", rows.flat());
  aidOf("two", "two.csv", "--rewards r,f --bootstrap 0");
  await visit("two.html", async (page) => {
    assert(await page.isHidden("#trade"));
    const outcomesAt = async (rate) => {
      await page.fill("#rate", rate);
      return (await rowsIn(page, "outcomes")).map((row) => row.slice(1).map(Number));
    };
    assert.deepEqual((await outcomesAt("1.9")).flat(), [4, 1, 5, 0]);
    assert.deepEqual((await outcomesAt("2.1")).flat(), [0, 3, 1, 2]);
  });
});

test("the aid says what the trial cannot compare, and which arms it cannot tell apart", async () => {
  const patient = (i) => {
    const [state, action] = i < 60 ? ["mild", "ABC"[i % 3]] : ["severe", "A"];
    const level = { A: 10.1, B: 10, C: 0 }[action] + (Math.floor(i / 3) % 5);
    return { id: i, stage: 1, action, state, r: level, f: level };
  };
  writeRows("close.csv", times(66, patient));
  aidOf("close", "close.csv", "--rewards r,f --state state --randomised");
  await visit("close.html", async (page) => {
    await enter(page, 1, { state: "mild" });
    await page.fill("#rate", "1");
    assert.match(
      await page.innerText("#ranges"),
      /^The best estimate is A whatever your preference\.\s+For this patient, the data cannot tell/,
    );
    assert.match(
      await page.innerText("#choice"),
      /is A, but the data cannot tell it from B\. C is clearly worse\.$/,
    );
    await enter(page, 1, { state: "severe" });
    assert.match(
      await page.innerText("#ranges"),
      /^The study cannot compare .* received B or C\.$/,
    );
  });
});

const OUTPATIENT = "St Bartholomew's Hospital (outpatient clinic)";
const ARMS = [
  "Buprenorphine with standard medical management alone",
  "Buprenorphine with individual opioid dependence counselling",
];

/** The second arm trades 24,000 steps for one injury more, which is 0.0000417 injuries a step. */
const walker = (id) => {
  const site = [OUTPATIENT, "St Bartholomew's Hospital (inpatient ward)"][(id >> 1) % 2];
  const outcomes = { n_falls: 2 + (id % 2), n_steps: 50_000 + 24_000 * (id % 2) };
  const first = { id, stage: 1, action: ARMS[id % 2], site, is_male: (id >> 2) % 2, ...outcomes };
  const second = { ...first, stage: 2, action: ARMS[(id >> 3) % 2], n_falls: 0, n_steps: 0 };
  return id < 8 ? [first] : [first, second];
};
writeRows("walk.csv", times(80, walker).flat());
rewardspan(
  "fit walk.csv --rewards -n_falls,n_steps --features site,is_male --early-end finished --randomised --out walk.model",
);
rewardspan(
  `aid walk.model --out walk.html --label n_falls=falling --label n_steps=walking --label is_male=Sex
  --label is_male:0=female --label is_male:1=male --unit n_falls=injury,injuries --unit n_steps=pace,paces`,
  "--title=The WALK trial",
);
const WALKER = { site: OUTPATIENT, Sex: "male" };

test("a patient reads the analyst's words, plain numbers and whole names", async () => {
  await inspect("walk.html", async (page) => {
    await enter(page, 1, WALKER);
    await page.fill("#rate", "0.00005");
    const text = await page.innerText("body");
    assert((await page.innerText("#fields small")).includes(OUTPATIENT));
    assert.match(
      text,
      /one pace of walking is worth more to you than avoiding 0\.0000417 injuries of falling/,
    );
    assert.match(text, /falling \(injuries\)\s+from this decision on; lower is better/);
    assert.match(text, /ended the study early/);
    assert.doesNotMatch(text, /n_falls|is_male|δ|\de-\d/);
    assert.deepEqual((await rowsIn(page, "outcomes")).flat(), [
      ...[ARMS[1], "3.00", "74000"],
      ...[ARMS[0], "2.00", "50000"],
    ]);
  });
});

test("on a phone the bar has each arm's whole name, and the switch is among its numbers", () =>
  visit(
    "walk.html",
    async (page) => {
      await enter(page, 1, WALKER);
      const drawn = await page.locator("#bar text").allTextContents();
      for (const arm of ARMS) assert(drawn.join("").includes(arm));
      const ticks = drawn.map(Number).filter((tick) => tick > 0);
      assert(Math.min(...ticks) < 0.0000417 && 0.0000417 < Math.max(...ticks), `${ticks}`);
    },
    PHONE,
  ));

/** Puts a finger on the slider, at a share of its width, and moves it by so many pixels. */
async function touchSlider(page, share, [across, down] = [0, 0]) {
  const session = await page.context().newCDPSession(page);
  await session.send("Emulation.setTouchEmulationEnabled", { enabled: true });
  await page.locator("#slider").evaluate((slider) => slider.scrollIntoView({ block: "center" }));
  const box = await page.locator("#slider").boundingBox();
  const [x, y] = [box.x + share * box.width, box.y + box.height / 2];
  const send = (type, ...touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
  const scrolled = () => page.evaluate(() => scrollY);
  const before = await scrolled();
  await send("touchStart", { x, y });
  for (let step = 1; step <= (across || down ? 10 : 0); step++)
    await send("touchMove", { x: x + (across * step) / 10, y: y + (down * step) / 10 });
  await send("touchEnd");
  // Two frames let the last of the finger's events arrive.
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
  return { rate: await page.inputValue("#rate"), hasScrolled: (await scrolled()) !== before };
}

const onPhone = (use) =>
  visit(
    "poster.html",
    async (page) => {
      await enter(page, 1, PATIENT);
      await use(page);
    },
    PHONE,
  );

test("a scroll that starts on the slider leaves the preference and the thumb alone", () =>
  onPhone(async (page) => {
    await page.fill("#rate", "17.5");
    const thumb = await page.inputValue("#slider");
    assert.deepEqual(await touchSlider(page, 0.2, [12, 150]), { rate: "17.5", hasScrolled: true });
    assert.equal(await page.inputValue("#slider"), thumb);
    assert.match(await page.innerText("#choice"), /is B\.$/);
  }));

test("a tap on the idle thumb, a tap on the track and a drag each set the preference", () =>
  onPhone(async (page) => {
    const middle = Number((await touchSlider(page, 0.5)).rate);
    const left = Number((await touchSlider(page, 0.2)).rate);
    const right = Number((await touchSlider(page, 0.2, [200, 6])).rate);
    assert(0 < left && left < middle && middle < right, `${[left, middle, right]}`);
  }));

/** Runs in the page, in either browser. */
function fillIn(cells) {
  const controls = document.querySelectorAll("#fields > :not([hidden]) select, #rate");
  for (const [i, control] of [...controls].entries()) {
    control.value = cells[i];
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

for (const [browser, printed] of Object.entries({
  Chromium: printedByChromium,
  Firefox: printedByFirefox,
})) {
  test(`${browser} prints the aid on one sheet, with the whole values and the answer`, async () => {
    const sheets = await printed("walk.html", (page) =>
      page.evaluate(fillIn, [OUTPATIENT, "1", "0.00005"]),
    );
    assert.equal(sheets.length, 1);
    const text = sheets[0].replace(/\s+/g, " ");
    for (const words of [
      "The WALK trial",
      "Name",
      OUTPATIENT,
      "Sex: male",
      `estimate is ${ARMS[1]}`,
    ])
      assert(text.includes(words), `${words} is not in ${text}`);
  });
}
