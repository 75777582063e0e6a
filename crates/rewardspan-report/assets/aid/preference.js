// The box and the slider in which a patient says what one outcome is worth in another.

import { byId, model, pointOfRate, typicalRate } from "./model.js";
import { readNumber } from "./numbers.js";
import { placeOf, rateAt } from "./plots.js";
import { bargain, significant, worth } from "./wording.js";

/** A finger that has gone this many pixels is dragging or scrolling, and no longer tapping. */
const TAP = 8;

const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const rateField = /** @type {HTMLInputElement} */ (byId("rate"));

/** The preference is whatever its box holds now, so no earlier one can linger. */
export function readPreference() {
  const typed = rateField.value.trim();
  const { number, fault } =
    typed === "∞" ? { number: Infinity } : readNumber(typed, (rate) => rate <= 100 * typicalRate);
  const rate = number !== undefined && number >= 0 ? Math.abs(number) : undefined;
  const point = rate === undefined ? undefined : pointOfRate(rate);
  const isInvalid = rate === undefined && typed !== "";
  rateField.ariaInvalid = String(isInvalid);
  byId("rate-hint").textContent = isInvalid ? (fault ?? "It cannot be negative.") : "";
  byId("said").textContent = rate === undefined ? "" : bargain(model.outcomes[1], rate);
  slider.classList.toggle("unset", point === undefined);
  slider.ariaValueText = point === undefined ? "no preference given" : worth(point);
  return point;
}

function placeThumb() {
  const point = readPreference();
  slider.valueAsNumber = point === undefined ? 0.5 : placeOf(point);
}

export function clearPreference() {
  rateField.value = "";
  placeThumb();
}

/**
 * Keeps the box and the slider in step, and calls `changed` whenever the preference does.
 * @param {() => void} changed
 */
export function watchPreference(changed) {
  const slide = () => {
    rateField.value = significant(rateAt(slider.valueAsNumber), 2);
    changed();
  };
  rateField.addEventListener("input", () => {
    placeThumb();
    changed();
  });

  // A browser moves the thumb before it knows that a finger is scrolling the page. So the thumb
  // counts only once the finger has gone sideways, or has lifted where it landed.
  /** @type {{x: number, y: number, thumb: string, gesture: "tap" | "drag" | "scroll"} | undefined} */
  let finger;
  slider.addEventListener("pointerdown", ({ pointerType, clientX: x, clientY: y }) => {
    finger = pointerType === "touch" ? { x, y, thumb: slider.value, gesture: "tap" } : undefined;
  });
  slider.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (finger?.gesture !== "tap") return;
    const [across, down] = [clientX - finger.x, clientY - finger.y].map(Math.abs);
    if (Math.max(across, down) > TAP) finger.gesture = across > down ? "drag" : "scroll";
  });
  slider.addEventListener("pointercancel", () => {
    if (finger?.gesture === "tap") finger.gesture = "scroll";
  });
  // A press on the thumb of an unset slider moves nothing, and so fires no input.
  const isUnset = () => slider.classList.contains("unset");
  const lift = (/** @type {TouchEvent} */ { type }) => {
    const hasCounted = type === "touchend" && finger?.gesture !== "scroll";
    if (hasCounted && (isUnset() || slider.value !== finger?.thumb)) slide();
    else placeThumb();
    finger = undefined;
  };
  slider.addEventListener("touchend", lift);
  slider.addEventListener("touchcancel", lift);
  slider.addEventListener("click", () => isUnset() && slide());
  slider.addEventListener("input", () => (!finger || finger.gesture === "drag") && slide());
}
