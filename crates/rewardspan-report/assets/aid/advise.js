// One patient's advice, by the rules of `rewardspan advise`.

import { bytesOf, curvesOf, dot, isDetermined, meansOf, model, pointOf, unitAt } from "./model.js";
import { listed } from "./wording.js";

/** @param {Feature} feature */
export const levelsOf = ({ kind }) => kind.factor ?? kind.state;

/**
 * The advice, or a sentence on why there is none.
 * @param {Stage} stage
 * @param {Cells} cells
 * @returns {Advice | string}
 */
export function advise(stage, cells) {
  const { when, open: rules } = stage.eligibility;
  const { features, regressors } = stage.encoding;
  if (fails(when, cells)) {
    const tests = when.map(({ column, values }) => `${column} is ${listed(values, "or")}`);
    return `This decision is faced only when ${listed(tests, "and")}.`;
  }
  const applying = rules.filter((rule) => !fails(rule.when, cells));
  const tested = [...when, ...applying.flatMap((rule) => rule.when)].map((test) => test.column);
  const needed = new Set([...tested, ...features.map((feature) => feature.name)]);
  const missing = [...needed].filter((column) => !cells.has(column));
  if (missing.length > 0) return `Enter ${listed(missing, "and")} to see the advice.`;

  const isOpen = (/** @type {number} */ arm) =>
    applying.every(({ arms }) => arms.includes(stage.arms[arm]));
  const open = [...stage.arms.keys()].filter(isOpen);
  if (open.length === 0) return "No treatment is open to this patient.";

  const values = features.map((feature) => {
    const cell = cells.get(feature.name) ?? "";
    return levelsOf(feature)?.indexOf(cell) ?? Number(cell);
  });
  const unseen = features.find((feature, f) => levelsOf(feature) && values[f] < 0);
  if (unseen) return `No analysed patient had this ${unseen.name}, so no Q can be estimated.`;

  const x = regressors.map(({ parts, centre, scale }) => {
    const factors = parts.map(({ feature, level }) =>
      level === null ? values[feature] : Number(values[feature] === level),
    );
    return (factors.reduce((a, b) => a * b, 1) - centre) / scale;
  });
  if (!x.every((xj) => Math.abs(xj) <= model.magnitude)) return "A number is too large.";

  const stratum = stage.strata[features[0]?.kind.state ? values[0] : 0];
  const estimable = open.filter((arm) => isDetermined(stage, stratum.nullSpace, x, arm));
  if (estimable.length === 0)
    return "The trial cannot estimate any treatment's Q for this patient.";

  const { predictors, tie } = evaluate(stage, stratum, x);
  const q = meansOf(stage, predictors);
  return { stage, stratum, x, open, estimable, predictors, q, spans: bestSpans(q, estimable, tie) };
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
 * Each arm's `x·β` at every knot, and the gap within which two arms tie.
 * @param {Stage} stage
 * @param {Stratum} stratum
 * @param {number[]} x
 */
function evaluate({ events }, stratum, x) {
  const deltas = new Float64Array(bytesOf(stratum.deltas));
  const stored = new Float64Array(bytesOf(stratum.coefficients));
  const stride = stored.length / deltas.length;
  // Log odds have no unit.
  const units = deltas.map((delta, knot) => (events[knot] ? 1 : unitAt(delta)));
  const coefficients = stored.map((beta, i) => beta / units[Math.floor(i / stride)]);
  const ends = [...coefficients.slice(0, stride), ...coefficients.slice(-stride)].map(Math.abs);
  const largest = x.map((_, j) => Math.max(...ends.filter((_, i) => i % x.length === j)));
  const tie = model.tie * (1 + dot(x.map(Math.abs), largest, 0));
  return { predictors: curvesOf(x, deltas.map(pointOf), coefficients), tie };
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
