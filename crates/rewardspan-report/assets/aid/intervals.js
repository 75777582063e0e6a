// Uncertainty from the stored bootstrap replicates, by the rules of `rewardspan advise`.

import { bytesOf, curvesOf, isDetermined, meansOf, model, valueAt } from "./model.js";

/** An interval is withheld if a smaller share of the replicates can estimate it. */
const ENOUGH = 0.9;
const STEPS = Array.from({ length: 51 }, (_, i) => i / 50);

/**
 * @param {Advice} advice
 * @returns {Interval | undefined}
 */
export function intervalsOf({ stage, stratum, x, predictors, q }) {
  if (stratum.replicates.length === 0) return undefined;
  /** @type {(a: Curves, sign: number, b: Curves) => Curves} */
  const add = ({ points, byArm }, sign, b) => ({
    points,
    byArm: byArm.map((a, arm) => Float64Array.from(a, (value, k) => value + sign * b.byArm[arm][k])),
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
 * @param {Advice} advice
 * @param {Interval} interval
 * @param {number} arm
 */
export const isAlwaysBehind = ({ spans }, interval, arm) =>
  spans.every(({ from, to, arms }) =>
    STEPS.every((point) => point < from || point > to || (interval(arms[0], arm, point)?.[0] ?? 0) > 0),
  );

/**
 * Where the best arm's lead over some other has an interval that reaches 0, or has none.
 * @param {Advice} advice
 * @param {Interval} interval
 */
export function undecidedSpans({ spans, estimable }, interval) {
  /** @type {{from: number, to: number}[]} */
  const undecided = [];
  for (const { from, to, arms } of estimable.length > 1 ? spans : []) {
    const others = estimable.filter((arm) => arm !== arms[0]);
    const points = [from, ...STEPS.filter((point) => from < point && point < to), to];
    const margins = points.map((point) =>
      arms.length > 1
        ? 0
        : Math.min(...others.map((arm) => interval(arms[0], arm, point)?.[0] ?? 0)),
    );
    for (let i = 0; i + 1 < points.length; i++) {
      const [first, last] = [margins[i], margins[i + 1]];
      if (first > 0 && last > 0) continue;
      const crossing = points[i] + ((points[i + 1] - points[i]) * first) / (first - last);
      const span = {
        from: first > 0 ? crossing : points[i],
        to: last > 0 ? crossing : points[i + 1],
      };
      const before = undecided.at(-1);
      if (before && span.from - before.to < model.narrow) before.to = span.to;
      else undecided.push(span);
    }
  }
  return undecided;
}
