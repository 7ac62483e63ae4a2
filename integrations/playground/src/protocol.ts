// What the page may ask of the engine. `wasm/src/lib.rs` writes these results.

/** A room as the engine takes it: the name and text of each field. */
export type Fields = [string, string][];

/** An action's label, and the random number that decides what comes of it. */
export type Move = [string, number];

export interface DatasetFile {
  name: string;
  bytes: Uint8Array;
}

export interface Language {
  builtIn: string[];
  words: string[];
  /** The JSON Schema of a rule file, as text. */
  schema: string;
  /** The CSS of the engine's pictures. */
  style: string;
}

export interface Diagnostic {
  isError: boolean;
  from: number;
  to: number;
  message: string;
  help: string | null;
}

/** One thing that a cell can be. All its symbols mean the same. */
export interface Tile {
  classes: string[];
  symbols: string[];
  svg: string;
}

export interface Param {
  name: string;
  kind: "whole" | "decimal" | "condition" | "text";
  default: string;
}

export interface Outline {
  name: string;
  about: string;
  tiles: Tile[];
  params: Param[];
  headings: string[];
  heats: string[];
}

/** The engine has escaped all text in `svg` and `key`. They are the only markup that the page does not write itself. */
export interface Picture {
  svg: string;
  key: string;
  note: string | null;
}

export interface RoomParts {
  cells: string[][];
  fields: Fields;
}

export interface Solution {
  columns: [string, string][];
  steps: number;
  /** The first actions of the path. */
  labels: string[];
}

export interface Position {
  picture: Picture;
  actions: string[];
  cost: string;
  outcome: string | null;
}

export interface Hint {
  canReachGoal: boolean | null;
  action: string | null;
}

export interface Results {
  columns: string[];
  rows: string[][];
  csv: string;
  warnings: string[];
}

/** Each call names its rule by its text, so that a worker which has just been restarted can answer it too. */
export interface Calls {
  language(): Language;
  builtIn(name: string): string;
  check(rule: string): Diagnostic[];
  outline(rule: string): Outline;
  takeApart(rule: string, room: Fields): RoomParts;
  sketch(rule: string, room: Fields): { picture: Picture; grid: string };
  /** The picture is of one step, or with no `step` of the whole path. */
  solve(rule: string, room: Fields, heat?: string, step?: number): Solution & { picture: Picture };
  play(rule: string, room: Fields, moves: Move[]): Position;
  hint(rule: string, room: Fields, moves: Move[]): Hint;
  results(rule: string, file: DatasetFile): Results;
  rooms(rule: string, file: DatasetFile, first: number, count: number): RoomParts[];
}

export type Request = WebAssembly.Module | { name: keyof Calls; args: unknown[] };
export type Reply = { result: unknown } | { error: string; hasCrashed: boolean };
