// Prints a page on A4, in Chromium or in Firefox, and gives the text of each sheet.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import puppeteer from "puppeteer-core";
import { addressOf, program, visit } from "./harness.js";

const PATIENCE = 180_000;
const margin = { top: "15mm", right: "15mm", bottom: "15mm", left: "15mm" };

/** With SCREENSHOTS set to a folder, also saves the PDF there. */
async function sheetsOf(page, name) {
  const input = await page.pdf({ format: "A4", margin, timeout: PATIENCE });
  const folder = process.env.SCREENSHOTS;
  if (folder) writeFileSync(join(folder, `${name.replace(/\W+/g, "-")}.pdf`), input);
  const text = execFileSync("pdftotext", ["-raw", "-", "-"], { input, encoding: "utf8" });
  return text.split("\f").slice(0, -1);
}

export async function printedByChromium(name, use = async () => {}) {
  let sheets;
  await visit(name, async (page) => {
    await use(page);
    sheets = await sheetsOf(page, `${name}-chromium`);
  });
  return sheets;
}

let firefox;
after(() => firefox?.close());

/** Playwright drives only its own build of Firefox, and Puppeteer the one that people have. */
export async function printedByFirefox(name, use = async () => {}) {
  const executablePath = program("FIREFOX", "firefox-esr", "firefox");
  firefox ??= await puppeteer.launch({
    browser: "firefox",
    executablePath,
    timeout: PATIENCE,
    // The pages are files, and Firefox itself has no business on the network here.
    extraPrefsFirefox: { "network.dns.disabled": true },
  });
  const page = await firefox.newPage();
  page.setDefaultTimeout(PATIENCE);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  try {
    await page.goto(addressOf(name));
    await use(page);
    return await sheetsOf(page, `${name}-firefox`);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}
