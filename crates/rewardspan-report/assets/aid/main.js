// Keeps the advice on the page in step with the fields and the slider.

import { advise } from "./advise.js";
import { element, formOf, NUMBER_HINT, parseNumber } from "./form.js";
import { intervalsOf, isAlwaysBehind, undecidedSpans } from "./intervals.js";
import { byId, deltaOf, model, pointOfRate, rateOf, unitAt, valueAt } from "./model.js";
import { drawBar, drawLeads, drawQ, placeOf, pointAt } from "./plots.js";
import { condition, listed, significant, worth } from "./wording.js";

const stageField = /** @type {HTMLSelectElement} */ (byId("stage"));
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const rateField = /** @type {HTMLInputElement} */ (byId("rate"));
const forms = model.stages.map(formOf);

/** @param {string} id */
const drawingIn = (id) => /** @type {Element} */ (byId(id).querySelector("svg"));

/** @type {{advice: Advice, interval?: Interval, undecided: {from: number, to: number}[]} | undefined} */
let patient;
let preference = pointAt(0.5);

function showPatient() {
  const number = stageField.selectedIndex;
  for (const [i, form] of forms.entries()) form.view.hidden = i !== number;
  const { cells, outside } = forms[number].read();
  const advice = advise(model.stages[number], cells);
  byId("advice").hidden = typeof advice === "string";
  byId("unlike").hidden = outside.length === 0;
  byId("unlike").textContent =
    `This patient lies outside the trial's range of ${listed(outside, "and")}. Any advice is an extrapolation.`;
  if (typeof advice === "string") {
    patient = undefined;
    byId("ranges").replaceChildren(element("p", { className: "prompt" }, advice));
    return;
  }
  const interval = intervalsOf(advice);
  const undecided = interval ? undecidedSpans(advice, interval) : [];
  patient = { advice, interval, undecided };
  byId("ranges").replaceChildren(choices(advice, undecided), reservations(advice, undecided, interval));
  showPreference();
}

/** @type {(advice: Advice, arms: number[], conjunction: string) => string} */
const named = ({ stage }, arms, conjunction) =>
  listed(
    arms.map((arm) => stage.arms[arm]),
    conjunction,
  );

/**
 * A sentence for each range. Its exact ends are kept for programs that read the page.
 * @param {Advice} advice
 * @param {{from: number, to: number}[]} undecided
 */
function choices(advice, undecided) {
  const sentences = advice.spans.map((span) => {
    const name = element("strong", {}, named(advice, span.arms, "or"));
    const tie = span.arms.length > 1 ? ", which tie," : "";
    const isOpen = !tie && undecided.some(({ from, to }) => from <= span.from && span.to <= to);
    const verb = isOpen ? "The best estimate is " : "Choose ";
    const sentence = element("li", {}, verb, name, `${tie} ${condition(span)}.`);
    Object.assign(sentence.dataset, { from: deltaOf(span.from), to: deltaOf(span.to) });
    return sentence;
  });
  return element("ul", { className: "verdict" }, ...sentences);
}

/**
 * Why an arm is never the choice, if it is not.
 * @param {Advice} advice
 * @param {number} arm
 */
function exclusion({ open, estimable, spans }, arm) {
  if (!open.includes(arm)) return "closed";
  if (!estimable.includes(arm)) return "not estimable";
  return spans.some(({ arms }) => arms.includes(arm)) ? "" : "never best";
}

/**
 * @param {Advice} advice
 * @param {{from: number, to: number}[]} undecided
 * @param {Interval | undefined} interval
 */
function reservations(advice, undecided, interval) {
  const doubts = undecided.map((span) => {
    const doubt = element(
      "p",
      { className: "caution undecided" },
      `The data cannot tell the best treatment from the others ${condition(span)}.`,
    );
    Object.assign(doubt.dataset, { from: deltaOf(span.from), to: deltaOf(span.to) });
    return doubt;
  });
  const reasonOf = (/** @type {number} */ arm) => {
    const reason = exclusion(advice, arm);
    return reason === "never best" && interval && isAlwaysBehind(advice, interval, arm) ? "behind" : reason;
  };
  const exclusions = Object.entries({
    behind: `Dominated, with ${model.level} confidence at every preference`,
    "never best": interval
      ? "Dominated in the estimates, though the data cannot rule out being the best"
      : "Dominated in the point estimates, which may be chance",
    closed: "Closed to this patient",
    "not estimable": "Not estimable, since too few similar patients received it",
  }).flatMap(([reason, words]) => {
    const arms = [...advice.stage.arms.keys()].filter((arm) => reasonOf(arm) === reason);
    return arms.length > 0 ? [element("li", {}, `${words}: ${named(advice, arms, "and")}.`)] : [];
  });
  return element("div", {}, ...doubts, element("ul", {}, ...exclusions));
}

function showPreference() {
  slider.ariaValueText = worth(preference);
  if (!patient) return;
  const { advice, interval, undecided } = patient;
  const point = preference;
  const { arms } = advice.spans.find((span) => point <= span.to) ?? advice.spans[0];
  const best = arms[0];
  const lows = advice.estimable
    .filter((arm) => arm !== best)
    .map((arm) => interval?.(best, arm, point)?.[0] ?? 0);
  const doubt =
    interval && lows.some((low) => low <= 0) ? ", but the data cannot tell it from the others" : "";
  byId("choice").replaceChildren(
    `If ${worth(point)} (δ = ${significant(deltaOf(point), 4)}), the best estimate is `,
    element("strong", {}, named(advice, arms, "or")),
    `${doubt}.`,
  );
  const rows = [...advice.stage.arms.keys()].map((arm) => rowOf(advice, arm, arms, interval));
  byId("arms").replaceChildren(...rows);
  drawBar(drawingIn("bar"), advice, undecided, point);
  drawQ(drawingIn("q"), advice, point);
  byId("leads").hidden = advice.estimable.length < 2;
  drawLeads(drawingIn("leads"), advice, { best, point, interval });
}

/**
 * @param {Advice} advice
 * @param {number} arm
 * @param {number[]} best
 * @param {Interval | undefined} interval
 */
function rowOf(advice, arm, best, interval) {
  const unit = unitAt(deltaOf(preference));
  const q = (/** @type {number} */ arm) => unit * valueAt(advice.q, arm, preference);
  const hasQ = advice.estimable.includes(arm);
  const isCompared = hasQ && arm !== best[0];
  const numbers = [
    hasQ ? significant(q(arm), 4) : "",
    isCompared ? significant(best.includes(arm) ? 0 : q(best[0]) - q(arm)) : "",
  ];
  if (interval) {
    const ends = interval(best[0], arm, preference)?.map((end) => significant(unit * end));
    numbers.push(isCompared ? (ends?.join(" to ") ?? "withheld") : "");
  }
  return element(
    "tr",
    {},
    element("td", {}, advice.stage.arms[arm]),
    element("td", {}, best.includes(arm) ? "best" : exclusion(advice, arm)),
    ...numbers.map((number) => element("td", { className: "number" }, number)),
  );
}

function slide() {
  preference = pointAt(slider.valueAsNumber);
  rateField.value = significant(rateOf(preference));
  rateField.ariaInvalid = "false";
  byId("rate-hint").textContent = "";
  showPreference();
}

function typeRate() {
  const rate = rateField.value === "∞" ? Infinity : parseNumber(rateField.value);
  const isValid = rate !== undefined && rate >= 0;
  rateField.ariaInvalid = String(!isValid);
  byId("rate-hint").textContent = isValid ? "" : `${NUMBER_HINT} It cannot be negative.`;
  if (!isValid) return;
  preference = pointOfRate(Math.abs(rate));
  slider.valueAsNumber = placeOf(preference);
  showPreference();
}

byId("patient").append(...forms.map((form) => form.view));
byId("patient").addEventListener("input", showPatient);
byId("patient").addEventListener("submit", (event) => event.preventDefault());
slider.addEventListener("input", slide);
rateField.addEventListener("input", typeRate);
slide();
showPatient();
