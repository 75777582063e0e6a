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
    known.map((spread) => [String(spread.arms), { spread, errors: errorsOf(advice, spread) }]),
  );
  return (a, b, point) => {
    const found = byArms.get(String([Math.min(a, b), Math.max(a, b)]));
    if (!found) return undefined;
    const { points, quantile, correlation } = found.spread;
    const piece = pieceOf(points, point);
    const share = (point - points[piece]) / (points[piece + 1] - points[piece] || 1);
    const [from, to] = [(1 - share) * found.errors[piece], share * found.errors[piece + 1]];
    const error = Math.sqrt(Math.abs(from ** 2 + 2 * (correlation ?? 1) * from * to + to ** 2));
    const gap = valueAt(q, a, point) - valueAt(q, b, point);
    return error > 0 ? [gap - quantile * error, gap + quantile * error] : undefined;
  };
}

/**
 * A patient's standard error at each of a spread's points. It is 0 where outcomes never varied.
 * @param {Advice} advice
 * @param {Spread} spread
 */
function errorsOf({ stage, x, predictors }, { arms, factors }) {
  return factors.map((factor, place) => {
    const event = stage.events[place] ?? null;
    let gradient = x;
    if (event !== null) {
      const [a, b] = arms.map((arm) => {
        const steepest = event / model.sizes[place] / 4;
        return steepest / Math.cosh(predictors.byArm[arm][place] / 2) ** 2;
      });
      gradient = [a, a - b].flatMap((slope) => x.map((xj) => slope * xj));
    }
    const columns = new Float32Array(bytesOf(factor));
    let variance = 0;
    for (let c = 0; c * gradient.length < columns.length; c++)
      variance += dot(gradient, columns, c) ** 2;
    const terms = columns.reduce((sum, c, i) => sum + (c * gradient[i % gradient.length]) ** 2, 0);
    return variance > CANCELLED * terms ? Math.sqrt(variance) : 0;
  });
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
