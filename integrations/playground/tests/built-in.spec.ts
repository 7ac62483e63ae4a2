// Every built-in rule gives the answers of the command line. SCREENSHOTS names a folder to save a picture of each in.

import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

import { expect } from "@playwright/test";

import { sampleFiles } from "../build/embed.ts";
import { roomwalk, test } from "./playground.ts";

test("every built-in rule has the command line's answers", async ({ playground, page }, info) => {
  test.setTimeout(600_000);
  const rules = (await page.locator("#built-in option").allTextContents()).slice(1);
  expect(rules).toEqual([...sampleFiles().keys()].sort());
  for (const rule of rules) {
    await test.step(rule, async () => {
      await playground.choose(rule);
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${rule}.png` });

      await page.locator("#rooms").selectOption("Room 1");

      // The rooms of the page, once downloaded, are the sample's first rooms.
      const [folder, sample] = [info.outputPath(), sampleFiles().get(rule)!];
      const name = basename(sample.pathname);
      const whole = readFileSync(sample, "utf8");
      const text = name.endsWith(".csv") ? whole.split("\n").slice(0, 13).join("\n") : whole;
      writeFileSync(info.outputPath(name), text);
      await playground.press("Share and save");
      await playground.download("Download the rule", info.outputPath("saved.yaml"));
      await playground.download("Download the rooms", info.outputPath("saved.json"));
      await page.keyboard.press("Escape");
      const withoutIds = (csv: string): string[] =>
        csv
          .trim()
          .split("\n")
          .map((line) => line.replace(/^[^,]*,/, ""));
      const [expected, saved] = [
        roomwalk(folder, "run", rule, name),
        roomwalk(folder, "run", "saved.yaml", "saved.json"),
      ];
      expect(withoutIds(saved)).toEqual(withoutIds(expected).slice(0, 7));

      const [names, values] = withoutIds(saved).map((line) => line.split(","));
      const columns = names
        .map((column, at) => `${column} ${values[at]}`)
        .filter((_, at) => at > 0 && values[at] !== "");
      await expect(page.locator("#outcome")).toHaveText(values[0]);
      await expect(page.locator(".column")).toHaveText(columns);

      await playground.openFile(name, text);
      expect(await playground.download("Download results", info.outputPath("results.csv"))).toBe(expected);
      await playground.press("Close");

      await playground.press("Play");
      await playground.press("Hint");
      await playground.settled();
      await expect(page.locator("#outcome")).not.toHaveText("error");
      await playground.press("Edit");
    });
  }
});
