// Every page on real data. It is not part of the repository: these tests look in `../shared`.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { agreesWithAdvise, enter } from "./consult.js";
import { inspect, rewardspan, shared } from "./harness.js";

const skip = !existsSync(shared) && "needs ../shared";
const sepsis = join(shared, "data/icu-sepsis/dynamics.npz");
const trial = join(shared, "data/trials/ctn0030_long.csv");
const OUTCOMES = "--survival 714 --death 713";

test("ICU-Sepsis's audit sets the designs beside the clinicians", { skip }, async () => {
  rewardspan(`audit ${OUTCOMES} --gamma 0.99 --html icu-audit.html`, sepsis);
  await inspect("icu-audit.html", async (page) => {
    assert.match(
      await page.innerText("table"),
      /survival-only\s+0.801334\s+86.82%.*clinicians\s+78.18%/s,
    );
  });
});

test("ICU-Sepsis's sweep has its 128 knots", { skip }, async () => {
  rewardspan(`sweep ${OUTCOMES} --gamma 0.99 --html icu-sweep.html`, sepsis);
  await inspect("icu-sweep.html", async (page) => {
    assert.match(await page.textContent(".verdict"), /128 rates/);
  });
});

test("a log simulated from ICU-Sepsis has held-out figures", { skip }, async () => {
  rewardspan(
    `simulate ${OUTCOMES} --policy logged --episodes 20000 --seed 1 --out stays.csv`,
    sepsis,
  );
  rewardspan("audit stays.csv --gamma 0.99 --html icu-log.html");
  await inspect("icu-log.html", async (page) => {
    assert.equal(await page.textContent("figure h3"), "Survival on held-out stays");
  });
});

test("CTN-0030's aid switches arm where the reference fit does", { skip }, async () => {
  rewardspan(
    `fit --rewards neg_weeks,comfort --early-end finished --bootstrap 200 --out ctn.model
    --features 1=age,is_male --features 2=age,is_male,prev_neg_weeks,prev_withdrawal
    --html ctn-fit.html`,
    trial,
  );
  rewardspan("aid ctn.model --out ctn-aid.html");
  await inspect("ctn-fit.html", async (page) => {
    assert.match(await page.textContent("main"), /does not show that personalising beats/);
  });
  await inspect("ctn-aid.html", async (page) => {
    await agreesWithAdvise(page, "ctn.model", trial);
    await agreesWithAdvise(page, "ctn.model", trial, { wanted: ({ id }) => id === "27", count: 1 });
    const knot = await page.getAttribute("#ranges li", "data-to");
    assert.equal(Number(knot).toFixed(10), "0.6219032326");
    await enter(page, 1, { age: 10, is_male: 1 });
    assert.match(await page.innerText("#unlike"), /lies outside the trial's range of age/);
  });
});
