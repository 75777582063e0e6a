// Keeps the advice on the page in step with the fields and the slider.

import { advise } from "./advise.js";
import { bestAt, choiceAt, choices, reservations } from "./answer.js";
import { element, entries, formOf, NUMBER_HINT, parseNumber } from "./form.js";
import { intervalsOf, undecidedSpans } from "./intervals.js";
import { byId, deltaOf, model, pointOfRate } from "./model.js";
import { drawBar, drawLeads, drawQ, placeOf, rateAt } from "./plots.js";
import { outcomeRows, qRows } from "./tables.js";
import { listed, significant, worth } from "./wording.js";

const stageField = /** @type {HTMLSelectElement} */ (byId("stage"));
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const rateField = /** @type {HTMLInputElement} */ (byId("rate"));
const analysis = /** @type {HTMLDetailsElement} */ (byId("analysis"));
const forms = model.stages.map(formOf);

/** @param {string} id */
const drawingIn = (id) => /** @type {Element} */ (byId(id).querySelector("svg"));

/** @type {Answer | undefined} */
let answer;

function showPatient() {
  const number = stageField.selectedIndex;
  const stage = model.stages[number];
  for (const [i, form] of forms.entries()) form.view.hidden = i !== number;
  const fields = forms[number].read();
  const entered = [{ label: "Decision", text: stage.name }, ...fields].map(({ label, text }) =>
    element("li", {}, element("strong", {}, `${label}: `), text),
  );
  byId("entered").replaceChildren(...entered);

  /** @type {Cells} */
  const cells = new Map(fields.flatMap(({ column, cell }) => (cell ? [[column, cell]] : [])));
  const far = fields.filter(({ isFar }) => isFar).map(({ label }) => label);
  const outside = fields.filter(({ isOutside }) => isOutside).map(({ label }) => label);
  const advice =
    far.length > 0
      ? `This patient lies far outside the trial's range of ${listed(far, "and")}, so there is no advice. Check what was entered.`
      : advise(stage, cells);
  if (typeof advice === "string") {
    answer = undefined;
    byId("ranges").replaceChildren(element("p", { className: "prompt" }, advice));
  } else {
    const interval = intervalsOf(advice);
    answer = { ...advice, interval, undecided: interval ? undecidedSpans(advice, interval) : [] };
    byId("ranges").replaceChildren(choices(answer), reservations(answer));
  }
  byId("unlike").hidden = !answer || outside.length === 0;
  byId("unlike").textContent =
    `This patient lies outside the trial's range of ${listed(outside, "and")}. The advice is an extrapolation.`;
  byId("advice").hidden = !answer;
  showPreference();
}

/** The preference is whatever its box holds now, so no earlier one can linger. */
function readPreference() {
  const typed = rateField.value.trim();
  const rate = typed === "∞" ? Infinity : parseNumber(typed);
  const point = rate !== undefined && rate >= 0 ? pointOfRate(Math.abs(rate)) : undefined;
  const isInvalid = point === undefined && typed !== "";
  rateField.ariaInvalid = String(isInvalid);
  byId("rate-hint").textContent = isInvalid ? `${NUMBER_HINT} It cannot be negative.` : "";
  slider.classList.toggle("unset", point === undefined);
  slider.ariaValueText = point === undefined ? "no preference given" : worth(point);
  return point;
}

function showPreference() {
  const point = readPreference();
  const isKnown = answer && point !== undefined;
  byId("choice").hidden = !isKnown;
  byId("choice").replaceChildren(...(answer && isKnown ? choiceAt(answer, point) : []));
  byId("arms").replaceChildren(...(answer && isKnown ? qRows(answer, point) : []));
  analysis.hidden = !isKnown;
  if (!answer) return;
  drawBar(drawingIn("bar"), answer, point);
  const outcomes = outcomeRows(answer, point);
  byId("trade").hidden = outcomes.length === 0;
  byId("outcomes").replaceChildren(...outcomes);
  byId("later").hidden = answer.q.points.length === 2;
  if (point === undefined || !analysis.open) return;
  byId("delta").textContent = significant(deltaOf(point), 4);
  drawQ(drawingIn("q"), answer, point);
  drawLeads(drawingIn("leads"), answer, bestAt(answer, point)[0], point);
}

function slide() {
  rateField.value = significant(rateAt(slider.valueAsNumber), 2);
  showPreference();
}

function typeRate() {
  const point = readPreference();
  slider.valueAsNumber = point === undefined ? 0.5 : placeOf(point);
  showPreference();
}

function startAfresh() {
  entries.clear();
  rateField.value = "";
  stageField.selectedIndex = 0;
  showPatient();
  typeRate();
}

byId("fields").append(...forms.map((form) => form.view));
byId("patient").addEventListener("input", showPatient);
byId("patient").addEventListener("submit", (event) => event.preventDefault());
byId("new").addEventListener("click", startAfresh);
slider.addEventListener("input", slide);
// A press on the thumb of an unset slider moves nothing, and so fires no input.
slider.addEventListener("click", () => slider.classList.contains("unset") && slide());
rateField.addEventListener("input", typeRate);
analysis.addEventListener("toggle", showPreference);
startAfresh();
