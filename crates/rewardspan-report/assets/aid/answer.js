// The answer in sentences.

import { element } from "./form.js";
import { isAlwaysBehind } from "./intervals.js";
import { deltaOf, model } from "./model.js";
import { condition, listed, named, worth } from "./wording.js";

/**
 * Keeps a range's exact ends for programs that read the page.
 * @param {HTMLElement} sentence
 * @param {{from: number, to: number}} span
 */
function withEnds(sentence, { from, to }) {
  Object.assign(sentence.dataset, { from: deltaOf(from), to: deltaOf(to) });
  return sentence;
}

/**
 * A sentence for each range.
 * @param {Answer} answer
 */
export function choices({ stage, spans, undecided }) {
  const sentences = spans.map((span) => {
    const name = element("strong", {}, named(stage, span.arms, "or"));
    const tie = span.arms.length > 1 ? ", which tie," : "";
    const isOpen = !tie && undecided.some(({ from, to }) => from <= span.from && span.to <= to);
    const verb = isOpen ? "The best estimate is " : "Choose ";
    return withEnds(element("li", {}, verb, name, `${tie} ${condition(span)}.`), span);
  });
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
 * Where the data cannot decide, and the arms that are never the choice.
 * @param {Answer} answer
 */
export function reservations(answer) {
  const { stage, interval, undecided } = answer;
  const doubts = undecided.map((span) => {
    const pairs = [...new Set(span.pairs.map(([best]) => best))].map((best) => {
      const rivals = span.pairs.filter(([first]) => first === best).map(([, rival]) => rival);
      return `${stage.arms[best]} from ${named(stage, rivals, "or")}`;
    });
    const text = `The data cannot ${span.pairs.length > 1 ? "always " : ""}tell ${pairs.join(", or ")} ${condition(span)}.`;
    return withEnds(element("p", { className: "caution undecided" }, text), span);
  });
  const reasonOf = (/** @type {number} */ arm) => {
    const reason = exclusion(answer, arm);
    return reason === "never best" && isAlwaysBehind(answer, arm) ? "behind" : reason;
  };
  const exclusions = Object.entries({
    behind: `Dominated, with ${model.level} confidence at every preference`,
    "never best": interval
      ? "Dominated in the estimates, though the data cannot rule out being the best"
      : "Dominated in the point estimates, which may be chance",
    closed: "Closed to this patient",
    "not estimable": "Not estimable, since too few similar patients received it",
  }).flatMap(([reason, words]) => {
    const arms = [...stage.arms.keys()].filter((arm) => reasonOf(arm) === reason);
    return arms.length > 0 ? [element("li", {}, `${words}: ${named(stage, arms, "and")}.`)] : [];
  });
  return element("div", {}, ...doubts, element("ul", {}, ...exclusions));
}

/**
 * The arms that are best at one preference.
 * @param {Advice} advice
 * @param {number} point
 */
export const bestAt = ({ spans }, point) => (spans.find(({ to }) => point <= to) ?? spans[0]).arms;

/**
 * The sentence for one preference.
 * @param {Answer} answer
 * @param {number} point
 */
export function choiceAt(answer, point) {
  const { stage, estimable, interval } = answer;
  const best = bestAt(answer, point);
  const isClose = (/** @type {number} */ arm) =>
    interval && !best.includes(arm) && (interval(best[0], arm, point)?.[0] ?? 0) <= 0;
  const rivals = estimable.filter(isClose).map((arm) => stage.arms[arm]);
  return [
    `If ${worth(point)}, the best estimate is `,
    element("strong", {}, named(stage, best, "or")),
    rivals.length > 0 ? `, but the data cannot tell it from ${listed(rivals, "or")}.` : ".",
  ];
}
