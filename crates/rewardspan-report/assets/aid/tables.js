// The rows of the aid's two tables.

import { bestAt, exclusion } from "./answer.js";
import { element } from "./form.js";
import { deltaOf, model, pieceOf, unitAt, valueAt } from "./model.js";
import { significant } from "./wording.js";

/** A slope is taken over at least this width, so that rounding cannot move it. */
const SLOPE_WIDTH = 1e-6;

/** A mean that is past a bound by less than this share of the outcome's size is on it. */
const ROUNDING = 1e-6;

/** @type {(words: string[], numbers: (string | undefined)[]) => HTMLElement} */
const row = (words, numbers) =>
  element(
    "tr",
    {},
    ...words.map((word) => element("td", {}, word)),
    ...numbers.map((number) =>
      element(
        "td",
        { className: number === undefined ? "number impossible" : "number" },
        number ?? "–",
      ),
    ),
  );

/**
 * One outcome's column of means, in the units in which the preference is asked for. Least squares
 * can put a mean past what any patient can have, and such a mean is not shown.
 * @param {Outcome} outcome
 * @param {number[]} means
 * @param {number} size
 */
function columnOf({ per, many, bounds }, means, size) {
  const [least, most] = (!model.onlyContrasts && bounds) || [-Infinity, Infinity];
  const values = means.map((mean) => (model.onlyContrasts ? mean - means[0] : mean));
  const isPossible = (/** @type {number} */ value) =>
    Math.max(least - value, value - most) <= ROUNDING * size;
  const largest = per * Math.max(ROUNDING * size, ...values.filter(isPossible).map(Math.abs));
  const power = Math.floor(Math.log10(largest));
  const decimals =
    per > 1 ? Math.min(3, Math.max(1, 1 - power)) : Math.min(20, Math.max(0, 2 - power));
  const { format } = new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    signDisplay: model.onlyContrasts ? "exceptZero" : "negative",
    useGrouping: false,
  });
  const unit = per > 1 ? ` ${many}` : "";
  return values.map((value) => (isPossible(value) ? format(per * value) + unit : undefined));
}

/**
 * Each arm's two expected outcomes, if the page can tell them.
 *
 * Between two knots the later decisions do not change, so there Q is the mixture of the outcomes
 * that those decisions lead to. The ends of its line are those outcomes.
 * @param {Advice} advice
 * @param {number | undefined} point
 */
export function outcomeRows({ stage, estimable, q }, point) {
  const { points, byArm } = q;
  const bends = points.length > 2;
  if (bends && (point === undefined || !model.isExact)) return [];
  let low = pieceOf(points, point ?? 0);
  let high = low + 1;
  while (points[high] - points[low] < SLOPE_WIDTH) high + 1 < points.length ? high++ : low--;
  const columns = model.outcomes.map((outcome, end) => {
    const share = (end - points[low]) / (points[high] - points[low]);
    const mean = (/** @type {number} */ arm) =>
      outcome.sign * model.sizes[end] * ((1 - share) * byArm[arm][low] + share * byArm[arm][high]);
    return columnOf(outcome, estimable.map(mean), model.sizes[end]);
  });
  return estimable.map((arm, i) => row([stage.arms[arm]], [columns[0][i], columns[1][i]]));
}

/**
 * Each arm's Q at one preference, and how far it is behind the best.
 * @param {Answer} answer
 * @param {number} point
 */
export function qRows(answer, point) {
  const { stage, estimable, interval } = answer;
  const [best, unit] = [bestAt(answer, point), unitAt(deltaOf(point))];
  const q = (/** @type {number} */ arm) => unit * valueAt(answer.q, arm, point);
  return stage.arms.map((name, arm) => {
    const hasQ = estimable.includes(arm);
    const isCompared = hasQ && arm !== best[0];
    const numbers = [
      hasQ ? significant(q(arm), 4) : "",
      isCompared ? significant(best.includes(arm) ? 0 : q(best[0]) - q(arm)) : "",
    ];
    if (interval) {
      const ends = interval(best[0], arm, point)?.map((end) => significant(unit * end));
      numbers.push(isCompared ? (ends?.join(" to ") ?? "withheld") : "");
    }
    return row([name, best.includes(arm) ? "best" : exclusion(answer, arm)], numbers);
  });
}
