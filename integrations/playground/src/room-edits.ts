// Changes to a room. Each returns a new room, or the same one if nothing changes.

import type { Room } from "./project.ts";
import type { Tile } from "./protocol.ts";

export interface Cell {
  row: number;
  col: number;
}

/** A room has one of each of these as a rule, so painting one moves it. Each may be a symbol or a field. */
const MARKS = ["start", "goal"];

export function getField(room: Room, name: string): string | undefined {
  return room.fields.find((field) => field[0] === name)?.[1];
}

/** An empty text removes the field. */
export function withField(room: Room, name: string, text: string): Room {
  if ((getField(room, name) ?? "") === text) return room;
  const others = room.fields.filter((field) => field[0] !== name);
  return { ...room, fields: text === "" ? others : [...others, [name, text]] };
}

/** The symbol that the room already has for a tile, since a room may not spell a wall in two ways. */
function spelling(room: Room, tile: Tile): string {
  return tile.symbols.find((symbol) => room.cells.some((row) => row.includes(symbol))) ?? tile.symbols[0];
}

function tileOf(tiles: Tile[], symbol: string): Tile | undefined {
  return tiles.find((tile) => tile.symbols.includes(symbol));
}

/** The tile that is in exactly these classes. With none, it is floor. */
function tileIn(tiles: Tile[], classes: string[]): Tile | undefined {
  const wanted = classes.length > 0 ? classes.join() : "floor";
  return tiles.find((tile) => tile.classes.join() === wanted);
}

export function paint(room: Room, tiles: Tile[], tile: Tile, { row, col }: Cell): Room {
  const mark = MARKS.find((name) => tile.classes.includes(name));
  const isMark = (symbol: string): boolean => tileOf(tiles, symbol)?.classes.includes(mark ?? "") ?? false;
  if (mark) {
    // In a room full of digits, say, a symbol would hide the cell's own.
    const wouldHide = !tileOf(tiles, room.cells[row][col])?.classes.some((name) => ["floor", "wall"].includes(name));
    const isField = getField(room, mark) !== undefined || (wouldHide && !room.cells.flat().some(isMark));
    if (isField) return withField(room, mark, `${row} ${col}`);
  }
  if (tile.symbols.includes(room.cells[row][col])) return room;
  const withoutMark = (symbol: string): string => {
    if (!isMark(symbol)) return symbol;
    const rest = tileIn(
      tiles,
      tileOf(tiles, symbol)!.classes.filter((name) => name !== mark),
    );
    return rest ? spelling(room, rest) : room.cells[row][col];
  };
  const cells = mark ? room.cells.map((symbols) => symbols.map(withoutMark)) : room.cells;
  return { ...room, cells: cells.with(row, cells[row].with(col, spelling(room, tile))) };
}

/** Rows and columns come and go at the bottom and the right. */
export function resize(room: Room, tiles: Tile[], rows: number, cols: number): Room {
  const floor = tileIn(tiles, []);
  const hasFloor = floor?.symbols.some((symbol) => room.cells.some((row) => row.includes(symbol)));
  const filler = floor && (hasFloor || tiles.length === 1) ? spelling(room, floor) : commonest(room);
  const cells = Array.from({ length: rows }, (_, row) =>
    Array.from({ length: cols }, (_, col) => room.cells[row]?.[col] ?? filler),
  );
  let resized = { ...room, cells };
  for (const mark of MARKS) {
    const isInside = (place: string): boolean => {
      const [row, col] = place.split(" ").map(Number);
      return row < rows && col < cols;
    };
    resized = withField(resized, mark, (getField(room, mark) ?? "").split("; ").filter(isInside).join("; "));
  }
  return resized;
}

function commonest(room: Room): string {
  const counts = new Map<string, number>();
  for (const symbol of room.cells.flat()) counts.set(symbol, (counts.get(symbol) ?? 0) + 1);
  return [...counts].sort((one, other) => other[1] - one[1])[0][0];
}
