// The triangle of three outcomes' weights, with the region in which each arm is best.

import { dot, model, ownRateOf, shownPer } from "./model.js";
import { LINE, label, pathOf, redraw, shape, TEXT, TIED, WIDTH, wrapped } from "./shapes.js";
import { named, worth } from "./wording.js";

const [SIDE, HEIGHT] = [280, 242];

/** A region of fewer square pixels than this has no room for its number. */
const ROOMY = 250;

/**
 * The part of a convex polygon where `normal·weights` is not negative.
 * @param {number[][]} polygon
 * @param {number[]} normal
 */
const clipped = (polygon, normal) =>
  polygon.flatMap((corner, i) => {
    const next = polygon[(i + 1) % polygon.length];
    const [here, there] = [corner, next].map((weights) => dot(normal, weights, 0));
    const crossing = corner.map(
      (weight, k) => weight + ((next[k] - weight) * here) / (here - there),
    );
    return [...(here >= 0 ? [corner] : []), ...(here * there < 0 ? [crossing] : [])];
  });

/**
 * Each set of arms that is best somewhere, with the weights at its region's corners. Every outcome is
 * counted at its typical rate, or else its unit could push all that happens into a corner.
 * @param {number[]} estimable
 * @param {number[][]} means
 */
function regionsOf(estimable, means) {
  const units = [0, 1, 2].map((k) => (model.sizes[k] * model.typicalRates[k]) / model.sizes[0]);
  const whole = units.map((_, k) => units.map((_, j) => Number(j === k)));
  /** @type {(a: number, b: number) => number[]} */
  const lead = (a, b) =>
    units.map((unit, k) => {
      const gap = means[a][k] - means[b][k];
      return Math.abs(gap) > model.tie ? unit * gap : 0;
    });
  return estimable.flatMap((arm) => {
    const arms = estimable.filter((other) => lead(arm, other).every((gap) => gap === 0));
    const corners = estimable.reduce((polygon, other) => clipped(polygon, lead(arm, other)), whole);
    return arms[0] === arm && corners.length > 2 ? [{ arms, corners }] : [];
  });
}

/**
 * @param {Element} drawing
 * @param {Advice} advice
 * @param {number[][]} means
 * @param {number | undefined} point
 */
export function drawTriangle(drawing, { stage, estimable, worths }, means, point) {
  const [first, second, third] = model.outcomes;
  const apex = wrapped(`only ${third.name}`, { x: WIDTH / 2, top: 2, room: WIDTH - 20 });
  const base = 10 + LINE * apex.length + HEIGHT;
  const place = (/** @type {number[]} */ [, right, up]) => [
    (WIDTH - SIDE) / 2 + SIDE * (right + up / 2),
    base - HEIGHT * up,
  ];
  const feet = [first, second].map(({ name }, k) =>
    wrapped(`only ${name}`, {
      x: WIDTH / 4 + (k * WIDTH) / 2,
      top: base + 6,
      room: WIDTH / 2 - 14,
    }),
  );
  let top = base + 14 + LINE * Math.max(...feet.map((lines) => lines.length));
  /** @type {(text: string, x: number) => Element[]} */
  const keyed = (text, x) => {
    const lines = wrapped(text, { x, top, room: WIDTH - x - 12, anchor: "start" });
    top += LINE * lines.length + 3;
    return lines;
  };
  const regions = regionsOf(estimable, means).flatMap(({ arms, corners }, i) => {
    const { tint: fill = TIED, colour: stroke = TEXT } = arms.length > 1 ? {} : stage.inks[arms[0]];
    const outline = corners.map(place);
    const [x, y] = [0, 1].map(
      (axis) => outline.reduce((sum, at) => sum + at[axis], 0) / outline.length,
    );
    const area = outline.reduce(
      (sum, [u], j) =>
        sum + (u * (outline[(j + 1) % outline.length][1] - (outline.at(j - 1) ?? [])[1])) / 2,
      0,
    );
    return [
      shape("path", {
        d: `${pathOf(outline)}z`,
        fill,
        stroke,
        "data-arms": named(stage, arms, "or"),
      }),
      ...(Math.abs(area) > ROOMY ? [label(`${i + 1}`, x, y)] : []),
      shape("rect", { x: 12, y: top, width: 22, height: LINE, fill, stroke }),
      label(`${i + 1}`, 23, top + LINE / 2),
      ...keyed(named(stage, arms, "or"), 42),
    ];
  });
  const middle = [1, 2].map((k) => worth(model.outcomes[k], shownPer(k) * model.typicalRates[k]));
  const scale = keyed(`In the middle, ${middle.join(", and ")}.`, 12);
  const own = point === 1 ? [0, 1, 0] : [1, ownRateOf(point ?? 0), worths[2]];
  const weights = own.map((rate, k) => rate / model.typicalRates[k]);
  const [cx, cy] = place(weights.map((weight) => weight / (weights[0] + weights[1] + weights[2])));
  const marks =
    point === undefined ? [] : [shape("circle", { cx, cy, r: 6, fill: TEXT, stroke: "#fff" })];
  redraw(drawing, top + 4, [...apex, ...feet.flat(), ...regions, ...scale, ...marks]);
}
