// Uncertainty from the stored spreads, by the rules of `rewardspan advise`.

import { bytesOf, dot, isDetermined, model, pieceOf, valueAt } from "./model.js";

/** A variance below this share of its terms' is all that is left where they cancel. */
const CANCELLED = 1e-10;

/**
 * @param {Advice} advice
 * @returns {Interval | undefined}
 */
export function intervalsOf(advice) {
  if (!model.hasIntervals) return undefined;
  const { stage, stratum, x, q } = advice;
  const known = stratum.spreads.filter(({ unknown }) => isDetermined(stage, unknown, x, 0));
  const byArms = new Map(
    known.map((spread) => [String(spread.arms), { ...spread, ...errorsOf(advice, spread) }]),
  );
  return (a, b, point) => {
    const found = byArms.get(String([Math.min(a, b), Math.max(a, b)]));
    if (!found) return undefined;
    const { points, quantile, errors, correlation } = found;
    const piece = pieceOf(points, point);
    const share = (point - points[piece]) / (points[piece + 1] - points[piece] || 1);
    const [from, to] = [(1 - share) * errors[piece], share * errors[piece + 1]];
    const error = Math.sqrt(Math.abs(from ** 2 + 2 * correlation * from * to + to ** 2));
    const gap = valueAt(q, a, point) - valueAt(q, b, point);
    return error > 0 ? [gap - quantile * error, gap + quantile * error] : undefined;
  };
}

/**
 * A patient's standard error at each of a spread's points, and the correlation between neighbours.
 * @param {Advice} advice
 * @param {Spread} spread
 */
function errorsOf({ stage, x, last }, { arms, factors, correlations }) {
  if (!correlations || !last)
    return { errors: factors.map((factor) => standardError(factor, x)), correlation: 1 };
  const own = factors.map((factor, k) => {
    const { bound } = stage.links[k];
    if (bound === null) return standardError(factor, x);
    const steepest = bound / model.sizes[k] / 4;
    const [a, b] = arms.map((arm) => steepest / Math.cosh(last.marginals[arm][k] / 2) ** 2);
    return standardError(
      factor,
      [a, a - b].flatMap((slope) => x.map((xj) => slope * xj)),
    );
  });
  const [first, second] = last.weights.map((weights) => own.map((error, k) => weights[k] * error));
  /** @type {(a: number[], b: number[]) => number} */
  const covariance = (a, b) =>
    dot(
      a,
      correlations.map((row) => dot(b, row, 0)),
      0,
    );
  const errors = [first, second].map((end) => Math.sqrt(Math.abs(covariance(end, end))));
  const correlation = covariance(first, second) / (errors[0] * errors[1]) || 0;
  return { errors, correlation: Math.min(Math.max(correlation, -1), 1) };
}

/**
 * It is 0 where outcomes never varied.
 * @param {string} factor
 * @param {number[]} gradient
 */
function standardError(factor, gradient) {
  const columns = new Float32Array(bytesOf(factor));
  let variance = 0;
  for (let c = 0; c * gradient.length < columns.length; c++)
    variance += dot(gradient, columns, c) ** 2;
  const terms = columns.reduce((sum, c, i) => sum + (c * gradient[i % gradient.length]) ** 2, 0);
  return variance > CANCELLED * terms ? Math.sqrt(variance) : 0;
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
  /** @type {Stretch[]} */
  const undecided = [];
  for (const { from, to, arms } of spans) {
    const [best, others] = [arms[0], estimable.filter((arm) => arm !== arms[0])];
    const points = [from, ...model.steps.filter((point) => from < point && point < to), to];
    const lowAt = (/** @type {number} */ point) => {
      const lows = others.map((arm) => (arms.includes(arm) ? 0 : interval(best, arm, point)?.[0]));
      return Math.min(...lows.map((low) => low ?? 0));
    };
    const lows = points.map(lowAt);
    for (let i = 0; i + 1 < points.length; i++) {
      const [first, last] = [lows[i], lows[i + 1]];
      if (first > 0 && last > 0) continue;
      const crossing = points[i] + ((points[i + 1] - points[i]) * first) / (first - last);
      const start = first > 0 ? crossing : points[i];
      if (start - (undecided.at(-1)?.to ?? -1) >= model.narrow)
        undecided.push({ from: start, to: start });
      undecided[undecided.length - 1].to = last > 0 ? crossing : points[i + 1];
    }
  }
  return undecided.filter(({ from, to }) => to - from >= model.narrow);
}
