import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect, rewardspan, visit, write } from "./harness.js";

// At γ = 0.5, survival-only operates on the ill, and death-only lets the frail linger, though each
// of those saves fewer. The model's own reward is survival-only's.
const edges = [
  "ill,operate,survival,0.8,1",
  "ill,operate,death,0.2,0",
  "ill,rest,mending,1,0",
  "mending,rest,survival,1,1",
  "frail,operate,survival,0.5,1",
  "frail,operate,death,0.5,0",
  "frail,rest,fading,1,0",
  "fading,rest,survival,0.4,1",
  "fading,rest,death,0.6,0",
];
write("frail.csv", ["state,action,next_state,probability,reward", ...edges].join("\n"));
rewardspan("audit frail.csv --gamma 0.5 --policy uniform --html frail.html");
rewardspan("audit frail.csv --gamma 0.5 --horizon 3 --html frail-horizon.html");
rewardspan("sweep frail.csv --gamma 0.5 --html frail-sweep.html");

const verdict = (page) => page.textContent("main > :first-child");
const afterVerdict = (page) => page.textContent("main > :nth-child(2)");

test("the designs, own and worst tie are defined straight after the verdict", () =>
  inspect("frail.html", async (page) => {
    assert.match(await afterVerdict(page), /Survival-only pays \+1.*Own is.*worst tie/);
  }));

test("the verdict leaves out own where it equals another design", () =>
  visit("frail.html", async (page) => {
    assert.match(await verdict(page), /survival-only costs/);
    assert.doesNotMatch(await verdict(page), /\bown\b/);
    assert.equal(await page.locator("td:first-child:text-is('own')").count(), 1);
  }));

test("a verdict names γ and any horizon", async () => {
  await visit("frail-horizon.html", async (page) => {
    assert.match(await verdict(page), /at γ = 0\.5 and within 3 steps/);
  });
  await visit("frail-sweep.html", async (page) => {
    assert.match(await verdict(page), /^At γ = 0\.5, /);
  });
});

test("a negative loss is explained", () =>
  visit("frail.html", async (page) => {
    assert.match(
      await page.textContent("tr:has(td:text-is('frail')) td:nth-child(3)"),
      /^[-−]2\.5/,
    );
    assert.match(await page.textContent("main"), /A negative loss is a gain/);
  }));

test("no rounding error is printed as a figure", async () => {
  rewardspan("generate cyclic --states 30 --out tangle.csv");
  rewardspan("audit tangle.csv --gamma 1,0.9 --policy uniform --html tangle.html");
  await visit("tangle.html", async (page) => {
    const text = (await page.innerText("main")).replace(/proved to within \S+/, "");
    assert.doesNotMatch(text, /\de[-−]1\d/);
  });
});

test("a sweep defines its designs and its rate, and marks the best rate", () =>
  inspect("frail-sweep.html", async (page) => {
    assert.match(await afterVerdict(page), /Survival-only pays.*exchange rate/);
    assert.match(await page.locator("figure svg").first().textContent(), /best rate/);
    assert.equal(await page.locator("td:text-is('best')").count(), 1);
  }));

test("three rewards have a triangle, a plane for each but the first, and their table", async () => {
  const rows = ["wait,0,1,2", "pills,500,2,0", "surgery,800,5,1"].map((row) => `ill,done,1,${row}`);
  write("prices.csv", ["state,next_state,probability,action,cost,qaly,falls", ...rows].join("\n"));
  rewardspan("sweep prices.csv --end done --rewards -cost,qaly,-falls --html prices.html");
  await inspect("prices.html", async (page) => {
    assert.equal(await page.locator("figure").count(), 3);
    assert.equal(await page.locator("path.region").count(), 3);
    assert.equal(await page.locator("td:text-is('on the front')").count(), 3);
  });
});

test("a range of γ opens with its own verdict and curve, and ends with its knots", async () => {
  rewardspan("audit frail.csv --gamma 0.5..1 --html frail-range.html");
  await inspect("frail-range.html", async (page) => {
    // Resting the frail is worth −0.6γ to death-only, and operating −0.5. They cross at 5/6.
    assert.match(await verdict(page), /^Of the γ from 0\.5 to 1, .* 0\.8334/);
    assert.match(await page.locator("figure").first().textContent(), /exact at every γ/);
    const headings = await page.locator("main h2").allTextContents();
    assert.equal(headings.at(-1), "Where the optimal actions change");
    assert.match(await page.locator("table").last().textContent(), /0\.833333333/);
  });
});

test("two rewards open with the rates at which each strategy is best, and their plane", async () => {
  const rows = ["wait,0,1", "pills,500,2", "herbs,900,2.1", "surgery,2500,4"];
  const table = rows.map((row) => `ill,done,1,${row}`);
  write("costs.csv", ["state,next_state,probability,action,cost,qaly", ...table].join("\n"));
  rewardspan("sweep costs.csv --end done --rewards -cost,qaly --html costs.html");
  await inspect("costs.html", async (page) => {
    assert.match(await verdict(page), /wait.* 500 .*pills.* 1,000.*surgery.*herbs/);
    const plane = await page.locator("figure").first().textContent();
    assert.match(plane, /cost \(less is better\)/);
    assert.match(plane, /qaly \(more is better\)/);
  });
});
