// The boxes in which a patient says what each outcome is worth in the first.

import { byId, counted, model, pointOfRate, shownPer } from "./model.js";
import { readNumber, typedAs } from "./numbers.js";
import { placeOf, rateAt } from "./plots.js";
import { watchSlider } from "./slider.js";
import { bargain, significant, worth } from "./wording.js";

/** @param {string} id */
const boxOf = (id) => /** @type {HTMLInputElement} */ (byId(id));

const slider = boxOf("slider");

/** A further outcome has a box only in a model of one stage. */
const asked = [...model.outcomes.keys()].filter((k) => boxOf(`worth-${k}`));

/**
 * Outcome `k`'s rate is whatever its box holds now, so no earlier one can linger.
 * @param {string} id
 * @param {number} k
 */
function readRate(id, k) {
  const typed = boxOf(id).value.trim();
  const isPlausible = (/** @type {number} */ rate) =>
    rate <= 100 * shownPer(k) * model.typicalRates[k];
  const { number, fault } =
    typed === "∞" && k === 1 ? { number: Infinity } : readNumber(typed, isPlausible);
  const rate = number !== undefined && number >= 0 ? Math.abs(number) : undefined;
  const isInvalid = rate === undefined && typed !== "";
  boxOf(id).ariaInvalid = String(isInvalid);
  byId(`${id}-hint`).textContent = isInvalid ? (fault ?? "It cannot be negative.") : "";
  byId(`${id}-said`).textContent = rate === undefined ? "" : bargain(model.outcomes[k], rate);
  return rate;
}

/** The point that the second outcome's rate stands for. With one outcome, any point will do. */
export function readPreference() {
  if (counted === 1) return 0;
  const rate = readRate("rate", 1);
  slider.classList.toggle("unset", rate === undefined);
  slider.ariaValueText =
    rate === undefined ? "no preference given" : worth(model.outcomes[1], rate);
  return rate === undefined ? undefined : pointOfRate(rate);
}

/** By outcome, its worth as the data count it, which is NaN for an empty box and 0 unless it is a further one. */
export const readWorths = () =>
  model.outcomes.map(({ worth = 0 }, k) =>
    asked.includes(k) ? (readRate(`worth-${k}`, k) ?? NaN) / shownPer(k) : worth,
  );

function placeThumb() {
  const point = readPreference();
  slider.valueAsNumber = point === undefined ? 0.5 : placeOf(point);
}

/** Forgets the patient's preference, and goes back to the model's own worths. */
export function clearPreference() {
  for (const k of asked)
    boxOf(`worth-${k}`).value = typedAs(shownPer(k) * (model.outcomes[k].worth ?? 0));
  if (counted === 1) return;
  boxOf("rate").value = "";
  placeThumb();
}

/**
 * Keeps the second outcome's box and the slider in step, and calls `changed` whenever they change.
 * @param {() => void} changed
 */
export function watchPreference(changed) {
  boxOf("rate").addEventListener("input", () => {
    placeThumb();
    changed();
  });
  const slide = () => {
    boxOf("rate").value = significant(rateAt(slider.valueAsNumber), 2);
    changed();
  };
  watchSlider(slider, slide, placeThumb);
}
