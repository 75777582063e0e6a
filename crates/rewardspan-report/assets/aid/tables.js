// The rows of the aid's two tables.

import { bestAt, exclusion } from "./answer.js";
import { element } from "./form.js";
import { deltaOf, model, pieceOf, unitAt, valueAt } from "./model.js";
import { significant } from "./wording.js";

/** A slope is taken over at least this width, so that rounding cannot move it. */
const SLOPE_WIDTH = 1e-6;

/** @type {(words: string[], numbers: string[]) => HTMLElement} */
const row = (words, numbers) =>
  element(
    "tr",
    {},
    ...words.map((word) => element("td", {}, word)),
    ...numbers.map((number) => element("td", { className: "number" }, number)),
  );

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
  const columns = model.outcomes.map(({ sign, isChance: isYesOrNo, bounds }, end) => {
    const share = (end - points[low]) / (points[high] - points[low]);
    const own = (/** @type {number} */ arm) =>
      sign * model.sizes[end] * ((1 - share) * byArm[arm][low] + share * byArm[arm][high]);
    // Least squares can put a mean a little past what any patient can have.
    const [least, most] = bounds ?? [-Infinity, Infinity];
    const values = estimable.map((arm) =>
      model.onlyContrasts
        ? own(arm) - own(estimable[0])
        : Math.min(Math.max(own(arm), least), most),
    );
    const isChance = isYesOrNo || stage.events[end] === sign;
    const largest = Math.max(1e-6 * model.sizes[end], ...values.map(Math.abs));
    const decimals = Math.min(20, Math.max(0, 2 - Math.floor(Math.log10(largest))));
    const format = new Intl.NumberFormat("en", {
      style: isChance ? "percent" : "decimal",
      minimumFractionDigits: isChance ? 1 : decimals,
      maximumFractionDigits: isChance ? 1 : decimals,
      signDisplay: model.onlyContrasts ? "exceptZero" : "negative",
      useGrouping: false,
    });
    return values.map(format.format);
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
