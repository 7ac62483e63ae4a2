// Drives the built page as a user does, and runs the command line beside it. ROOMWALK names that program.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { expect, type Page, test as base } from "@playwright/test";

export const PAGE = new URL("../dist/playground.html", import.meta.url);
const PROGRAM = process.env.ROOMWALK ?? fileURLToPath(new URL("../../../target/debug/roomwalk", import.meta.url));

export function roomwalk(cwd: string, ...args: string[]): string {
  const done = spawnSync(PROGRAM, args, { cwd, encoding: "utf8" });
  expect(done.status, done.stderr).toBeLessThan(2);
  return done.stdout;
}

export class Playground {
  constructor(public page: Page) {}

  async open(url = PAGE.href): Promise<void> {
    await this.page.goto(url);
    await this.settled();
  }

  async settled(): Promise<void> {
    await expect(this.page.locator("#room")).toHaveAttribute("aria-busy", "false");
  }

  async choose(rule: string): Promise<void> {
    await this.page.locator("#built-in").selectOption(rule);
    await expect(this.page.locator("#rule-name")).toHaveText(rule);
    await this.settled();
  }

  async setRule(text: string): Promise<void> {
    await this.page.locator(".cm-content").click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /** Rows are separated by `/`. */
  async setRoom(grid: string): Promise<void> {
    const text = this.page.locator("#grid");
    if (!(await text.isVisible())) await this.page.locator("summary").click();
    await text.fill(grid.replaceAll("/", "\n"));
    await expect(this.page.locator("#rows")).toHaveValue(String(grid.split("/").length));
    await expect(this.page.locator("#cols")).toHaveValue(String(grid.split("/")[0].length));
    await text.blur();
  }

  /** Begins with a built-in rule and one's own room. */
  async begin(rule: string, grid: string): Promise<void> {
    await this.choose(rule);
    await this.setRoom(grid);
    await this.settled();
  }

  async expectRoom(grid: string): Promise<void> {
    await expect(this.page.locator("#grid")).toHaveValue(grid.replaceAll("/", "\n"));
  }

  async expectStatus(outcome: string, details = ""): Promise<void> {
    await expect(this.page.locator("#outcome")).toHaveText(outcome);
    // The details must end where a word does, or "steps 2" would match "steps 28".
    await expect(this.page.locator("#details")).toContainText(new RegExp(`${details}(?!\\d)`));
  }

  /** The middle of a cell, on the screen. */
  async place(row: number, col: number): Promise<[number, number]> {
    await this.page.locator("#cells").scrollIntoViewIfNeeded();
    return this.page.locator("#picture > svg").evaluate(
      (svg: SVGSVGElement, [x, y]): [number, number] => {
        const point = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()!);
        return [point.x, point.y];
      },
      [col + 0.5, row + 0.5],
    );
  }

  async press(name: string): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  /** Presses a button that downloads a file, and saves that under this path. */
  async download(name: string, path: string): Promise<string> {
    const started = this.page.waitForEvent("download");
    await this.press(name);
    await (await started).saveAs(path);
    return readFileSync(path, "utf8");
  }

  async openFile(name: string, content: string | Buffer): Promise<void> {
    await this.page.locator("#file").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
    await expect(this.page.locator("#summary")).toContainText(`${name}:`, { timeout: 60_000 });
  }
}

/** Every test also checks that the page logs no error and asks the network for nothing. */
export const test = base.extend<{ playground: Playground }>({
  playground: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => /^(file|blob|data):/.test(request.url()) || faults.push(request.url()));
    const playground = new Playground(page);
    await playground.open();
    await use(playground);
    expect(faults).toEqual([]);
  },
});
