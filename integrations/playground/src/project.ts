// The user's work, and the one check that a link, a stored copy or a game must pass to become it.

import type { Fields, RoomParts } from "./protocol.ts";

export interface Room extends RoomParts {
  id: string;
}

export interface Project {
  rule: string;
  rooms: Room[];
  /** The index of the room that is shown. */
  current: number;
}

export function toFields(room: Room): Fields {
  return [["grid", JSON.stringify(room.cells)], ...room.fields];
}

function isListOf<T>(value: unknown, isItem: (item: unknown) => item is T): value is T[] {
  return Array.isArray(value) && value.every(isItem);
}

function isTexts(value: unknown): value is string[] {
  return isListOf(value, (item) => typeof item === "string");
}

function isRoom(value: unknown): value is Room {
  const { id, cells, fields } = (value ?? {}) as Record<string, unknown>;
  if (typeof id !== "string" || !isListOf(cells, isTexts) || !isListOf(fields, isTexts)) return false;
  const isRectangle = cells.length > 0 && cells.every((row) => row.length > 0 && row.length === cells[0].length);
  return isRectangle && fields.every((field) => field.length === 2);
}

/** Throws unless the value has the shape of a project. */
export function checkProject(value: unknown): Project {
  const { rule, rooms, current } = (value ?? {}) as Record<string, unknown>;
  if (typeof rule !== "string" || !isListOf(rooms, isRoom) || typeof current !== "number" || !rooms[current]) {
    throw new Error("It is not a project.");
  }
  // The editor has only this line ending, and the positions of errors must match its text.
  return { rule: rule.replace(/\r\n?/g, "\n"), rooms, current };
}

/** Writes rooms as a JSON dataset, with a line for each row. */
export function toDataset(rooms: Room[]): string {
  const written = rooms.map(({ id, fields, cells }) => {
    const members = [["id", id], ...fields].map(([name, text]) => `${JSON.stringify(name)}: ${JSON.stringify(text)}`);
    const rows = cells.map((row) => `    ${JSON.stringify(row)}`);
    return `  {${members.join(", ")}, "grid": [\n${rows.join(",\n")}\n  ]}`;
  });
  return `[\n${written.join(",\n")}\n]\n`;
}
