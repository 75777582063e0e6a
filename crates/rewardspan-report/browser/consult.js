// Fills in a decision aid, and compares what it shows with `rewardspan advise`.

import assert from "node:assert/strict";
import { json, read, rewardspan, write } from "./harness.js";

/** The rows of a table that has no quoted cells. */
export function rowsOf(name) {
  const [header, ...lines] = read(name)
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return lines.map((cells) => Object.fromEntries(header.map((column, i) => [column, cells[i]])));
}

export function writeRows(name, rows) {
  const columns = Object.keys(rows[0]);
  write(name, [columns, ...rows.map((row) => columns.map((column) => row[column]))].join("\n"));
}

/** Fits a table, and writes NAME.model and NAME.html. */
export function aidOf(name, table, flags) {
  rewardspan(`fit ${table} ${flags} --out ${name}.model`);
  return json(`aid ${name}.model --out ${name}.html`);
}

/** Picks a stage, and enters the row's cell in each of its fields. */
export async function enter(page, stage, row) {
  if (await page.isVisible("#stage")) await page.selectOption("#stage", { index: stage - 1 });
  for (const label of await page.locator("label[for^=field]:visible").all()) {
    const field = page.locator(`#${await label.getAttribute("for")}`);
    const cell = String(row[await label.textContent()] ?? "");
    const isMenu = await field.evaluate((field) => field.tagName === "SELECT");
    // A last 0 says that `1.234` has no thousands mark.
    await (isMenu ? field.selectOption(cell) : field.fill(cell.replace(/^-?\d+\.\d{3}$/, "$&0")));
  }
}

/** The text of each cell in a table's body. */
export const rowsIn = (page, id) =>
  page
    .locator(`#${id} tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

/** Runs in the page. */
function readAdvice() {
  const span = ({ dataset }) => ({ from: Number(dataset.from), to: Number(dataset.to) });
  const all = (selector) => [...document.querySelectorAll(selector)];
  return {
    ranges: all("#ranges .verdict li").map((li) => ({
      ...span(li),
      name: li.children[0].textContent,
      isChosen: li.textContent.startsWith("Choose"),
    })),
    undecided: JSON.parse(document.querySelector("#undecided")?.dataset.ranges ?? "[]"),
    rows: all("#arms tr").map((row) => [...row.cells].map((cell) => cell.textContent)),
    clearly: all("#ranges li").flatMap(
      (li) =>
        li.textContent.match(/confidence at every preference.*: (.*)\.$/)?.[1].split(/, | and /) ??
        [],
    ),
    isUnlike: !document.querySelector("#unlike").hidden,
  };
}

/** Arms as `advise --json` names them, without the column that the page puts before a code. */
const bare = (arms) => arms.replace(/\S+ = /g, "");

/** The page shows a chance as so many in 100, and asks about it so. */
const perOf = ({ kind }) => (kind === "yes_or_no" ? 100 : 1);

function assertNear(found, expected, tolerance, what) {
  assert(Math.abs(found - expected) <= tolerance, `${what}: ${found} is not ${expected}`);
}

function assertSpans(found, expected, tolerance, what) {
  assert.equal(found.length, expected.length, `${what}: ${JSON.stringify([found, expected])}`);
  for (const [i, { from, to }] of expected.entries()) {
    assertNear(found[i].from, from, tolerance, what);
    assertNear(found[i].to, to, tolerance, what);
  }
}

/**
 * Requires the aid to agree with `advise` on the first `count` answers that are `wanted`: on the
 * ranges, on each arm's status and outcomes, and on Q and the intervals at δ = 0.5. Returns those answers.
 * With splines, `change` is the most by which the aid says that its Q differs.
 */
export async function agreesWithAdvise(page, model, table, options = {}) {
  const {
    count = 8,
    wanted = () => true,
    tolerance = 1e-9,
    undecided = 1e-4,
    change = 0,
    flags = "",
  } = options;
  const rows = rowsOf(table);
  const { outcomes, patients, observational } = json(
    `advise ${model} --delta 0.5 ${flags}`.trim(),
    table,
  );
  const answers = patients.filter(wanted).slice(0, count);
  assert(answers.length > 0, "no answer is of the kind wanted");
  for (const answer of answers) {
    const { id, stage } = answer;
    const what = `patient ${id}, stage ${stage}`;
    await enter(
      page,
      stage,
      rows.find((row) => row.id === id && Number(row.stage ?? stage) === stage),
    );
    if (outcomes[0].role !== "only")
      await page.fill("#rate", String(perOf(outcomes[0]) / perOf(outcomes[1])));
    const shown = await page.evaluate(readAdvice);
    assertSpans(shown.ranges, answer.ranges, tolerance, what);
    const names = shown.ranges.map(({ name }) => bare(name).replace(" or ", ", "));
    assert.deepEqual(
      names,
      answer.ranges.map(({ actions }) => actions.join(", ")),
      what,
    );
    // The aid's ranges are rounded inward, so it may warn of more.
    assert.equal(await page.isVisible("#unknown"), (answer.filled?.length ?? 0) > 0, what);
    assert(shown.isUnlike || answer.outside_trial.length === 0, what);
    const isComplete = answer.not_estimable.length === 0;
    for (const [i, { from, to }] of undecided ? answer.ranges.entries() : []) {
      const isClear = answer.undecided?.every((open) => open.to <= from || to <= open.from);
      assert.equal(shown.ranges[i].isChosen, Boolean(isClear) && isComplete, what);
    }
    // The aid keeps its standard errors as 32-bit floats.
    if (undecided)
      assertSpans(shown.undecided, answer.undecided ?? [], undecided, `${what}, undecided`);
    for (const arm of change || outcomes[0].role === "only" ? [] : answer.dominated) {
      assert.equal(
        shown.clearly.map(bare).includes(arm),
        answer.clearly_dominated?.includes(arm) ?? false,
        what,
      );
    }
    assertRows(shown.rows, answer, what, change);
    if (answer.predictions && !change && !observational)
      assertPredictions(await rowsIn(page, "outcomes"), answer.predictions, outcomes, what);
  }
  return answers;
}

function assertPredictions(rows, predictions, outcomes, what) {
  for (const [arm, ...cells] of rows) {
    assert.equal(cells.length, outcomes.length, what);
    for (const [k, cell] of cells.entries()) {
      const [mean, [least, most]] = [predictions[bare(arm)][k], outcomes[k].bounds ?? []];
      assert.equal(cell === "–", mean < least - 1e-6 || mean > most + 1e-6, what);
      const lastDigit = 10 ** -(cell.match(/\.(\d+)/)?.[1].length ?? 0);
      if (cell !== "–")
        assertNear(Number.parseFloat(cell), perOf(outcomes[k]) * mean, 0.501 * lastDigit, what);
    }
  }
}

function assertRows(shown, answer, what, change) {
  const rows = shown.map(([arm, ...cells]) => [bare(arm), ...cells]);
  const armsThatAre = (status) => rows.filter((row) => row[1] === status).map(([arm]) => arm);
  assert.deepEqual(armsThatAre("never best"), answer.dominated, what);
  assert.deepEqual(armsThatAre("closed"), answer.closed, what);
  assert.deepEqual(armsThatAre("not estimable"), answer.not_estimable, what);
  const [best] = armsThatAre("best");
  const rounded = (found, exact, slack) =>
    assertNear(Number(found), exact, 0.006 * Math.abs(exact) + 1e-6 + slack, what);
  for (const [arm, , q, , interval] of rows) {
    assert.equal(q === "", (answer.q[arm] ?? null) === null, what);
    if (q === "") continue;
    rounded(q, answer.q[arm], change);
    if (arm === best || !answer.contrasts) continue;
    const { actions, low, high } = answer.contrasts.find(
      ({ actions }) => actions.includes(arm) && actions.includes(best),
    );
    assert.equal(interval === "withheld", low === null, what);
    if (low === null) continue;
    const ends = actions[0] === best ? [low, high] : [-high, -low];
    // The standard errors of a refitted spline are rounded afresh.
    const slack = change && 2 * change + 0.06 * (high - low);
    for (const [i, end] of interval.split(" to ").entries()) rounded(end, ends[i], slack);
  }
}
