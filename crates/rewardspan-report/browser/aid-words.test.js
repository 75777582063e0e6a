// What the aid says follows from each outcome's kind, and from what the data can tell.

import assert from "node:assert/strict";
import { test } from "node:test";
import { agreesWithAdvise, aidOf, enter, rowsIn, writeRows } from "./consult.js";
import { inspect, json, rewardspan, visit, write } from "./harness.js";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

// Within 1,000 days, A has an event at day 500 in 10 of 100 patients and B in 20, so that their
// mean times are 950 and 900. In A 30 of 100 stop treatment, and in B 25: 10 days for each in 100.
writeRows(
  "stop.csv",
  times(400, (id) => {
    const [isB, place] = [id % 2, (id >> 1) % 100];
    const hasEvent = place < 10 + 10 * isB;
    const status = hasEvent ? "ill" : "well";
    const stopped = Number(99 - place < 30 - 5 * isB);
    return { id, action: "AB"[isB], t: hasEvent ? 500 : 1200, status, stopped };
  }),
);
const FOLLOW_UP = "--time t --status status --censored well --until 1000 --randomised";

for (const regression of ["linear", "logistic"]) {
  test(`a risk from a ${regression} regression is shown and asked for as so many in 100`, async () => {
    const flags = `${FOLLOW_UP} --rewards time_free,-stopped --${regression} stopped`;
    rewardspan(`fit stop.csv ${flags} --out stop.model`);
    rewardspan(
      "aid stop.model --out stop.html --label stopped=stopping --unit t=day,days",
      "--unit=stopped=percentage point,percentage points",
    );
    await inspect("stop.html", async (page) => {
      await agreesWithAdvise(page, "stop.model", "stop.csv", { count: 1 });
      const [[, time, risk]] = await rowsIn(page, "outcomes");
      assert.equal(time, "950");
      // Firth's estimate adds half an event and half a patient without one: 60.5 of 201.
      assert.equal(risk, regression === "linear" ? "30.0 in 100" : "30.1 in 100");
      await page.fill("#rate", "9");
      assert.equal(await page.innerText("#choice strong"), "A");
      await page.fill("#rate", "17.5");
      assert.equal(await page.innerText("#choice strong"), "B");
      assert.equal(
        await page.innerText("#rate-said"),
        "In return for lowering the risk of stopping by 1 in 100, you would give up 17.5 days of event-free time, and no more.",
      );
      assert.match(await page.innerText("#trade thead"), /time \(days\)\s+within 1000 days/);
    });
  });
}

test("a risk that comes first is the price, and a negated time is shown as itself", async () => {
  aidOf("price", "stop.csv", `${FOLLOW_UP} --rewards -stopped,-time_free --units x,days`);
  await visit("price.html", async (page) => {
    await agreesWithAdvise(page, "price.model", "stop.csv", { count: 1 });
    assert.deepEqual((await rowsIn(page, "outcomes"))[1], ["B", "25.0 in 100", "900"]);
    await page.fill("#rate", "2");
    assert.equal(
      await page.innerText("#rate-said"),
      "In return for avoiding one day of event-free time, you would let the risk of stopped rise by 2 in 100, and no more.",
    );
    assert.doesNotMatch(await page.innerText("main"), /\bless (stopped|time|event)/);
  });
});

test("the command names what a patient would see raw, and the page states a bare horizon", async () => {
  const aid = aidOf("raw", "stop.csv", `${FOLLOW_UP} --event ill=ill --rewards -ill,-stopped`);
  assert.deepEqual([aid.unlabelled, aid.without_unit], [["ill", "stopped"], ["t"]]);
  await visit("raw.html", async (page) => {
    assert.match(await page.innerText("#trade thead"), /risk of ill\s+until t reaches 1000/);
  });
  const flags = "--label ill=illness --label stopped=stopping --unit t=day,days";
  const worded = json(`aid raw.model --out raw.html ${flags}`);
  assert.deepEqual([worded.unlabelled, worded.without_unit], [[], []]);
});

test("the labels and units of a fit's flags and spec reach its aid, whose own override them", async () => {
  write(
    "stop.toml",
    `rewards = ["time_free", "-stopped"]
    final = ["stopped"]
    label = { stopped = "stopping", A = "Tablets" }
    unit = { t = ["day", "days"] }
    [[stage]]
    action = "action"`,
  );
  const fit = `fit stop.csv --spec stop.toml ${FOLLOW_UP}`;
  rewardspan(`${fit} --label B=Injections --label A=Pills --out worded.model`);
  const aid = json("aid worded.model --out worded.html --label B=Jabs");
  assert.deepEqual([aid.unlabelled, aid.without_unit], [[], []]);
  await visit("worded.html", async (page) => {
    assert.match(await page.innerText("#trade"), /within 1000 days.*stopping.*Pills.*Jabs/s);
  });
  assert.throws(() => rewardspan(`${fit} --label C=Drops`), /nothing called `C`/);
  assert.throws(() => rewardspan(`${fit} --unit t=days`), /the singular and the plural for `t`/);
});

/** Four arms of 50, with these means and a noise from −2 to 2. */
function fourArms(name, means) {
  const row = (id) => {
    const [r, f] = means[id % 4].map((mean) => mean + ((id >> 2) % 5) - 2);
    return { id, action: "ABCD"[id % 4], r, f };
  };
  writeRows(`${name}.csv`, times(200, row));
  aidOf(name, `${name}.csv`, "--rewards r,f --randomised");
}

test("an arm is one to choose only where the data put it ahead of all others", async () => {
  fourArms("ahead", [
    [9, 9],
    [5, 5],
    [4, 5],
    [5, 4],
  ]);
  await visit("ahead.html", async (page) => {
    await agreesWithAdvise(page, "ahead.model", "ahead.csv", { count: 1 });
    assert.match(await page.innerText("#ranges"), /^Choose A whatever your preference\.\s+Clearly/);
    assert.match(await page.innerText("#choice"), /choose A\. B, C and D are clearly worse\.$/);
  });
  fourArms("near", [
    [9, 5],
    [5, 9],
    [3, 3],
    [4.9, 8.9],
  ]);
  await visit("near.html", async (page) => {
    await agreesWithAdvise(page, "near.model", "near.csv", { count: 1 });
    const [first, second] = await page.locator("#ranges li").allTextContents();
    assert.match(first, /^The best estimate is A .* The data are clear about this below 0\.\d+\.$/);
    assert.match(second, /^The best estimate is B .* than one unit of r\.$/);
    assert.equal(await page.locator("#ranges .caution").count(), 1);
    await page.fill("#rate", "0.1");
    assert.match(await page.innerText("#choice"), /choose A\./);
    await page.fill("#rate", "5");
    assert.equal(
      await page.innerText("#choice"),
      "At your preference, the best estimate is B, but the data cannot tell it from D. A and C are clearly worse.",
    );
  });
});

test("no arm is one to choose while an open one cannot be estimated", async () => {
  const patient = (i) => {
    const [state, action] = i < 60 ? ["mild", "ABC"[i % 3]] : ["severe", "AB"[i % 2]];
    const level = (action === "A" ? 20 : 0) + (i % 5);
    return { id: i, action, state, r: level, f: level };
  };
  writeRows("untried.csv", times(120, patient));
  aidOf("untried", "untried.csv", "--rewards r,f --state state --randomised");
  await visit("untried.html", async (page) => {
    await enter(page, 1, { state: "severe" });
    await page.fill("#rate", "1");
    assert.match(await page.innerText("#ranges"), /^The best estimate is A .*Not estimable/s);
    assert.match(await page.innerText("#choice"), /the best estimate is A\. B is clearly worse/);
  });
});

writeRows(
  "cells.csv",
  times(240, (id) => {
    const [age, cd4] = [18 + ((id * 7) % 60), 3 + ((id * 37) % 240) * 5];
    const bled = Number(age > 55 && id % 8 < 6);
    return { id, action: "AB"[(id >> 2) % 2], age, cd4, r: Math.sin(id), bled };
  }),
);
aidOf("cells", "cells.csv", "--rewards r,-bled --features age,cd4 --linear bled --randomised");

test("the aid warns wherever advise does, and marks the field", () => {
  const ages = [10, 17, 17.9, 40, 77.1, 79, 90];
  writeRows(
    "new.csv",
    ages.map((age, id) => ({ id, age, cd4: 500 })),
  );
  return visit("cells.html", async (page) => {
    const answers = await agreesWithAdvise(page, "cells.model", "new.csv");
    assert.equal(answers.filter(({ outside_trial }) => outside_trial.length > 0).length, 6);
    await enter(page, 1, { age: 10, cd4: 500 });
    const hint = await page.innerText("#fields .outside + small");
    assert.equal(hint, "Outside the study's range of about 20 to 75");
    await enter(page, 1, { age: 40, cd4: 500 });
    assert(await page.isHidden("#unlike"));
  });
});

test("a number that could have a thousands mark is asked about, where both readings could be meant", () =>
  visit("cells.html", async (page) => {
    for (const [typed, question] of Object.entries({
      "1.100": "Do you mean 1100 or 1.1?",
      "1,100": "Do you mean 1100 or 1.1?",
      1.125: "Do you mean 1125 or 1.1250?",
    })) {
      await page.getByLabel("age").fill("40.125");
      await page.getByLabel("cd4").fill(typed);
      assert((await page.innerText("#fields")).includes(question), typed);
      assert.equal(await page.innerText("#ranges"), "Enter cd4 to see the advice.");
    }
  }));

test("a risk that least squares puts below 0 is not shown", () =>
  visit("cells.html", async (page) => {
    const risksAt = async (age) => {
      await enter(page, 1, { age, cd4: 500 });
      return (await rowsIn(page, "outcomes")).map((row) => row[2]);
    };
    assert.deepEqual(await risksAt(20), ["–", "–"]);
    assert(await page.isVisible("#impossible"));
    assert((await risksAt(60)).every((risk) => /^\d+\.\d in 100$/.test(risk)));
    assert(await page.isHidden("#impossible"));
  }));

test("arms that are bare codes follow their column, and one decision has no menu", () => {
  writeRows(
    "quit.csv",
    times(80, (id) => ({ id, quit: id % 2, gain: 3 * (id % 2) + (id % 7), ill: id % 5 })),
  );
  aidOf("quit", "quit.csv", "--action-column quit --rewards gain,-ill");
  return visit("quit.html", async (page) => {
    const arms = (await rowsIn(page, "outcomes")).map(([arm]) => arm);
    assert.deepEqual(arms, ["quit = 0", "quit = 1"]);
    assert(await page.isHidden("#stage"));
  });
});
