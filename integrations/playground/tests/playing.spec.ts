// Playing by hand, in the playground and in a saved game.

import { pathToFileURL } from "node:url";

import { expect } from "@playwright/test";

import { test } from "./playground.ts";

test("a room is played with undo and a hint, and a dead end is named", async ({ playground, page }) => {
  await playground.begin("sokoban", "-----/@$-.-/-----");
  await playground.press("Play");
  await playground.settled();
  for (const key of ["ArrowUp", "ArrowRight", "ArrowDown"]) await page.keyboard.press(key);
  await playground.expectStatus("dead end", "The goal can no longer be reached");
  await playground.press("Undo move");
  await playground.expectStatus("playing", "2 moves");
  await playground.press("Restart");
  await playground.press("Hint");
  await expect(page.locator("#advice")).toHaveText("Try step(east).");
  await expect(page.locator(".hinted")).toHaveId("ArrowRight");
  await playground.press("Right");
  await playground.press("Right");
  await playground.expectStatus("goal", "You reached the goal in 2 moves");
});

test("actions that no arrow stands for have buttons", async ({ playground, page }) => {
  await playground.begin("turn-and-advance", "S..G");
  await page.locator("[name=heading]").selectOption("any");
  await playground.press("Play");
  await playground.press("go(3)");
  await playground.expectStatus("goal", "1 move,");
});

test("a rule with chance is played too", async ({ playground, page }) => {
  await playground.begin("slippery-lake", "HGH/GSG");
  await playground.press("Play");
  await playground.press("Hint");
  await expect(page.locator("#advice")).toHaveText("Try step(north).");
  await playground.press("Up");
  await playground.expectStatus("goal");
});

test("a saved game has the rooms as levels, and no editor", async ({ playground, page }, info) => {
  await playground.choose("four-way");
  await page.locator("#rooms").selectOption("Room 1");
  await playground.setRoom("S.G");
  await page.locator("#rooms").selectOption("Room 2");
  await playground.setRoom("G/S");
  await playground.press("Share and save");
  await playground.download("Download the game", info.outputPath("game.html"));
  await page.setViewportSize({ width: 360, height: 640 });
  await playground.open(pathToFileURL(info.outputPath("game.html")).href);
  await expect(page).toHaveTitle("four-way");
  await expect(page.locator("#editor")).toBeHidden();
  await playground.press("Right");
  await playground.press("Right");
  await playground.press("Next room");
  await playground.expectStatus("playing", "0 moves");
  await playground.press("Up");
  await playground.expectStatus("goal", "1 move,");
});
