// The fields in which a clinician describes a patient.

import { significant } from "./wording.js";

/** A value that no level can have, since names are trimmed. */
const OTHER = " ";

/** A longer choice may be cut off in its menu, so it is written out below it. */
const FITS_A_MENU = 12;

export const NUMBER_HINT = "Type a number such as 1500 or 1.5, with no thousands mark.";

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
 * A number as people type it, or undefined. `1,500` could be either of two numbers.
 * @param {string} typed
 */
export function parseNumber(typed) {
  const text = typed.trim().replace("−", "-");
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) return undefined;
  if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text)) return undefined;
  return Number(text.replace(",", "."));
}

/**
 * What was last entered for each column, and at which stage. All stages share it, since the page
 * has one patient at a time.
 * @type {Map<string, {text: string, stage: Stage}>}
 */
export const entries = new Map();

/**
 * One stage's fields.
 * @param {Stage} stage
 * @param {number} number
 */
export function formOf(stage, number) {
  const fields = stage.fields.map((field, i) => fieldOf(`field-${number}-${i}`, stage, field));
  const view = element("div", { className: "fields" }, ...fields.map(({ view }) => view));
  return { view, read: () => fields.map((field) => field.read()) };
}

/**
 * @param {string} id
 * @param {Stage} stage
 * @param {Field} field
 */
function fieldOf(id, stage, { column, label, choices, hasOther, range }) {
  const [least, most] = range ?? [-Infinity, Infinity];
  const bounds = range ? `Trial: within ${significant(least, 15)} to ${significant(most, 15)}` : "";
  const hint = element("small", { id: `${id}-hint` });
  /** @type {Map<string, string>} */
  const menu = new Map([["", ""], ...(choices ?? [])]);
  if (hasOther) menu.set(OTHER, "something else");
  // A phone's decimal keypad has no minus sign.
  const control = choices
    ? element("select", { id }, ...[...menu].map(([value, text]) => new Option(text, value)))
    : element("input", { id, type: "text", inputMode: least < 0 ? "text" : "decimal" });
  control.setAttribute("aria-describedby", hint.id);
  control.addEventListener("input", () => entries.set(column, { text: control.value, stage }));

  /** Shows the patient's entry for this column, and says what it means. */
  const read = () => {
    const { text, stage: source } = entries.get(column) ?? { text: "", stage };
    const shown = !choices || menu.has(text) ? text : hasOther ? OTHER : "";
    if (control.value !== shown) control.value = shown;
    const number = choices ? undefined : parseNumber(shown);
    const isInvalid = !choices && number === undefined && shown.trim() !== "";
    const carried = shown && source !== stage ? `From ${source.name}: check that it holds.` : "";
    control.ariaInvalid = String(isInvalid);
    const whole = choices ? (menu.get(shown) ?? "") : shown;
    const note = choices && whole.length > FITS_A_MENU ? whole : bounds;
    hint.textContent = isInvalid ? NUMBER_HINT : `${note}${note && carried ? ". " : ""}${carried}`;
    const beyond = number === undefined ? 0 : Math.max(least - number, number - most, 0);
    return {
      column,
      label,
      cell: choices ? shown : number?.toString(),
      text: whole,
      isOutside: beyond > 0,
      isFar: beyond > (most - least) / 2 || (least >= 0 && (number ?? 0) < 0),
    };
  };
  return {
    read,
    view: element("div", {}, element("label", { htmlFor: id }, label), control, hint),
  };
}
