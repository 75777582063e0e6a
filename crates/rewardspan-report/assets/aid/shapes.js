// The parts of the aid's drawings, which follow the look of the other pages' plots.

export const [WIDTH, LINE] = [440, 17];
export const [TEXT, MUTED, RULE, TIED] = ["#1c2430", "#59636f", "#e3e7ec", "#dfe3e8"];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
ruler.font = "13px Helvetica, Arial, sans-serif";

/** @param {string} text */
export const widthOf = (text) => ruler.measureText(text.trimEnd()).width;

/** @type {(text: string, x: number, y: number, anchor?: string) => SVGElement} */
export const label = (text, x, y, anchor = "middle") =>
  shape("text", { x, y: y + 4.5, "text-anchor": anchor }, text);

/**
 * A label from `top` down, on as many lines as it needs.
 * @param {string} text
 * @param {{x: number, top: number, room: number, anchor?: string}} place
 */
export function wrapped(text, { x, top, room, anchor }) {
  const words = text.split(/(?<= )/).flatMap((word) => (widthOf(word) > room ? [...word] : word));
  const lines = [""];
  for (const word of words) {
    if (widthOf(lines[lines.length - 1] + word) > room) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.map((line, i) => label(line, x, top + LINE * (i + 0.5), anchor));
}

/** @type {(d: string, ink: Ink) => SVGElement} */
export const stroke = (d, { colour, dashes }) =>
  shape("path", { d, fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": dashes });

/** @param {number[][]} points */
export const pathOf = (points) =>
  `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

/**
 * Replaces all that a drawing shows.
 * @param {Element} drawing
 * @param {number} height
 * @param {Element[]} shapes
 */
export function redraw(drawing, height, shapes) {
  drawing.setAttribute("viewBox", `0 0 ${WIDTH} ${height}`);
  drawing.setAttribute("height", String(height));
  drawing.replaceChildren(shape("rect", { width: WIDTH, height, fill: "#fff" }), ...shapes);
}
