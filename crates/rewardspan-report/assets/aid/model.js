// The stored model, and the arithmetic that every part of the aid shares.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Model} */
export const model = JSON.parse(byId("model").textContent ?? "");

const [size0, size1] = model.ends;

/** The outcomes that count come first. With only one, there is no preference to ask for. */
export const counted = model.outcomes.filter(({ role }) => role !== "reported").length;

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

/**
 * What turns outcome `k`'s rate into the units that the page shows and asks for, in which a risk is
 * so many in 100.
 * @param {number} k
 */
export const shownPer = (k) => model.outcomes[0].per / (model.outcomes[k]?.per ?? 1);

export const typicalRate = shownPer(1) * model.typicalRates[1];

/** @param {number} point */
export const rateOf = (point) => shownPer(1) * ownRateOf(point);

/** @param {number} rate */
export const pointOfRate = (rate) => 1 / (1 + (shownPer(1) * size0) / (rate * size1));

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
