// Keeps the advice on the page in step with the fields and the preference.

import { advise } from "./advise.js";
import { bestAt, choiceAt, choices, reservations } from "./answer.js";
import { element, entries, formOf } from "./form.js";
import { intervalsOf, undecidedSpans } from "./intervals.js";
import { byId, counted, model, ownRateOf } from "./model.js";
import { drawBar, drawLeads, drawQ } from "./plots.js";
import { clearPreference, readPreference, readWorths, watchPreference } from "./preference.js";
import { expectations, qRows } from "./tables.js";
import { drawTriangle } from "./triangle.js";
import { listed, significant } from "./wording.js";

const stageField = /** @type {HTMLSelectElement} */ (byId("stage"));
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
  const decision = forms.length > 1 ? [{ label: "Decision", text: stage.name }] : [];
  const entered = [...decision, ...fields].map(({ label, text }) =>
    element("li", {}, element("strong", {}, `${label}: `), text),
  );
  byId("entered").replaceChildren(...entered);

  /** @type {Cells} */
  const cells = new Map(fields.flatMap(({ cells }) => cells));
  const [far, outside, edge] = ["far", "outside", "edge"].map((wanted) =>
    listed(
      fields.filter(({ reach }) => reach === wanted).map(({ label }) => label),
      "and",
    ),
  );
  const worths = readWorths();
  const advice = far
    ? `This patient lies far outside the study's range of ${far}, so there is no advice. Check what was entered.`
    : worths.some(Number.isNaN)
      ? "Say what each of the other outcomes is worth to see the advice."
      : advise(stage, cells, worths);
  if (typeof advice === "string") {
    answer = undefined;
    byId("ranges").replaceChildren(element("p", { className: "prompt" }, advice));
  } else {
    const interval = intervalsOf(advice);
    answer = { ...advice, interval, undecided: interval ? undecidedSpans(advice, interval) : [] };
    byId("ranges").replaceChildren(choices(answer), reservations(answer));
  }
  const warnings = [
    outside && `This patient lies outside the study's range of ${outside}.`,
    edge && `This patient lies at the edge of the study's range of ${edge}, or just outside it.`,
    `The advice ${outside ? "is" : "may be"} an extrapolation.`,
  ];
  byId("unlike").hidden = !answer || !(outside || edge);
  byId("unlike").textContent = byId("unlike").hidden ? "" : warnings.filter(Boolean).join(" ");
  const unknown = fields.flatMap((field) => field.unknown ?? []);
  byId("unknown").hidden = !answer || unknown.length === 0;
  byId("unknown").textContent = unknown.join(" ");
  byId("advice").hidden = !answer;
  showPreference();
}

function showPreference() {
  const point = readPreference();
  const isKnown = answer && point !== undefined;
  byId("choice").hidden = !isKnown || counted === 1;
  byId("choice").replaceChildren(...(answer && isKnown ? choiceAt(answer, point) : []));
  byId("arms").replaceChildren(...(answer && isKnown ? qRows(answer, point) : []));
  analysis.hidden = !isKnown;
  if (!answer) return;
  showExpectations(answer, point);
  if (counted === 1) return;
  drawBar(drawingIn("bar"), answer, point);
  if (counted === 3) {
    byId("triangle").hidden = !answer.last;
    if (answer.last) drawTriangle(drawingIn("triangle"), answer, answer.last.means, point);
  }
  if (point === undefined || !analysis.open) return;
  byId("own-rate").textContent = significant(ownRateOf(point), 6);
  drawQ(drawingIn("q"), answer, point);
  drawLeads(drawingIn("leads"), answer, bestAt(answer, point)[0], point);
}

/**
 * @param {Answer} answer
 * @param {number | undefined} point
 */
function showExpectations(answer, point) {
  const { told, rows } = expectations(answer, point);
  const headings = /** @type {NodeListOf<HTMLElement>} */ (
    byId("trade").querySelectorAll("th.number")
  );
  for (const [k, heading] of headings.entries()) heading.hidden = !told.includes(k);
  byId("trade").hidden = told.length === 0;
  byId("outcomes").replaceChildren(...rows);
  byId("later").hidden = Boolean(answer.last);
  byId("untold").hidden = told.length === model.outcomes.length;
  byId("impossible").hidden = !byId("outcomes").querySelector(".impossible");
}

function startAfresh() {
  for (const own of entries) own.clear();
  stageField.selectedIndex = 0;
  clearPreference();
  showPatient();
}

byId("fields").append(...forms.map((form) => form.view));
byId("patient").addEventListener("input", showPatient);
byId("patient").addEventListener("submit", (event) => event.preventDefault());
byId("new").addEventListener("click", startAfresh);
analysis.addEventListener("toggle", showPreference);
byId("worths")?.addEventListener("input", showPatient);
if (counted > 1) watchPreference(showPreference);
startAfresh();
