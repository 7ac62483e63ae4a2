// Datasets from the user's disk.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { expect } from "@playwright/test";

import { roomwalk, test } from "./playground.ts";

const ROOMS = "id,grid,expect_steps\nlong,S.........G,10\n=shut,S#G,\nshort,S.G,3\ntypo,S?G,\n";

test("the table is sorted, opens a room and follows the rule", async ({ playground, page }) => {
  await playground.choose("four-way");
  await playground.openFile("rooms.csv", ROOMS);
  await playground.press("steps");
  await expect(page.locator("td button")).toHaveText(["short", "long", "=shut", "typo"]);
  await playground.press("steps");
  await expect(page.locator("td button")).toHaveText(["long", "short", "=shut", "typo"]);
  await playground.press("=shut");
  await playground.expectRoom("S#G");
  await playground.choose("break-walls");
  await expect(page.locator("#summary")).toContainText("3 goal, 1 error");
});

test("each format gives the bytes of the command line", async ({ playground, page }, info) => {
  await playground.choose("turn-and-advance");
  const files: Record<string, string | Buffer> = {
    "rooms.csv": ROOMS,
    "rooms.tsv": Buffer.from("\ufeffGrid\tHeading\r\nS.G\tE\r\n", "utf16le"),
    "rooms.csv.gz": gzipSync(ROOMS),
    "rooms.yaml": "- {id: -1, rows: 1, cols: 3, start: [0, 0], goal: [0, 2], heading: north}",
    "rooms.json": '{"levels": [{"grid": [">.", "#G"]}]}',
    "rooms.jsonl": '{"grid": ">.G"}\n{"grid": 7}\n',
    "rooms.txt": ">.G\n\nG.<\n",
    "rooms.in": "1 3\n0 0 0\n1 1 1\n1 3 1\n",
    "rooms.npz": readFileSync(new URL("rooms.npz", import.meta.url)),
    "floor.pgm": "P2\n3 1\n255\n255 255 0\n",
  };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(info.outputPath(name), content);
    await playground.openFile(name, content);
    const expected = roomwalk(info.outputPath(), "run", "turn-and-advance", name);
    expect(await playground.download("Download results", info.outputPath("results.csv")), name).toBe(expected);
  }
  await page.locator("td button").click();
  await playground.expectRoom("..#");
});

test("a file that is no dataset says why", async ({ playground, page }) => {
  await playground.openFile("notes.json", '{"a": 1}');
  await expect(page.locator("#summary")).toContainText("expected rooms");
  await expect(page.locator("#table")).toBeHidden();
});

// WebAssembly has 32-bit addresses, so it could differ from the command line where the engine's own tests cannot see.
test("the conformance rules give the bytes of the command line", async ({ playground, page }, info) => {
  test.setTimeout(600_000);
  const folder = fileURLToPath(new URL("../../../tests/conformance/", import.meta.url));
  const names = readdirSync(folder).flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? []);
  expect(names.length).toBeGreaterThan(5);
  for (const name of names.filter((name) => existsSync(`${folder}${name}.csv`))) {
    await playground.setRule(readFileSync(`${folder}${name}.yaml`, "utf8"));
    await playground.settled();
    await playground.openFile(`${name}.csv`, readFileSync(`${folder}${name}.csv`));
    const expected = roomwalk(folder, "run", `${name}.yaml`, `${name}.csv`);
    expect(await playground.download("Download results", info.outputPath("results.csv")), name).toBe(expected);
    await page.locator("#close-file").click();
  }
});
