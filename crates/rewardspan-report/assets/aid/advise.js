// One patient's advice, by the rules of `rewardspan advise`.

import { isDetermined, model } from "./model.js";
import { predict } from "./predict.js";
import { regressorsOf } from "./regressors.js";
import { listed, named } from "./wording.js";

const TOO_FEW = "Too few of the study's patients were like this one, so there is no advice.";

/**
 * The advice, or a sentence on why there is none.
 * @param {Stage} stage
 * @param {Cells} cells
 * @param {number[]} worths
 * @returns {Advice | string}
 */
export function advise(stage, cells, worths) {
  const { when, open: rules, levels } = stage;
  if (stage.strata.length === 0) return TOO_FEW;
  const fieldsOf = (/** @type {string[]} */ columns) =>
    stage.fields.filter(({ column }) => columns.includes(column));
  // Every value of a tested column that is not in its menu is one that too few patients had.
  const isUnlisted = (/** @type {Field} */ { column, choices }) =>
    cells.has(column) && !new Map(choices).has(cells.get(column) ?? "");
  if (stage.fields.some((field) => field.isTested && isUnlisted(field))) return TOO_FEW;
  if (when.some(({ values }) => values.length === 0)) return TOO_FEW;
  if (fails(when, cells)) {
    const tests = when.map(({ column, values }) => {
      const [{ label, choices }] = fieldsOf([column]);
      const passing = values.map((value) => new Map(choices).get(value) ?? value);
      return `${label} is ${listed(passing, "or")}`;
    });
    return `This decision is faced only when ${listed(tests, "and")}.`;
  }
  const applying = rules.filter((rule) => !fails(rule.when, cells));
  const tested = [...when, ...applying.flatMap((rule) => rule.when)].map((test) => test.column);
  const missing = fieldsOf([...tested, ...stage.features].filter((column) => !cells.has(column)));
  const wanted = missing.map(({ label }) => label);
  if (wanted.length > 0) return `Enter ${listed(wanted, "and")} to see the advice.`;

  const isOpen = (/** @type {number} */ arm) => applying.every(({ arms }) => arms.includes(arm));
  const open = [...stage.arms.keys()].filter(isOpen);
  if (open.length === 0) return "No treatment is open to this patient.";
  if (open.length === 1)
    return `Only ${stage.arms[open[0]]} is open to this patient, so there is nothing to compare.`;
  if (fails(levels, cells) || stage.suppressed.some((group) => !fails(group, cells)))
    return TOO_FEW;
  if (stage.usual.some(({ column, value }) => Number(cells.get(column)) !== value)) return TOO_FEW;

  const x = regressorsOf(stage, cells);
  if (!x.every((xj) => Math.abs(xj) <= model.magnitude))
    return "The model does not apply to these values, so there is no advice.";

  const state = stage.isDiscrete ? levels[0].values.indexOf(cells.get(levels[0].column) ?? "") : 0;
  const stratum = stage.strata[state];
  const estimable = open.filter((arm) => isDetermined(stage, stratum.nullSpace, x, arm));
  if (estimable.length < 2) {
    const unknown = open.filter((arm) => !estimable.includes(arm));
    return `The study cannot compare the treatments for this patient, since too few similar patients received ${named(stage, unknown, "or")}.`;
  }

  const { tie, ...prediction } = predict(stage, stratum, x, worths);
  const spans = bestSpans(prediction.q, estimable, tie);
  return { stage, stratum, x, open, estimable, spans, ...prediction };
}

/**
 * One test that fails settles a condition, even while another's field is empty.
 * @param {OneOf[]} tests
 * @param {Cells} cells
 */
function fails(tests, cells) {
  return tests.some(
    ({ column, values }) => cells.has(column) && !values.includes(cells.get(column) ?? ""),
  );
}

/**
 * The upper envelope, piece by piece. Q need not be convex, so an arm may lead more than once.
 * @param {Curves} q
 * @param {number[]} arms
 * @param {number} tie
 */
function bestSpans({ points, byArm }, arms, tie) {
  /** @type {Span[]} */
  const spans = [];
  for (let k = 0; k + 1 < points.length; k++) {
    const lines = arms.map((arm) => ({ arm, first: byArm[arm][k], last: byArm[arm][k + 1] }));
    for (const { share, best } of crossLines(lines, tie)) {
      let from = points[k] + share * (points[k + 1] - points[k]);
      // A span that has only just begun gives way to the next.
      if (from - (spans.at(-1)?.from ?? -1) < model.narrow) from = spans.pop()?.from ?? 0;
      if (String(spans.at(-1)?.arms) !== String(best)) spans.push({ from, to: 1, arms: best });
    }
  }
  if (1 - spans[spans.length - 1].from < model.narrow) spans.pop();
  return spans.map((span, i) => ({ ...span, to: spans[i + 1]?.from ?? 1 }));
}

/**
 * The best arms over one piece, each with the share of the piece at which it takes the lead.
 * @param {{arm: number, first: number, last: number}[]} lines
 * @param {number} tie
 */
function* crossLines(lines, tie) {
  const top = Math.max(...lines.map((line) => line.first));
  const level = lines.filter((line) => top - line.first <= tie);
  let leader = level.reduce((a, b) => (b.last > a.last ? b : a));
  let share = 0;
  for (;;) {
    const gaps = lines.map((line) => ({
      line,
      first: leader.first - line.first,
      last: leader.last - line.last,
    }));
    const tied = gaps.filter(({ first, last }) => Math.max(Math.abs(first), Math.abs(last)) <= tie);
    yield { share, best: tied.map(({ line }) => line.arm) };
    const rivals = gaps.filter(({ last }) => last < -tie);
    if (rivals.length === 0) return;
    const crossings = rivals.map(({ first, last }) =>
      first > 0 ? Math.max(share, first / (first - last)) : share,
    );
    share = Math.min(...crossings);
    leader = rivals[crossings.indexOf(share)].line;
  }
}
