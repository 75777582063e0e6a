// Numbers and exchange rates in words, addressed to the patient.

import { model, rateOf } from "./model.js";

const [first, second] = model.outcomes;

/**
 * A number in plain decimals, however small or large.
 * @param {number} number
 * @param {number} digits
 */
export const significant = (number, digits = 3) =>
  (number + 0).toLocaleString("en", { maximumSignificantDigits: digits, useGrouping: false });

/**
 * @param {string[]} items
 * @param {string} conjunction
 */
export function listed(items, conjunction) {
  if (items.length < 2) return items.join("");
  return `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

/** @type {(stage: Stage, arms: number[], conjunction: string) => string} */
export const named = (stage, arms, conjunction) =>
  listed(
    arms.map((arm) => stage.arms[arm]),
    conjunction,
  );

/** @param {string} number */
const amount = (number) => (number === "1" ? first.one : `${number} ${first.many}`);

/**
 * What one preference means.
 * @param {number} point
 */
export function worth(point) {
  if (point === 0 || point === 1) return `only ${model.outcomes[point].name} counts`;
  return `${second.one} is worth ${amount(significant(rateOf(point)))}`;
}

/**
 * The clause that follows "Choose B", with as many digits as tell the two rates apart.
 * @param {{from: number, to: number}} span
 */
export function condition({ from, to }) {
  if (from === 0 && to === 1) return `however you weigh ${second.name} against ${first.name}`;
  let digits = 3;
  while (digits < 16 && significant(rateOf(from), digits) === significant(rateOf(to), digits)) {
    digits++;
  }
  const [low, high] = [from, to].map((point) => significant(rateOf(point), digits));
  if (from === 0) return `if ${second.one} is worth less to you than ${amount(high)}`;
  if (to === 1) return `if ${second.one} is worth more to you than ${amount(low)}`;
  return `if ${second.one} is worth between ${low} and ${high} ${first.many} to you`;
}
