// Work that is stored or shared, and text that must stay text.

import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

import { expect } from "@playwright/test";

import { PAGE, test } from "./playground.ts";

const HOSTILE = "</script></style><i class=ran><img src=x onerror=\"document.title='ran'\">";

function link(project: unknown): string {
  return `${PAGE.href}#v1=${gzipSync(JSON.stringify(project)).toString("base64url")}`;
}

test("work survives a reload, and so does the work that a built-in rule replaced", async ({ playground, page }) => {
  await playground.begin("knight", "S../..G");
  await page.reload();
  await playground.expectStatus("goal", "steps 1");
  await playground.choose("sokoban");
  await page.reload();
  await playground.settled();
  await playground.press("Undo");
  await playground.expectRoom("S../..G");
  await expect(page.locator("#rule-name")).toHaveText("knight");
});

test("a link holds the rule and the room, and undo brings back one's own work", async ({ playground, page }) => {
  await playground.begin("knight", "S../..G");
  await playground.press("Share and save");
  await expect(page.locator("#link")).toBeVisible();
  const shared = await page.locator("#link").inputValue();
  await page.keyboard.press("Escape");
  await playground.begin("four-way", "S..G");
  await page.goto("about:blank");
  await playground.open(shared);
  await playground.expectStatus("goal", "steps 1");
  await playground.press("Undo");
  await playground.expectRoom("S..G");
});

test("a link and stored work of version 1 open", async ({ playground, page }) => {
  const rooms = [{ id: "1", cells: [["S", ".", "G"]], fields: [["n", "2"]] }];
  const project = { rule: "mode: search\nparams: {n: 1}\nactions: {go: move east * n}", rooms, current: 0 };
  await page.evaluate(
    (json) => localStorage.setItem("roomwalk-playground", json),
    JSON.stringify({ version: 1, project }),
  );
  await page.reload();
  await playground.expectStatus("goal", "steps 1");
  await page.goto(link({ ...project, rooms: [{ ...rooms[0], fields: [] }] }));
  await playground.expectStatus("goal", "steps 2");
});

test("a damaged link gets a message and loses nothing", async ({ playground, page }) => {
  await playground.begin("four-way", "S..G");
  const good = link({ rule: "", rooms: [{ id: "1", cells: [["S"]], fields: [] }], current: 0 });
  for (const [url, message] of [
    [good.slice(0, -4), "damaged"],
    [link({ rule: "", rooms: [{ id: "1", cells: [["S"], []], fields: [] }], current: 0 }), "damaged"],
    [link({ rule: " ".repeat(9 << 20) }), "damaged"],
    [`${PAGE.href}#nonsense`, "damaged"],
    [good.replace("#v1", "#v2"), "newer playground"],
  ]) {
    await page.goto("about:blank");
    await playground.open(url);
    await expect(page.locator("#notice")).toContainText(message);
    await playground.expectRoom("S..G");
  }
});

test("damaged stored work gets a message, and can be downloaded", async ({ playground, page }, info) => {
  await page.evaluate(() => localStorage.setItem("roomwalk-playground", '{"version": 1, "proj'));
  await page.reload();
  await playground.expectStatus("goal");
  expect(await playground.download("Download it", info.outputPath("copy"))).toBe('{"version": 1, "proj');
});

test("text from a link, a rule or a dataset stays text, in a game too", async ({ playground, page }, info) => {
  const text = JSON.stringify(HOSTILE);
  const rule = `name: ${text}\nabout: ${text}\nmode: search\ntiles: {odd: [${text}]}\nactions: {"</script><i/class=ran>": move east}`;
  await page.goto(link({ rule, rooms: [{ id: HOSTILE, cells: [["S", HOSTILE, "G"]], fields: [] }], current: 0 }));
  await playground.expectStatus("goal", "steps 2");
  await playground.openFile("rooms.json", JSON.stringify([{ id: HOSTILE, grid: "SG" }]));
  await expect(page.locator("td button")).toHaveText(HOSTILE);
  await expect(page.locator(".ran, [onerror]")).toHaveCount(0);
  await playground.press("Share and save");
  await playground.download("Download the game", info.outputPath("game.html"));
  await playground.open(pathToFileURL(info.outputPath("game.html")).href);
  await expect(page.locator("#about")).toHaveText(HOSTILE);
  await expect(page).toHaveTitle(HOSTILE);
  await expect(page.locator(".ran, [onerror]")).toHaveCount(0);
});
