// The fields in which a clinician describes a patient.

import { model } from "./model.js";
import { readNumber } from "./numbers.js";
import { significant } from "./wording.js";

/** A value that no level can have, since names are trimmed. */
const OTHER = " ";

const UNKNOWN = "not known";

/** A longer choice may be cut off in its menu, so it is written out below it. */
const FITS_A_MENU = 12;

/** @type {Record<Reach, string>} */
const RANGE_HINTS = {
  inside: "Study:",
  edge: "May be outside the study's range of",
  outside: "Outside the study's range of",
  far: "Far outside the study's range of",
};

/**
 * Names only ever enter the page as text nodes, so they cannot become markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/**
 * What was entered at each stage, by column.
 * @type {Map<string, string>[]}
 */
export const entries = model.stages.map(() => new Map());

/**
 * A stage's own entry. For a column that never changed in the trial, that of an earlier stage will
 * do. Nothing is carried backwards, so no later value can change an earlier decision's advice.
 * @param {Field} field
 * @param {number} number
 */
function entryOf({ column, varies }, number) {
  const source = entries.findLastIndex(
    (own, t) => (varies ? t === number : t <= number) && own.has(column),
  );
  const text = entries[source]?.get(column) ?? "";
  return { text, from: text && source < number ? model.stages[source].name : undefined };
}

/**
 * One stage's fields.
 * @param {Stage} stage
 * @param {number} number
 */
export function formOf(stage, number) {
  const fields = stage.fields.map((field, i) => fieldOf(`field-${number}-${i}`, number, field));
  const view = element("div", { className: "fields" }, ...fields.map(({ view }) => view));
  return { view, read: () => fields.map((field) => field.read()) };
}

/**
 * Where a number lies. At the `edge` it may be inside the trial's range or outside it, since the
 * page holds only round numbers within that range.
 * @param {number | undefined} number
 * @param {TrialRange | null} range
 * @returns {Reach}
 */
function reachOf(number, range) {
  if (number === undefined || !range) return "inside";
  const { least, most, step, hasNegatives } = range;
  const beyond = Math.max(least - number, number - most);
  if (beyond <= 0) return "inside";
  if (beyond > (most - least) / 2 + step || (number < 0 && !hasNegatives)) return "far";
  return beyond < step ? "edge" : "outside";
}

/**
 * @param {string} id
 * @param {number} stage
 * @param {Field} field
 */
function fieldOf(id, stage, field) {
  const { column, label, choices, hasOther, range, fill } = field;
  const ends = range ? [range.least, range.most].map((end) => significant(end, 15)) : [];
  const hint = element("small", { id: `${id}-hint` });
  /** @type {Map<string, string>} */
  const menu = new Map([["", fill ? UNKNOWN : ""], ...(choices ?? [])]);
  if (hasOther) menu.set(OTHER, "something else");
  // A phone's decimal keypad has no minus sign.
  const inputMode = range?.hasNegatives === false ? "decimal" : "text";
  const control = choices
    ? element("select", { id }, ...[...menu].map(([value, text]) => new Option(text, value)))
    : element("input", { id, type: "text", inputMode, placeholder: menu.get("") ?? "" });
  control.setAttribute("aria-describedby", hint.id);
  control.addEventListener("input", () => entries[stage].set(column, control.value));

  /** Shows the patient's entry for this column, and says what it means. */
  const read = () => {
    const { text, from } = entryOf(field, stage);
    const shown = !choices || menu.has(text) ? text : hasOther ? OTHER : "";
    if (control.value !== shown) control.value = shown;
    const isPlausible = (/** @type {number} */ number) => reachOf(number, range) !== "far";
    const { number, fault } = choices ? {} : readNumber(shown, isPlausible);
    const reach = reachOf(number, range);
    const whole = (choices ? menu.get(shown) : shown.trim() || menu.get("")) ?? "";
    const notes = [
      range && `${RANGE_HINTS[reach]} about ${ends.join(" to ")}`,
      choices && whole.length > FITS_A_MENU && whole,
      shown && from && `From ${from}: check that it holds`,
    ];
    hint.textContent = fault ?? notes.filter(Boolean).join(". ");
    control.ariaInvalid = String(Boolean(fault));
    control.classList.toggle("outside", reach !== "inside");
    const filled = shown.trim() === "" ? fill : null;
    const cell = filled?.value ?? (choices ? shown : number?.toString());
    /** @type {[string, string][]} */
    const cells = cell ? [[column, cell]] : [];
    if (fill?.indicator) cells.push([fill.indicator, filled ? "1" : "0"]);
    return {
      label,
      cells,
      text: whole,
      reach,
      unknown: filled && `${label} is ${UNKNOWN}, ${filled.reading}.`,
    };
  };
  return {
    read,
    view: element("div", {}, element("label", { htmlFor: id }, label), control, hint),
  };
}
