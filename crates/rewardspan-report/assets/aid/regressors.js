// From a patient's cells to the row `x` of a stage's regression.

/**
 * @param {Stage} stage
 * @param {Cells} cells
 */
export function regressorsOf({ regressors }, cells) {
  return regressors.map(({ parts, centre, scale }) => {
    const factors = parts.map(({ column, level, transform }) => {
      const cell = cells.get(column);
      if (level !== null) return Number(cell === level);
      if (typeof transform === "string") return Math[transform](Number(cell));
      return transform ? splineAt(transform.spline, Number(cell)) : Number(cell);
    });
    return (factors.reduce((a, b) => a * b, 1) - centre) / scale;
  });
}

/**
 * The spline is cubic between its knots, and linear beyond them.
 * @param {Spline} spline
 * @param {number} x
 */
function splineAt({ knots, values, curvatures }, x) {
  const inside = Math.min(Math.max(x, knots[0]), knots[knots.length - 1]);
  const k = knots.slice(1, -1).filter((knot) => knot <= inside).length;
  const width = knots[k + 1] - knots[k];
  const [a, b] = [(knots[k + 1] - inside) / width, (inside - knots[k]) / width];
  const [y0, y1] = values.slice(k);
  const [c0, c1] = curvatures.slice(k).map((curvature) => (curvature * width * width) / 6);
  const value = a * y0 + b * y1 + (a ** 3 - a) * c0 + (b ** 3 - b) * c1;
  const slope = (y1 - y0 - (3 * a * a - 1) * c0 + (3 * b * b - 1) * c1) / width;
  return value + slope * (x - inside);
}
