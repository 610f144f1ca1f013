// Starts the kiln that KILN names, and opens its page in the browser that CHROMIUM names.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { type Locator, type Page, chromium } from "playwright-core";

/** The first build compiles a part of the class library. */
const PATIENCE = 600_000;

export async function explore(context: TestContext, ...inputs: string[]): Promise<Page> {
  const { KILN, CHROMIUM } = process.env;
  assert(KILN && CHROMIUM, "run these tests with `cargo xtask browser`");
  const kiln = spawn(KILN, ["explore", ...inputs], { stdio: ["ignore", "pipe", "ignore"] });
  context.after(() => kiln.kill());
  const ended = once(kiln, "exit").then(() => assert.fail("kiln explore ended"));
  const [address] = (await Promise.race([once(createInterface(kiln.stdout), "line"), ended])) as [string];

  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  context.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1600, height: 950 } });
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address) || problems.push(request.url()));
  context.after(() => assert.deepEqual(problems, []));
  await page.goto(address);
  await built(page);
  return page;
}

/** Waits for what the page shows only after a build. */
export async function awaitBuild(page: Page, selector: string): Promise<void> {
  await page.locator(`${selector}, #status.failed`).waitFor({ timeout: PATIENCE });
}

export async function built(page: Page): Promise<void> {
  await awaitBuild(page, "#status.ready");
  assert.equal(await page.locator("#results .errors").isVisible(), false, await page.locator(".errors").innerText());
}

export async function choose(page: Page, example: string): Promise<void> {
  await page.getByLabel("Program", { exact: true }).selectOption(example);
  await built(page);
}

export function line(page: Page, pane: string, text: string | RegExp): Locator {
  return page.locator(`#${pane} .cm-line:visible`, { hasText: text }).first();
}

/** Types over the source line that holds `old`. */
export async function replaceLine(page: Page, old: string, text: string): Promise<void> {
  await line(page, "source", old).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.insertText(text);
}

/** The lines of a pane that are lit and in view, once there are some. */
export async function lit(page: Page, pane: string): Promise<string> {
  const lines = page.locator(`#${pane} .cm-line.lit`);
  await lines.first().waitFor();
  return (await lines.allInnerTexts()).join("\n");
}
