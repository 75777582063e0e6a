// Uncertainty from the stored bootstrap replicates, by the rules of `rewardspan advise`.

import { bytesOf, curvesOf, isDetermined, model, pointOf, valueAt } from "./model.js";

/** An interval is withheld if a smaller share of the replicates can estimate it. */
const ENOUGH = 0.9;
const UNDECIDED_STEPS = 50;

/**
 * @param {Advice} advice
 * @returns {Interval | undefined}
 */
export function intervalsOf({ stage, stratum, x, q }) {
  if (stratum.replicates.length === 0) return undefined;
  const grid = stage.grid.map(pointOf);
  const replicates = stratum.replicates.map(({ errors, blind }) => ({
    blind,
    errors: curvesOf(x, grid, new Float32Array(bytesOf(errors))),
  }));
  return (a, b, point) => {
    const usable = replicates.filter(({ blind }) => isDetermined(stage, blind, x, a, b));
    if (usable.length < ENOUGH * replicates.length) return undefined;
    const gap = (/** @type {Curves} */ curves) =>
      valueAt(curves, a, point) - valueAt(curves, b, point);
    const [upper, lower] = tails(Float64Array.from(usable, ({ errors }) => gap(errors)));
    return [gap(q) - upper, gap(q) - lower];
  };
}

/**
 * The 97.5% and 2.5% points. Fewer than 39 errors do not reach that far, and give ±t·rms.
 * @param {Float64Array} errors
 */
function tails(errors) {
  const count = errors.length;
  const rank = Math.floor((count + 1) / 40) - 1;
  if (rank >= 0) return [errors.sort()[count - 1 - rank], errors[rank]];
  const t = 1.959964 + (2.372272 + (2.822499 + 2.55585 / count) / count) / count;
  const reach = t * Math.sqrt(errors.reduce((sum, error) => sum + error * error, 0) / count);
  return [reach, -reach];
}

/**
 * Where the best arm's lead over some other has an interval that reaches 0, or has none.
 * @param {Advice} advice
 * @param {Interval} interval
 */
export function undecidedSpans({ spans, estimable }, interval) {
  /** @type {{from: number, to: number}[]} */
  const undecided = [];
  const steps = Array.from({ length: UNDECIDED_STEPS }, (_, i) => i / UNDECIDED_STEPS);
  for (const { from, to, arms } of estimable.length > 1 ? spans : []) {
    const others = estimable.filter((arm) => arm !== arms[0]);
    const points = [from, ...steps.filter((point) => from < point && point < to), to];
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
