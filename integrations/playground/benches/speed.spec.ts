// Prints the size of the page, the time to its first answer, and the time from a stroke to its new path.

import { statSync, writeFileSync } from "node:fs";

import { expect } from "@playwright/test";

import { PAGE, Playground, roomwalk, test } from "../tests/playground.ts";

const SIDE = 30;

function figures(times: number[]): string {
  const sorted = times.toSorted((one, other) => one - other);
  return `${sorted[sorted.length >> 1].toFixed(0)} | ${sorted.at(-1)!.toFixed(0)}`;
}

/** It runs in the page, and gives the time of the frame after the next answer. */
function nextAnswer(): Promise<number> {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (document.getElementById("room")?.ariaBusy !== "false") return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
  });
}

test("the first answer", async ({ browser }) => {
  const times: number[] = [];
  for (let round = 0; round < 9; round++) {
    const page = await browser.newPage();
    await page.addInitScript(`window.answered = (${nextAnswer.toString()})()`);
    await page.goto(PAGE.href);
    times.push(await page.evaluate<number>("window.answered"));
    await new Playground(page).expectStatus("goal");
    await page.close();
  }
  console.log(`The page has ${(statSync(PAGE).size / 1e6).toFixed(2)} MB.`);
  console.log(`| from opening the file to the first answer | ${figures(times)} |`);
});

for (const rule of ["four-way", "turn-and-advance", "keys-and-doors"]) {
  test(`a stroke under ${rule}`, async ({ playground, page }, info) => {
    const rows = Array.from({ length: SIDE }, () => ".".repeat(SIDE));
    await playground.begin(rule, `S${rows.join("/").slice(1, -1)}G`);
    await page.evaluate("addEventListener('pointerdown', (event) => (window.pressed = event.timeStamp))");
    const times: number[] = [];
    for (let stroke = 1; stroke < SIDE - 1; stroke++) {
      const place = await playground.place((7 * stroke) % SIDE, stroke);
      await page.evaluate(`void (window.answered = (${nextAnswer.toString()})())`);
      await page.mouse.click(...place);
      times.push(await page.evaluate<number>("window.answered.then((time) => time - window.pressed)"));
    }
    await playground.press("Share and save");
    const [room] = JSON.parse(
      await playground.download("Download the rooms", info.outputPath("all.json")),
    ) as unknown[];
    writeFileSync(info.outputPath("room.json"), JSON.stringify([room]));
    const { steps } = JSON.parse(roomwalk(info.outputPath(), "run", rule, "room.json", "--to", "jsonl")) as {
      steps: number;
    };
    await expect(page.locator(".column").first()).toHaveText(`steps ${steps}`);
    console.log(`| from a stroke in a 30×30 room to its path, \`${rule}\` | ${figures(times)} |`);
  });
}
