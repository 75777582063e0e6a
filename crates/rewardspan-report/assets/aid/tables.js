// The rows of the aid's two tables.

import { bestAt, exclusion } from "./answer.js";
import { element } from "./form.js";
import { counted, deltaOf, model, pieceOf, unitAt, valueAt } from "./model.js";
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
 * @param {number} k
 * @param {number[]} means
 * @param {number[]} totals The same with those of its rivals, if it is one of several competing events.
 */
function columnOf(k, means, totals) {
  const [{ per, many, bounds }, slack] = [model.outcomes[k], ROUNDING * model.sizes[k]];
  const [least, most] = (!model.onlyContrasts && bounds) || [-Infinity, Infinity];
  const values = means.map((mean) => (model.onlyContrasts ? mean - means[0] : mean));
  const isPossible = means.map((mean, i) => Math.max(least - mean, totals[i] - most) <= slack);
  const largest = per * Math.max(slack, ...values.filter((_, i) => isPossible[i]).map(Math.abs));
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
  return values.map((value, i) => (isPossible[i] ? format(per * value) + unit : undefined));
}

/**
 * By outcome and then arm, the scaled means that an earlier stage can tell.
 *
 * Between two knots the later decisions do not change, so there Q is the mixture of the outcomes
 * that those decisions lead to. The ends of its line are those outcomes, but further ones that
 * have any worth are mixed into the first.
 * @param {Advice} advice
 * @param {number | undefined} point
 */
function meansAtEnds({ q: { points, byArm }, worths }, point) {
  if (points.length > 2 && (point === undefined || !model.isExact)) return [];
  let low = pieceOf(points, point ?? 0);
  let high = low + 1;
  while (points[high] - points[low] < SLOPE_WIDTH) high + 1 < points.length ? high++ : low--;
  return model.ends.slice(0, counted).map((size, end) => {
    if (end === 0 && worths.some((worth) => worth > 0)) return undefined;
    const share = (end - points[low]) / (points[high] - points[low]);
    return byArm.map(
      (own) => (size / model.sizes[end]) * ((1 - share) * own[low] + share * own[high]),
    );
  });
}

/**
 * Each arm's expected outcomes, and the places of those that the page can tell.
 * @param {Advice} advice
 * @param {number | undefined} point
 */
export function expectations(advice, point) {
  const { stage, estimable, last } = advice;
  const scaled = last
    ? model.outcomes.map((_, k) => last.means.map((own) => own[k]))
    : meansAtEnds(advice, point);
  const means = model.outcomes.map(({ sign }, k) =>
    estimable.map((arm) => sign * model.sizes[k] * (scaled[k]?.[arm] ?? 0)),
  );
  const told = [...model.outcomes.keys()].filter((k) => scaled[k]);
  const columns = told.map((k) => {
    const { rivals } = model.stages[model.stages.length - 1].links[k];
    const totals = means[k].map((own, i) =>
      rivals.reduce((sum, j) => sum + Math.max(means[j][i], 0), own),
    );
    return columnOf(k, means[k], totals);
  });
  const rows = estimable.map((arm, i) =>
    row(
      [stage.arms[arm]],
      columns.map((column) => column[i]),
    ),
  );
  return { told, rows };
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
