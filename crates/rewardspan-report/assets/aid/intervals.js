// Uncertainty from the stored bootstrap replicates, by the rules of `rewardspan advise`.

import { bytesOf, curvesOf, isDetermined, meansOf, model, valueAt } from "./model.js";

/** An interval is withheld if a smaller share of the replicates can estimate it. */
const ENOUGH = 0.9;

/**
 * @param {Advice} advice
 * @returns {Interval | undefined}
 */
export function intervalsOf({ stage, stratum, x, predictors, q }) {
  if (stratum.replicates.length === 0) return undefined;
  /** @type {(a: Curves, sign: number, b: Curves) => Curves} */
  const add = ({ points, byArm }, sign, b) => ({
    points,
    byArm: byArm.map((a, arm) =>
      Float64Array.from(a, (value, k) => value + sign * b.byArm[arm][k]),
    ),
  });
  const throughLinks = (/** @type {Curves} */ errors) =>
    stage.events.some(Boolean) ? add(meansOf(stage, add(predictors, 1, errors)), -1, q) : errors;
  const replicates = stratum.replicates.map(({ errors, nullSpace }) => ({
    nullSpace,
    errors: throughLinks(curvesOf(x, stage.grid, new Float32Array(bytesOf(errors)))),
  }));
  return (a, b, point) => {
    const usable = replicates.filter(({ nullSpace }) => isDetermined(stage, nullSpace, x, a, b));
    if (usable.length < ENOUGH * replicates.length) return undefined;
    const gap = (/** @type {Curves} */ curves) =>
      valueAt(curves, a, point) - valueAt(curves, b, point);
    const [upper, lower] = tails(Float64Array.from(usable, ({ errors }) => gap(errors)));
    return [gap(q) - upper, gap(q) - lower];
  };
}

/**
 * The upper and lower tail points. Errors that are too few to reach them give ±t·rms.
 * @param {Float64Array} errors
 */
function tails(errors) {
  const count = errors.length;
  const rank = Math.floor((count + 1) * model.tail + 1e-9) - 1;
  if (rank >= 0) return [errors.sort()[count - 1 - rank], errors[rank]];
  const t = model.student[count - 1];
  const reach = t * Math.sqrt(errors.reduce((sum, error) => sum + error * error, 0) / count);
  return [reach, -reach];
}

/**
 * Whether its intervals put an arm behind the best one at every preference.
 * @param {Answer} answer
 * @param {number} arm
 */
export const isAlwaysBehind = ({ spans, interval }, arm) =>
  spans.every(({ from, to, arms }) =>
    model.steps
      .filter((point) => from <= point && point <= to)
      .every((point) => (interval?.(arms[0], arm, point)?.[0] ?? 0) > 0),
  );

/**
 * Where the best arm's lead over some other has an interval that reaches 0, or has none.
 * @param {Advice} advice
 * @param {Interval} interval
 */
export function undecidedSpans({ spans, estimable }, interval) {
  /** @type {Undecided[]} */
  const undecided = [];
  for (const { from, to, arms } of spans) {
    const [best, others] = [arms[0], estimable.filter((arm) => arm !== arms[0])];
    const points = [from, ...model.steps.filter((point) => from < point && point < to), to];
    const lows = points.map((point) =>
      others.map((arm) => (arms.includes(arm) ? 0 : (interval(best, arm, point)?.[0] ?? 0))),
    );
    for (let i = 0; i + 1 < points.length; i++) {
      const [first, last] = [Math.min(...lows[i]), Math.min(...lows[i + 1])];
      if (first > 0 && last > 0) continue;
      const crossing = points[i] + ((points[i + 1] - points[i]) * first) / (first - last);
      const start = first > 0 ? crossing : points[i];
      if (start - (undecided.at(-1)?.to ?? -1) >= model.narrow)
        undecided.push({ from: start, to: start, pairs: [] });
      const span = undecided[undecided.length - 1];
      span.to = last > 0 ? crossing : points[i + 1];
      for (const rival of others.filter((_, k) => Math.min(lows[i][k], lows[i + 1][k]) <= 0)) {
        const isNew = span.pairs.every((pair) => !pair.includes(best) || !pair.includes(rival));
        if (isNew) span.pairs.push([best, rival]);
      }
    }
  }
  return undecided.filter(({ from, to }) => to - from >= model.narrow);
}
