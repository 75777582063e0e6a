// A slider that a finger can scroll over.

/** A finger that has gone this many pixels is dragging or scrolling, and no longer tapping. */
const TAP = 8;

/**
 * Calls `slide` when somebody means to set the slider, and `restore` when it has moved by accident.
 * @param {HTMLInputElement} slider
 * @param {() => void} slide
 * @param {() => void} restore
 */
export function watchSlider(slider, slide, restore) {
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
    else restore();
    finger = undefined;
  };
  slider.addEventListener("touchend", lift);
  slider.addEventListener("touchcancel", lift);
  slider.addEventListener("click", () => isUnset() && slide());
  slider.addEventListener("input", () => (!finger || finger.gesture === "drag") && slide());
}
