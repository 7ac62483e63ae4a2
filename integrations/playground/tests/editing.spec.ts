// Editing the rule and the room, and looking at the answer.

import { expect } from "@playwright/test";

import { test } from "./playground.ts";

const STEPS = "mode: search\nparams: {stride: 1}\nactions:\n  go: move east * stride";

test("an error is underlined where it is, with its remedy", async ({ playground, page }) => {
  await playground.begin("four-way", "S.G");
  await playground.setRule("# 방 🙂\nmode: search\nactions: {go: move eats}");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("eats");
  await expect(page.locator("#problems")).toHaveText("Line 3nothing is called `eats`did you mean `east`?");
  await playground.expectStatus("error", "The rule has an error");
  await playground.press("Line 3");
  await page.keyboard.insertText("east");
  await playground.expectStatus("goal", "steps 2");
});

test("keys, steps and the rule's own names are completed", async ({ playground, page }) => {
  for (const [typed, completed] of [
    ["\nunt", "until: "],
    ["\n  hop: jum", "  hop: jump "],
    [" + stri", "  go: move east * stride + stride"],
  ]) {
    await playground.setRule(STEPS + typed);
    await page.keyboard.press("Control+Space");
    await page.locator(".cm-tooltip-autocomplete li").first().click();
    expect(await page.locator(".cm-line").last().textContent()).toBe(completed);
  }
});

test("params and headings have controls", async ({ playground, page }) => {
  await playground.begin("turn-and-advance", "S.....G");
  await page.locator("[name=heading]").selectOption("east");
  await playground.expectStatus("goal", "steps 2");
  await page.locator("[name=longest]").fill("6");
  await playground.expectStatus("goal", "steps 1");
});

test("a stroke of the mouse paints every cell that it crosses, and is undone whole", async ({ playground, page }) => {
  await playground.begin("four-way", "S..../...../....G");
  await page.mouse.move(...(await playground.place(1, 0)));
  await page.mouse.down();
  await page.mouse.move(...(await playground.place(1, 4)));
  await page.mouse.up();
  await playground.expectRoom("S..../#####/....G");
  await playground.expectStatus("unreachable");
  await playground.press("Undo");
  await playground.expectRoom("S..../...../....G");
  await playground.press("Redo");
  await page.mouse.click(...(await playground.place(1, 2)));
  await playground.expectRoom("S..../##.##/....G");
});

test("a start moves, and a room keeps its own spelling of a tile", async ({ playground, page }) => {
  await playground.begin("sokoban", "+$--/----");
  await page.getByRole("radio", { name: "start @" }).check();
  await page.mouse.click(...(await playground.place(0, 3)));
  await playground.expectRoom(".$-@/----");
  await playground.begin("four-way", "S01/00G");
  await page.getByRole("radio", { name: "wall #" }).check();
  await page.mouse.click(...(await playground.place(0, 1)));
  await playground.expectRoom("S11/00G");
});

test("a goal does not hide the digit under it", async ({ playground, page }) => {
  await playground.begin("terrain", "123/456");
  await page.getByRole("radio", { name: "goal G" }).check();
  await page.mouse.click(...(await playground.place(0, 2)));
  await playground.expectStatus("goal", "cost 5");
  await playground.expectRoom("123/456");
});

test("a room is painted and resized by keyboard, and is drawn while it lacks a goal", async ({ playground, page }) => {
  await playground.begin("four-way", "S../..G");
  await page.locator("#cells").focus();
  for (const key of ["ArrowRight", "Space", "ArrowDown", "G"]) await page.keyboard.press(key);
  await playground.expectRoom("S#./.G.");
  await page.locator("#rows").fill("1");
  await page.keyboard.press("Tab");
  await playground.expectStatus("error", "the room has no goal");
  await expect(page.locator("#picture svg")).toHaveAttribute("viewBox", "0 0 3 1");
  await page.locator("#cols").fill("4");
  await page.keyboard.press("Enter");
  await playground.expectRoom("S#..");
  await page.locator("#cells").press("ControlOrMeta+z");
  await playground.expectRoom("S#.");
});

test("a text that is no room says why, and changes nothing", async ({ playground, page }) => {
  await playground.begin("four-way", "S.G");
  await page.locator("#grid").fill("S..\n.G");
  await expect(page.locator("#grid-error")).toContainText("line 2 of the grid has 2 cells");
  await playground.expectStatus("goal", "steps 2");
});

test("the path is stepped through, and the room is shaded", async ({ playground, page }) => {
  await playground.begin("four-way", "SG../..../....");
  await playground.press("Next step");
  await expect(page.locator("#note")).toHaveText("step 1 of 1: step(east), at 0 1, cost 1");
  await expect(page.locator("#path mark")).toHaveText("step(east)");
  await playground.press("Previous step");
  await expect(page.locator("#note")).toHaveText("the start, at 0 0");
  await page.locator("#heat").selectOption("cost");
  await expect(page.locator(".number")).toHaveText([..."012312342345"]);
  await page.locator("#heat").selectOption("to_goal");
  await expect(page.locator(".number").first()).toHaveText("1");
  await playground.begin("slippery-lake", "SFFF/FHFH/FFFH/HFFG");
  await page.locator("#heat").selectOption("success");
  await expect(page.locator(".number").first()).toHaveText("0.82");
});

test("a search that cannot finish is cancelled by the next edit", async ({ playground, page }) => {
  await playground.begin("four-way", "S.G");
  const endless = "vars: {n: 0..4000000000}\nactions: {go: {while: n < 4000000000, do: set n = n + 1}}";
  await playground.setRule(`mode: search\n${endless}`);
  await playground.expectStatus("searching…");
  const ended = Promise.any(page.workers().map((worker) => new Promise((resolve) => worker.once("close", resolve))));
  await playground.setRule(STEPS);
  await ended;
  await playground.expectStatus("goal", "steps 2");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, colorScheme: "dark" });

  test("the page fits, is dark, and is painted by touch", async ({ playground, page }) => {
    await playground.begin("cycle-on-block", "S..../.....");
    await page.touchscreen.tap(...(await playground.place(0, 3)));
    await playground.expectRoom("S..#./.....");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await expect(page.locator("#room")).toHaveCSS("background-color", "rgb(20, 24, 31)");
  });
});
