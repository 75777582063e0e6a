// The answer in sentences. Only an arm that the intervals put ahead of all others is one to choose.

import { element } from "./form.js";
import { isAlwaysBehind } from "./intervals.js";
import { counted, deltaOf, model } from "./model.js";
import { condition, listed, named, rates } from "./wording.js";

/**
 * A stretch's exact ends in δ, for programs that read the page.
 * @param {Stretch} stretch
 */
const endsOf = ({ from, to }) => ({ from: deltaOf(from), to: deltaOf(to) });

/**
 * The parts of a range in which the data decide.
 * @param {Answer} answer
 * @param {Stretch} range
 */
function decidedIn({ open, estimable, interval, undecided }, range) {
  if (estimable.length < open.length) return [];
  const starts = [0, ...undecided.map(({ to }) => to)];
  const gaps = starts.map((start, i) => ({
    from: Math.max(start, range.from),
    to: Math.min(undecided[i]?.from ?? 1, range.to),
  }));
  return gaps.filter(({ from, to }) => interval && to - from >= model.narrow);
}

/**
 * A sentence for each range.
 * @param {Answer} answer
 */
export function choices(answer) {
  const sentences = answer.spans.map((span) => {
    if (counted === 1) return element("li", {}, ...choiceAt(answer, 0));
    const name = element("strong", {}, named(answer.stage, span.arms, "or"));
    const tie = span.arms.length > 1 ? ", which tie," : "";
    const decided = decidedIn(answer, span);
    const isClear = decided.some(({ from, to }) => from === span.from && to === span.to);
    // Bare numbers will do where the sentence has just said what they count.
    const where = isClear ? [] : decided.map(answer.spans.length > 1 ? rates : condition);
    return element(
      "li",
      {},
      isClear ? "Choose " : "The best estimate is ",
      name,
      `${tie} ${condition(span)}.`,
      where.length > 0 ? ` The data are clear about this ${listed(where, "and")}.` : "",
    );
  });
  for (const [i, span] of answer.spans.entries()) Object.assign(sentences[i].dataset, endsOf(span));
  return element("ul", { className: "verdict" }, ...sentences);
}

/**
 * Why an arm is never the choice, if it is not.
 * @param {Advice} advice
 * @param {number} arm
 */
export function exclusion({ open, estimable, spans }, arm) {
  if (!open.includes(arm)) return "closed";
  if (!estimable.includes(arm)) return "not estimable";
  return spans.some(({ arms }) => arms.includes(arm)) ? "" : "never best";
}

/**
 * Whether the data decide, and the arms that are never the choice.
 * @param {Answer} answer
 */
export function reservations(answer) {
  const { stage, interval, undecided } = answer;
  const isNeverClear = decidedIn(answer, { from: 0, to: 1 }).length === 0;
  const doubt = element(
    "p",
    { className: "caution", id: "undecided" },
    !interval
      ? "These are estimates with no measure of their uncertainty, and may be chance."
      : `${isNeverClear ? "For this patient" : "Outside the clear ranges"}, the data cannot tell which treatment is best.`,
  );
  doubt.dataset.ranges = JSON.stringify(undecided.map(endsOf));
  // With one outcome, the answer itself has said how the other arms stand.
  doubt.hidden = counted === 1 && Boolean(interval);
  const reasonOf = (/** @type {number} */ arm) => {
    const reason = exclusion(answer, arm);
    if (reason === "never best" && counted === 1) return "";
    return reason === "never best" && isAlwaysBehind(answer, arm) ? "behind" : reason;
  };
  const given = counted > 2 ? ", given the worths above" : "";
  const exclusions = Object.entries({
    behind: `Clearly worse than the best, with ${model.level} confidence at every preference${given}`,
    "never best": interval
      ? `Never the best estimate${given}, though the data cannot rule it out`
      : `Never the best estimate${given}`,
    closed: "Closed to this patient",
    "not estimable": "Not estimable, since too few similar patients received it",
  }).flatMap(([reason, words]) => {
    const arms = [...stage.arms.keys()].filter((arm) => reasonOf(arm) === reason);
    return arms.length > 0 ? [element("li", {}, `${words}: ${named(stage, arms, "and")}.`)] : [];
  });
  const doubts = undecided.length === 0 && !isNeverClear ? [] : [doubt];
  return element("div", {}, ...doubts, element("ul", {}, ...exclusions));
}

/**
 * The arms that are best at one preference.
 * @param {Advice} advice
 * @param {number} point
 */
export const bestAt = ({ spans }, point) => (spans.find(({ to }) => point <= to) ?? spans[0]).arms;

/**
 * The best arm at one preference, the arms that are clearly worse, and the rest.
 * @param {Answer} answer
 * @param {number} point
 */
export function choiceAt(answer, point) {
  const { stage, open, estimable, interval } = answer;
  const best = bestAt(answer, point);
  const others = estimable.filter((arm) => !best.includes(arm));
  const worse = others.filter((arm) => (interval?.(best[0], arm, point)?.[0] ?? 0) > 0);
  const close = others.filter((arm) => interval && !worse.includes(arm));
  const isClear = worse.length === open.length - 1;
  const verb = isClear ? "Choose " : "The best estimate is ";
  return [
    counted > 1 ? `At your preference, ${verb.toLowerCase()}` : verb,
    element("strong", {}, named(stage, best, "or")),
    close.length > 0 ? `, but the data cannot tell it from ${named(stage, close, "or")}.` : ".",
    worse.length > 0
      ? ` ${named(stage, worse, "and")} ${worse.length > 1 ? "are" : "is"} clearly worse.`
      : "",
  ];
}
