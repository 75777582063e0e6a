// Every page on real data. It is not part of the repository: these tests look in `../shared`.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { agreesWithAdvise, enter, rowsIn } from "./consult.js";
import { inspect, json, rewardspan, shared } from "./harness.js";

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
    assert.match(await page.innerText("#unlike"), /lies outside the study's range of age/);
  });
});

const studies = join(shared, "data/studies");

test("ACTG 175's aid takes 17.5 days for each point of risk as that", { skip }, async () => {
  rewardspan(
    `fit --id-column pidnum --action-column arms --time days --status cens --censored 0 --until 1000
    --rewards time_free,-offtrt --features age,cd40,karnof,symptom --out actg.model`,
    join(studies, "actg175.csv"),
  );
  rewardspan("aid actg.model --out actg-aid.html");
  await inspect("actg-aid.html", async (page) => {
    await enter(page, 1, { age: 48, cd40: 422, karnof: 100, symptom: 0 });
    await page.fill("#rate", "17.5");
    assert.equal(await page.innerText("#choice strong"), "ddI");
    assert((await rowsIn(page, "outcomes")).every(([, days]) => Number(days) <= 1000));
  });
});

test("the variable labels of Stata, SPSS and SAS reach the aid", { skip }, async () => {
  for (const kind of ["dta", "sav", "sas7bdat", "xpt"]) {
    rewardspan(
      "fit --action-column arm --rewards relief,sleep --features age --missing drop --out own.model",
      join(studies, `labelled/trial.${kind}`),
    );
    assert(!json("aid own.model --out own.html").unlabelled.includes("age"), kind);
    await inspect("own.html", async (page) => {
      await page.getByLabel("Age in years").fill("50");
      assert.match(await page.innerText("#trade"), /Pain relief score.*Hours of sleep/s);
    });
  }
});
