// The tests and the benchmark open the built page in the Chromium that is on the PATH, or in the one that CHROMIUM names.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { defineConfig } from "@playwright/test";

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));

export default defineConfig({
  workers: 1,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1280, height: 900 },
    actionTimeout: 15_000,
    launchOptions: { executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) },
  },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "benches", testDir: "benches" },
  ],
});
