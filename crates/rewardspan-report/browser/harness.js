// Runs the built binaries in a scratch folder, and opens their pages in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const checkout = resolve(import.meta.dirname, "../../..");
export const shared = resolve(checkout, "../shared");
export const DESKTOP = { width: 1200, height: 900 };
export const PHONE = { width: 360, height: 740 };

const target = resolve(checkout, process.env.CARGO_TARGET_DIR ?? "target");
const binaries = join(target, process.env.PROFILE ?? "release");
const folder = mkdtempSync(join(tmpdir(), "rewardspan-pages-"));

/** The path in an environment variable, or else that of the first of `names` on the PATH. */
export function program(variable, ...names) {
  const places = process.env.PATH.split(delimiter);
  const paths = names.flatMap((name) => places.map((place) => join(place, name)));
  const found = process.env[variable] ?? paths.find(existsSync);
  assert(found, `install ${names[0]}, or set ${variable} to its path`);
  return found;
}

const executablePath = program("CHROMIUM", "chromium");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs a binary. `line` is split at spaces, and `words` follow it as they are. */
function execute(binary, line, ...words) {
  const options = { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" };
  return execFileSync(join(binaries, binary), [...line.split(/\s+/), ...words], options);
}

export const rewardspan = (...args) => execute("rewardspan", ...args);
export const xtask = (...args) => execute("xtask", ...args);
export const json = (...args) => JSON.parse(rewardspan(...args, "--json"));
export const read = (name) => readFileSync(resolve(folder, name), "utf8");
export const addressOf = (name) => pathToFileURL(join(folder, name)).href;
export const write = (name, text) => writeFileSync(join(folder, name), text);

/**
 * Opens a page, hands it to `use`, and requires what every page promises: it is under 5 MB, logs
 * nothing, asks for nothing, and does not scroll sideways.
 */
export async function visit(name, use, viewport = DESKTOP) {
  assert(statSync(join(folder, name)).size < 5e6, `${name} is too large`);
  const address = addressOf(name);
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
  page.on("request", (request) => {
    if (request.url() !== address) faults.push(`request: ${request.url()}`);
  });
  try {
    await page.goto(address);
    await use(page);
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    assert(overflow <= 0, `${name} is ${overflow} pixels wider than the screen`);
    assert.deepEqual(await page.evaluate(faultsInFigures), []);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Runs in the page: finds figures with no reading, broken numbers, or text that is cut. */
function faultsInFigures() {
  return [...document.querySelectorAll("figure")].flatMap((figure) => {
    const drawing = figure.querySelector("svg");
    const edge = drawing.getBoundingClientRect();
    const isClipped = (text) => {
      const { left, right, top, bottom } = text.getBoundingClientRect();
      return (
        Math.max(edge.left - left, right - edge.right, edge.top - top, bottom - edge.bottom) > 1
      );
    };
    const faults = [...drawing.querySelectorAll("text")]
      .filter(isClipped)
      .map((t) => t.textContent);
    if (/NaN|[ ML"-]inf\b|Infinity|undefined/.test(drawing.outerHTML))
      faults.push("a broken number");
    if (drawing.textContent.includes("…")) faults.push("a label is cut short");
    if (!figure.querySelector("figcaption span").textContent) faults.push("no reading");
    return faults.map((fault) => `${drawing.ariaLabel}: ${fault}`);
  });
}

/** Checks a page at both widths. With SCREENSHOTS set to a folder, also saves a picture of each. */
export async function inspect(name, use = async () => {}) {
  for (const [size, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    const look = async (page) => {
      await use(page);
      if (!process.env.SCREENSHOTS) return;
      const path = join(process.env.SCREENSHOTS, `${name.replace(/\W+/g, "-")}-${size}.png`);
      await page.screenshot({ path, fullPage: true });
    };
    await visit(name, look, viewport);
  }
}

/** Saves a figure by its button. Gives the file, and its text on one line. */
export async function saved(page, figure) {
  const download = page.waitForEvent("download");
  await figure.locator(".save").click();
  const source = readFileSync(await (await download).path(), "utf8");
  const lines = [...source.matchAll(/<text[^>]*>([^<]*)</g)].map(([, line]) => line);
  return { source, text: lines.join(" ") };
}
