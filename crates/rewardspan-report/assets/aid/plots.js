// The aid's drawings along the preference.

import { deltaOf, model, pointOfRate, rateOf, typicalRate, unitAt, valueAt } from "./model.js";
import {
  LINE,
  label,
  MUTED,
  pathOf,
  RULE,
  redraw,
  shape,
  stroke,
  TEXT,
  TIED,
  WIDTH,
  widthOf,
  wrapped,
} from "./shapes.js";
import { named, oneBetter, significant } from "./wording.js";

const [LEFT, RIGHT, AREA] = [74, 424, 210];
const SAMPLES = 200;

/**
 * A place runs from 0 to 1 along the slider and the plots. The square root spreads a hundredfold on
 * each side of the trial's typical rate almost evenly.
 * @param {number} point
 */
export const placeOf = (point) => 1 / (1 + Math.sqrt(typicalRate / rateOf(point)));

/** @param {number} place */
export const rateAt = (place) => typicalRate * (place / (1 - place)) ** 2;

/**
 * Fills a drawing with its shapes, an axis of exchange rates, and a rule at the preference.
 * @param {Element} drawing
 * @param {Element[]} shapes
 * @param {{x: (place: number) => number, top: number, bottom: number, point: number | undefined}} frame
 */
function finish(drawing, shapes, { x, top, bottom, point }) {
  const ticks = [1, 0.1, 10, 0.01, 100, 0, Infinity].map((times) => {
    const text = significant(times * typicalRate);
    return { text, at: x(1 / (1 + times ** -0.5)), reach: widthOf(text) / 2 + 2 };
  });
  /** @type {typeof ticks} */
  const legible = [];
  for (const tick of ticks) {
    const isClear = legible.every(({ at, reach }) => Math.abs(at - tick.at) > reach + tick.reach);
    if (isClear && tick.at + tick.reach < WIDTH) legible.push(tick);
  }
  const [first, second] = model.outcomes;
  const place = { x: x(0.5), top: bottom + 26, room: 340 };
  const words = `${oneBetter(second)} is worth as much as ${first.gain}this many ${first.many}`;
  const title = wrapped(words, place);
  const rule = (/** @type {number} */ at) => `M${at} ${top}V${bottom + 4}`;
  const pointer = point === undefined ? [] : [x(placeOf(point))];
  const height = bottom + 30 + LINE * title.length;
  redraw(drawing, height, [
    ...ticks.map(({ at }) => shape("path", { d: rule(at), stroke: RULE })),
    ...legible.map(({ at, text }) => label(text, at, bottom + 14)),
    ...title,
    ...shapes,
    ...pointer.map((at) => shape("path", { d: `${rule(at)}M${at} ${top}l-5-9h10z`, stroke: TEXT })),
  ]);
}

/**
 * A strip for each choice, under its whole name, and one for where the data cannot decide.
 * @param {Element} drawing
 * @param {Answer} answer
 * @param {number | undefined} point
 */
export function drawBar(drawing, { stage, spans, undecided }, point) {
  const x = (/** @type {number} */ place) => 12 + place * (WIDTH - 24);
  let bottom = 12;
  /** @type {(name: string, ranges: Stretch[], ink: Partial<Ink>) => Element[]} */
  const strip = (name, ranges, { tint = TIED, colour = MUTED }) => {
    const lines = wrapped(name, { x: x(0) + 3, top: bottom, room: WIDTH - 30, anchor: "start" });
    const y = bottom + LINE * lines.length;
    bottom = y + 20;
    const boxes = ranges.map(({ from, to }) => {
      const [left, right] = [x(placeOf(from)), x(placeOf(to))];
      const width = Math.max(1, right - left);
      return shape("rect", { x: left, y, width, height: 15, fill: tint, stroke: colour });
    });
    return [...lines, ...boxes];
  };
  const strips = [...new Set(spans.map(({ arms }) => String(arms)))].flatMap((choice) => {
    const ranges = spans.filter(({ arms }) => String(arms) === choice);
    const { arms } = ranges[0];
    return strip(named(stage, arms, "or"), ranges, arms.length > 1 ? {} : stage.inks[arms[0]]);
  });
  if (undecided.length > 0) strips.push(...strip("The data cannot decide", undecided, {}));
  finish(drawing, strips, { x, top: 12, bottom, point });
}

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {Ink} ink
 * @property {(point: number) => number} value
 * @property {(point: number) => [number, number] | undefined} [band]
 */

/**
 * Lines and their bands along the preference. The second outcome is counted at the typical rate, or
 * else one end of the plot could dwarf the rest.
 * @param {Element} drawing
 * @param {{title: string, hasZero: boolean, series: Series[], point: number}} plot
 */
function drawLines(drawing, { title, hasZero, series, point }) {
  const places = Array.from({ length: SAMPLES + 1 }, (_, i) => i / SAMPLES);
  const sampled = series.map(({ value, band }) =>
    places.map((place) => {
      const at = pointOfRate(rateAt(place));
      const unit = unitAt(deltaOf(at)) / (1 - deltaOf(at) + deltaOf(at) / model.typicalRates[1]);
      return [value(at), ...(band?.(at) ?? [])].map((height) => unit * height);
    }),
  );
  let top = 4;
  const key = series.flatMap(({ name, ink }) => {
    const lines = wrapped(name, { x: LEFT + 32, top, room: RIGHT - LEFT - 32, anchor: "start" });
    const sample = stroke(`M${LEFT} ${top + LINE / 2}h26`, ink);
    top += LINE * lines.length;
    return [sample, ...lines];
  });
  top += 14;
  const bottom = top + AREA;
  const { low, high, ticks } = extent([...sampled.flat(2), ...(hasZero ? [0] : [])]);
  const x = (/** @type {number} */ place) => LEFT + place * (RIGHT - LEFT);
  const y = (/** @type {number} */ value) => bottom - (AREA * (value - low)) / (high - low);
  /** @type {(samples: number[][], k: number) => number[][]} */
  const edge = (samples, k) => samples.map((sample, i) => [x(places[i]), y(sample[k])]);
  const bands = sampled.flatMap((samples, i) => {
    if (samples.some((sample) => sample.length < 3)) return [];
    const d = pathOf([...edge(samples, 1), ...edge(samples, 2).reverse()]);
    return [shape("path", { d, fill: series[i].ink.colour, "fill-opacity": 0.16 })];
  });
  const rule = (/** @type {number} */ tick) =>
    shape("path", {
      d: `M${LEFT - 4} ${y(tick)}H${RIGHT}`,
      stroke: hasZero && tick === 0 ? TEXT : RULE,
    });
  const number = (/** @type {number} */ tick) =>
    widthOf(significant(tick, 6)) < 50 ? significant(tick, 6) : tick.toPrecision(3);
  const shapes = [
    ...key,
    ...ticks.flatMap((tick) => [rule(tick), label(number(tick), LEFT - 7, y(tick), "end")]),
    shape("g", { transform: "rotate(-90)" }, label(title, -(top + bottom) / 2, 9)),
    shape("path", { d: `M${LEFT} ${top}V${bottom}H${RIGHT}`, fill: "none", stroke: MUTED }),
    ...bands,
    ...sampled.map((samples, i) => stroke(pathOf(edge(samples, 0)), series[i].ink)),
  ];
  finish(drawing, shapes, { x, top, bottom, point });
}

/**
 * The heights' extent with a margin, and round numbers within it.
 * @param {number[]} heights
 */
function extent(heights) {
  const [least, most] = [Math.min(...heights), Math.max(...heights)];
  const size = Math.max(-least, most);
  const margin = 0.05 * (most - least > 1e-4 * size ? most - least : size) || 1;
  const [low, high] = [least - margin, most + margin];
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = power * ([1, 2, 5].find((digit) => digit * power >= (high - low) / 6) ?? 10);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return { low, high, ticks: Array.from({ length }, (_, i) => (first + i) * step) };
}

/**
 * @param {Element} drawing
 * @param {Advice} advice
 * @param {number} point
 */
export function drawQ(drawing, { stage, estimable, q }, point) {
  /** @type {Series[]} */
  const series = estimable.map((arm) => ({
    name: stage.arms[arm],
    ink: stage.inks[arm],
    value: (at) => valueAt(q, arm, at),
  }));
  drawLines(drawing, { title: "Q", hasZero: false, series, point });
}

/**
 * How far the arm that is `best` at `point` leads each other, along the whole preference.
 * @param {Element} drawing
 * @param {Answer} answer
 * @param {number} best
 * @param {number} point
 */
export function drawLeads(drawing, { stage, estimable, q, interval }, best, point) {
  /** @type {(arm: number) => Series} */
  const lead = (arm) => ({
    name: `${stage.arms[best]} minus ${stage.arms[arm]}`,
    ink: stage.inks[arm],
    value: (at) => valueAt(q, best, at) - valueAt(q, arm, at),
    band: (at) => interval?.(best, arm, at),
  });
  const series = estimable.filter((arm) => arm !== best).map(lead);
  drawLines(drawing, { title: "lead in Q", hasZero: true, series, point });
}
