import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { enter } from "./consult.js";
import { inspect, json, read, rewardspan, visit, write, xtask } from "./harness.js";

rewardspan("generate lifegate --original --out gate.csv");
const audit = json("audit gate.csv --gamma 0.9 --start r9c2 --html audit.html");

test("an audit's page opens with the verdict, and shows the result's figures", () =>
  inspect("audit.html", async (page) => {
    assert.match(await page.textContent("main > :first-child"), /^The designs disagree/);
    const survival = `${(100 * audit.designs.mixed.p_survival).toFixed(2)}%`;
    assert.equal(
      await page.locator("tr:has(td:text-is('mixed')) td").nth(2).textContent(),
      survival,
    );
    assert.match(await page.textContent("main"), /ends in death from 20 states/);
  }));

test("the conflicts sort by a number or a name, in either direction", () =>
  visit("audit.html", async (page) => {
    const column = (n) => page.locator(`table.sortable td:nth-child(${n})`).allTextContents();
    const visits = (await column(2)).map(Number).sort((a, b) => a - b);
    await page.getByRole("button", { name: "visits" }).click();
    assert.deepEqual((await column(2)).map(Number), visits.toReversed());
    await page.keyboard.press("Enter");
    assert.deepEqual((await column(2)).map(Number), visits);
    await page.getByRole("button", { name: "state" }).click();
    assert.deepEqual(await column(1), audit.top_conflicts.map(({ state }) => state).sort());
  }));

test("a figure is saved as an SVG that stands alone", async () => {
  await visit("audit.html", async (page) => {
    const saved = page.waitForEvent("download");
    await page.locator("figure:has(h3:text-is('Survival against γ')) .save").click();
    const download = await saved;
    assert.equal(download.suggestedFilename(), "survival-against-γ.svg");
    write("saved.svg", readFileSync(await download.path()));
  });
  await visit("saved.svg", async (page) => {
    assert.equal(await page.locator("parsererror").count(), 0);
    const drawn = (await page.locator("text").allTextContents()).join(" ");
    assert.match(drawn, /^Survival against γ Each marker is an exact solve.*patients who survive/);
  });
});

test("in print, no table hides rows or columns", () =>
  visit(
    "audit.html",
    async (page) => {
      await page.emulateMedia({ media: "print" });
      const hides = (boxes) =>
        boxes.some(
          (box) => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth,
        );
      assert(!(await page.locator(".scroll").evaluateAll(hides)));
      assert.equal(await page.locator(".save:visible").count(), 0);
    },
    { width: 700, height: 1000 },
  ));

test("a log's page leads with held-out survival", async () => {
  rewardspan(
    "generate cyclic --states 12 --actions 3 --successors 4 --exit-chance 0.2 --out ward.csv",
  );
  rewardspan("simulate ward.csv --policy uniform --episodes 4000 --seed 1 --out stays.csv");
  rewardspan("audit stays.csv --gamma 0.9 --html log.html");
  rewardspan("sweep stays.csv --gamma 0.9 --html log-sweep.html");
  await inspect("log.html", async (page) => {
    assert.match(await page.textContent("main > :first-child"), /^On held-out stays/);
  });
  await visit("log-sweep.html", async (page) => {
    assert.match(await page.textContent(".caution"), /in-sample/);
  });
});

test("a design that is off a sweep's line is drawn as a reference", async () => {
  rewardspan("sweep gate.csv --gamma 0.9 --start r9c2 --rewards survival,steps --html sweep.html");
  await inspect("sweep.html", async (page) => {
    const [survival, plane] = await page.locator("figure svg").allTextContents();
    assert(survival.includes("death-only") && !plane.includes("death-only"));
  });
});

test("a fit's page has the shares, the trade-off and the coefficients", async () => {
  rewardspan("generate trial --wide --out wide.csv --spec wide.toml");
  rewardspan("fit wide.csv --spec wide.toml --html fit-simulated.html");
  await inspect("fit-simulated.html", async (page) => {
    const titles = (await page.locator("h2, h3").allTextContents()).join("|");
    assert.match(titles, /What each regime.*Who was analysed.*Who is advised.*age, stage 1/);
  });
});

test("the page for a million states is small, and says what it summarised", async () => {
  rewardspan("generate dag --states 1000000 --out million.csv");
  rewardspan("audit million.csv --gamma 0.7,1 --html million.html");
  await visit("million.html", async (page) => {
    assert.match(await page.textContent("main"), /these are the 500 that cost most/);
  });
});

test("the reproduction's index sets figures beside claims", async () => {
  xtask("reproduce --out reproduction");
  await inspect("reproduction/index.html", async (page) => {
    assert.equal(await page.locator("h2[id^=figure-] + .claim + .figures").count(), 8);
  });
  assert.match(read("reproduction/figure-8.svg"), /^<svg xmlns/);
});

test("names appear as typed on every page", async () => {
  const [script, amp, comment] = ["</script><b>x", "a&b", "<!--&lt;"];
  const long = "W".repeat(150);
  const edges = [
    [script, amp, "survival", 0.75],
    [script, amp, "death", 0.25],
    [script, comment, long, 1],
    [long, amp, "survival", 1],
  ];
  write("names.csv", ["state,action,next_state,probability", ...edges].join("\n"));
  rewardspan(`audit names.csv --gamma 0.5 --design ${long}=1,-2 --html names-audit.html`);
  rewardspan("sweep names.csv --gamma 0.5 --html names-sweep.html");
  const patient = (i) => [i, 1, [script, long][i % 2], [amp, comment][(i >> 1) % 2], i % 2, i % 3];
  const patients = Array.from({ length: 40 }, (_, i) => patient(i));
  write("trial.csv", [`id,stage,action,${script},${amp},${comment}`, ...patients].join("\n"));
  rewardspan(
    `fit trial.csv --rewards ${amp},${comment} --features ${script} --out names.model --html names-fit.html`,
  );
  rewardspan("aid names.model --out names-aid.html");
  for (const name of ["audit", "sweep", "fit", "aid"]) {
    await inspect(`names-${name}.html`, async (page) => {
      if (name === "aid") await enter(page, 1, { [script]: amp });
      const text = await page.innerText("main");
      for (const typed of [script, amp, comment]) assert(text.includes(typed), `${name}: ${typed}`);
      assert.equal(await page.locator("b").count(), 0);
    });
  }
});
