// Numbers as people type them.

import { significant } from "./wording.js";

const NUMBER = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;

/** The mark in `1,100` or `1.100` sets off thousands in some countries, and decimals in others. */
const TWO_READINGS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;

/**
 * What was typed, or else what is wrong with it. An empty box gives neither.
 * @param {string} typed
 * @param {(number: number) => boolean} isPlausible
 * @returns {{number?: number, fault?: string}}
 */
export function readNumber(typed, isPlausible) {
  const text = typed.trim().replace("−", "-");
  if (text === "") return {};
  const number = Number(text.replace(",", "."));
  if (!NUMBER.test(text) || !Number.isFinite(number))
    return { fault: "Type a number such as 1500 or 1.5, with no thousands mark." };
  const whole = Number(text.replace(/[.,]/, ""));
  if (!TWO_READINGS.test(text) || !isPlausible(whole)) return { number };
  return { fault: `Do you mean ${whole} or ${typedAs(number)}? Type one of those.` };
}

/**
 * A number as it can be typed with only one reading.
 * @param {number} number
 */
export const typedAs = (number) => significant(number, 15).replace(TWO_READINGS, "$&0");
