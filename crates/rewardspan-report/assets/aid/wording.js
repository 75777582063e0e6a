// Numbers and exchange rates in words, addressed to the patient.

import { counted, model, rateOf } from "./model.js";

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

/** @param {Outcome} outcome */
export const oneBetter = ({ gain, one }) => gain + one;

/**
 * A preference, said back as the most that the patient would pay for one unit of an outcome.
 * @param {Outcome} outcome
 * @param {number} rate
 */
export function bargain(outcome, rate) {
  if (rate === 0 || rate === Infinity) return `For this advice, ${worth(outcome, rate)}.`;
  const price = first.loss + amount(significant(rate, 6));
  return `In return for ${oneBetter(outcome)}, you would ${price}, and no more.`;
}

/**
 * What a rate means.
 * @param {Outcome} outcome
 * @param {number} rate
 */
export function worth(outcome, rate) {
  if (rate === 0) return `${outcome.name} does not count`;
  if (rate === Infinity) return `only ${outcome.name} counts`;
  return `${oneBetter(outcome)} is worth as much as ${first.gain}${amount(significant(rate))}`;
}

/**
 * The rates at both ends, with as many digits as tell them apart.
 * @param {Stretch} stretch
 */
function ratesOf({ from, to }) {
  let digits = 3;
  while (digits < 16 && significant(rateOf(from), digits) === significant(rateOf(to), digits)) {
    digits++;
  }
  return [from, to].map((point) => significant(rateOf(point), digits));
}

/**
 * The clause that follows "Choose B".
 * @param {Stretch} stretch
 */
export function condition(stretch) {
  const [{ from, to }, [low, high]] = [stretch, ratesOf(stretch)];
  if (from === 0 && to === 1)
    return counted > 2
      ? `whatever ${oneBetter(second)} is worth to you`
      : "whatever your preference";
  const start = `if ${oneBetter(second)} is worth`;
  if (from === 0) return `${start} less to you than ${first.gain}${amount(high)}`;
  if (to === 1) return `${start} more to you than ${first.gain}${amount(low)}`;
  return `${start} as much to you as ${first.gain}between ${low} and ${high} ${first.many}`;
}

/**
 * Some rates alone: `below 4.2`, `from 5 to 7` or `above 12`.
 * @param {Stretch} stretch
 */
export function rates(stretch) {
  const [low, high] = ratesOf(stretch);
  if (stretch.from === 0) return `below ${high}`;
  return stretch.to === 1 ? `above ${low}` : `from ${low} to ${high}`;
}
