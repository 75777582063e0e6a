// The stored model, and the arithmetic that every part of the aid shares.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Model} */
export const model = JSON.parse(byId("model").textContent ?? "");

const [size0, size1] = model.sizes;

/**
 * What turns a value with both outcomes at the same size into their own units.
 * @param {number} delta
 */
export const unitAt = (delta) => (1 - delta) * size0 + delta * size1;

/** @param {number} point */
export const deltaOf = (point) => (point * size0) / ((1 - point) * size1 + point * size0);

/**
 * The units of the first outcome that one unit of the second is worth, as the data count them.
 * @param {number} point
 */
export const ownRateOf = (point) => (point * size0) / ((1 - point) * size1);

/** The page asks for a rate in the units that it shows, in which a risk is so many in 100. */
const shownRate = model.outcomes[0].per / model.outcomes[1].per;

export const typicalRate = shownRate * model.typicalRate;

/** @param {number} point */
export const rateOf = (point) => shownRate * ownRateOf(point);

/** @param {number} rate */
export const pointOfRate = (rate) => 1 / (1 + (shownRate * size0) / (rate * size1));

/** @param {string} base64 */
export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/**
 * `x` times the row with this number in a table whose rows are as long as `x`.
 * @param {number[]} x
 * @param {ArrayLike<number>} table
 * @param {number} row
 */
export const dot = (x, table, row) =>
  x.reduce((sum, xj, j) => sum + xj * table[row * x.length + j], 0);

/**
 * Each arm's `x·β` at each point, from coefficients by point, then arm, then regressor.
 * @param {number[]} x
 * @param {ArrayLike<number>} points
 * @param {ArrayLike<number>} coefficients
 * @returns {Curves}
 */
export function curvesOf(x, points, coefficients) {
  const arms = coefficients.length / points.length / x.length;
  const curve = (/** @type {number} */ arm) =>
    Float64Array.from(points, (_, k) => dot(x, coefficients, k * arms + arm));
  return { points, byArm: Array.from({ length: arms }, (_, arm) => curve(arm)) };
}

/**
 * Each arm's Q, from its `x·β`. With a logit link, each end of δ holds one outcome's regression.
 * @param {Stage} stage
 * @param {Curves} predictors
 * @returns {Curves}
 */
export function meansOf({ events }, { points, byArm }) {
  const mean = (/** @type {number} */ predictor, /** @type {number} */ end) => {
    const event = events[end] ?? null;
    return event === null ? predictor : event / model.sizes[end] / (1 + Math.exp(-predictor));
  };
  return { points, byArm: byArm.map((curve) => Float64Array.from(curve, mean)) };
}

/**
 * The place of the last of these points, but for the very last, that is not past `point`.
 * @param {ArrayLike<number>} points
 * @param {number} point
 */
export function pieceOf(points, point) {
  let [low, high] = [0, points.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (points[middle] <= point) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * An arm's value at any point.
 * @param {Curves} curves
 * @param {number} arm
 * @param {number} point
 */
export function valueAt({ points, byArm }, arm, point) {
  const low = pieceOf(points, point);
  const high = low + 1;
  const share = (point - points[low]) / (points[high] - points[low] || 1);
  return (1 - share) * byArm[arm][low] + share * byArm[arm][high];
}

/**
 * Whether the data determine an arm's Q, or its distance from that of `versus`.
 * @param {Stage} stage
 * @param {number[][]} nullSpace
 * @param {number[]} x
 * @param {number} arm
 * @param {number} [versus]
 */
export function isDetermined(stage, nullSpace, x, arm, versus) {
  return nullSpace.every((direction) => {
    const change = dot(x, direction, arm) - (versus === undefined ? 0 : dot(x, direction, versus));
    const size = dot(x.map(Math.abs), direction.map(Math.abs), arm);
    return Math.abs(change) <= 1e3 * stage.resolution * (1 + size);
  });
}
