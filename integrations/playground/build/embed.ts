// Puts the engine and the sample rooms into the page's script, as the module `virtual:embedded`.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import type { Plugin } from "vite";

const MODULE = "virtual:embedded";
const DATASETS = new URL("../../../datasets/", import.meta.url);
/** A CSV sample has a room on each line, and the page shows only the first few. */
const CSV_LINES = 7;

/** Finds the first dataset that the table in `datasets/README.md` gives for each rule. */
export function sampleFiles(): Map<string, URL> {
  const files = new Map<string, URL>();
  const table = readFileSync(new URL("README.md", DATASETS), "utf8");
  for (const [, file, rules] of table.matchAll(/^\| `(\S+)` \|.*\| (`.*`) \|$/gm)) {
    for (const [, rule] of rules.matchAll(/`(\S+?)`/g)) {
      if (!files.has(rule)) files.set(rule, new URL(file, DATASETS));
    }
  }
  return files;
}

function samples(): { name: string; text: string; rules: string[] }[] {
  const byName = new Map<string, { name: string; text: string; rules: string[] }>();
  for (const [rule, file] of sampleFiles()) {
    const name = file.href.slice(DATASETS.href.length);
    const whole = readFileSync(file, "utf8");
    const text = name.endsWith(".csv") ? whole.split("\n").slice(0, CSV_LINES).join("\n") : whole;
    byName.set(name, { name, text, rules: [...(byName.get(name)?.rules ?? []), rule] });
  }
  return [...byName.values()];
}

export function embed(): Plugin {
  return {
    name: "embed",
    resolveId: (id) => (id === MODULE ? `\0${MODULE}` : null),
    load(id) {
      if (id !== `\0${MODULE}`) return null;
      const wasm = readFileSync(new URL("../generated/roomwalk_wasm_bg.wasm", import.meta.url));
      const packed = gzipSync(wasm, { level: 9 }).toString("base64");
      return `export const packedEngine = "${packed}"; export const samples = ${JSON.stringify(samples())};`;
    },
  };
}
