// What every page can do: sort a table, and save a figure.

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Sorts a table by one column: numbers start with the largest, and words with A.
 * @param {HTMLTableCellElement} heading
 */
function sortBy(heading) {
  const table = /** @type {HTMLTableElement} */ (heading.closest("table"));
  const isNumeric = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const ascends = before ? before === "descending" : !isNumeric;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");

  /** @type {(a: HTMLElement, b: HTMLElement) => number} */
  const compare = ({ dataset: a, textContent: aText }, { dataset: b, textContent: bText }) => {
    if (a.number && b.number) return Number(a.number) - Number(b.number);
    if (a.number || b.number) return a.number ? 1 : -1;
    return collator.compare(aText ?? "", bText ?? "");
  };
  const column = heading.cellIndex;
  const rows = [...table.tBodies[0].rows];
  rows.sort((a, b) => (ascends ? 1 : -1) * compare(a.cells[column], b.cells[column]));
  table.tBodies[0].append(...rows);
}

/**
 * Saves a figure's drawing, below its title and its reading, under a name made from the title.
 * @param {Element} figure
 */
function save(figure) {
  const drawing = /** @type {SVGSVGElement} */ (figure.querySelector("svg"));
  const heading = figure.querySelector("template")?.content.firstElementChild;
  const whole = /** @type {SVGSVGElement} */ (heading?.cloneNode(true));
  const [top, height] = [whole, drawing].map((part) => Number(part.getAttribute("height")));
  // Converters disagree about an SVG within an SVG, so the drawing goes in as a plain group.
  const below = document.createElementNS(whole.namespaceURI, "g");
  below.setAttribute("transform", `translate(0 ${top})`);
  const parts = drawing.querySelectorAll(":scope > :not(title, rect[width='100%'])");
  below.append(...[...parts].map((part) => part.cloneNode(true)));
  whole.append(below);
  whole.setAttribute("height", String(top + height));
  whole.setAttribute("viewBox", `0 0 ${whole.getAttribute("width")} ${top + height}`);
  const words = drawing.ariaLabel?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["figure"];
  const source = new XMLSerializer().serializeToString(whole);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([source], { type: "image/svg+xml" }));
  link.download = `${words.slice(0, 12).join("-")}.svg`;
  link.click();
  URL.revokeObjectURL(link.href);
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  const heading = target.closest("th");
  const figure = target.closest("figure");
  if (heading) sortBy(heading);
  if (figure) save(figure);
});
