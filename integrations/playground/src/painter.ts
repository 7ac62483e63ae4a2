// The palette, and painting with a mouse, a finger or the keyboard.

import { byId, make } from "./dom.ts";
import type { History } from "./history.ts";
import type { Tile } from "./protocol.ts";
import { type Cell, paint } from "./room-edits.ts";

const ARROWS: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowRight: [0, 1],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
};

export class Painter {
  private tiles: Tile[] = [];
  private brush?: Tile;
  private cursor: Cell = { row: 0, col: 0 };
  /** While a pointer is down: what it paints, and whether it has changed the room yet. */
  private stroke?: { tile: Tile; hasChanged: boolean };

  constructor(private history: History) {
    const cells = byId("cells");
    cells.onpointerdown = (event) => {
      if (event.button !== 0) return;
      cells.setPointerCapture(event.pointerId);
      this.moveCursor(this.cellAt(event));
      this.beginStroke(this.brush);
    };
    cells.onpointermove = (event) => this.stroke && this.dragTo(this.cellAt(event));
    cells.onpointerup = cells.onpointercancel = () => (this.stroke = undefined);
    cells.onkeydown = (event) => this.press(event);
    cells.onfocus = () => this.moveCursor(this.cursor);
  }

  setTiles(tiles: Tile[]): void {
    const symbol = this.brush?.symbols[0];
    this.tiles = tiles;
    this.brush = tiles.find((tile) => tile.symbols[0] === symbol) ?? tiles.find((tile) => tile.classes[0] === "wall");
    this.brush ??= tiles[0];
    byId("palette").replaceChildren(...tiles.map((tile) => this.choice(tile)));
  }

  private choice(tile: Tile): HTMLElement {
    const name = tile.classes.join(" + ");
    const onchange = (): void => void (this.brush = tile);
    const ariaLabel = `${name} ${tile.symbols[0]}`;
    const input = make("input", { type: "radio", name: "brush", checked: tile === this.brush, onchange, ariaLabel });
    // Of the many tiles of one class, only the first says its name.
    const isFirst = this.tiles.find((other) => other.classes.join(" + ") === name) === tile;
    const swatch = make("span", { className: "swatch", innerHTML: tile.svg, ariaHidden: "true" });
    return make("label", { title: ariaLabel }, input, ...(isFirst ? [make("span", {}, name)] : []), swatch);
  }

  private cellAt({ clientX, clientY }: PointerEvent): Cell {
    const [box, { cells }] = [byId("cells").getBoundingClientRect(), this.history.room];
    const row = Math.floor(((clientY - box.top) / box.height) * cells.length);
    return { row, col: Math.floor(((clientX - box.left) / box.width) * cells[0].length) };
  }

  private moveCursor({ row, col }: Cell): void {
    const { cells } = this.history.room;
    const within = (at: number, length: number): number => Math.max(0, Math.min(at, length - 1));
    this.cursor = { row: within(row, cells.length), col: within(col, cells[0].length) };
    byId("cells").style.setProperty("--row", String(this.cursor.row));
    byId("cells").style.setProperty("--col", String(this.cursor.col));
  }

  /** A stroke that begins on the brush's own tile erases, so that one brush can both add and remove walls. */
  private beginStroke(tile: Tile | undefined): void {
    if (!tile) return;
    const isThere = tile.symbols.includes(this.history.room.cells[this.cursor.row][this.cursor.col]);
    const floor = this.tiles.find((other) => other.classes.join() === "floor");
    this.stroke = { tile: isThere && tile.classes.join() === "wall" ? (floor ?? tile) : tile, hasChanged: false };
    this.paintCursor();
  }

  /** A quick pointer skips cells, so all those on the line to it are painted. */
  private dragTo(end: Cell): void {
    const { row, col } = this.cursor;
    const steps = Math.max(Math.abs(end.row - row), Math.abs(end.col - col));
    for (let step = 1; step <= steps; step++) {
      const along = (from: number, to: number): number => Math.round(from + ((to - from) * step) / steps);
      this.moveCursor({ row: along(row, end.row), col: along(col, end.col) });
      this.paintCursor();
    }
  }

  private paintCursor(): void {
    if (!this.stroke) return;
    const room = paint(this.history.room, this.tiles, this.stroke.tile, this.cursor);
    if (room === this.history.room) return;
    this.history.setRoom(room, this.stroke.hasChanged);
    this.stroke.hasChanged = true;
  }

  private press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [down, across] = ARROWS[event.key] ?? [0, 0];
    const typed = this.tiles.find((tile) => tile.symbols.includes(event.key));
    this.moveCursor({ row: this.cursor.row + down, col: this.cursor.col + across });
    if (event.key === " " || event.key === "Enter") {
      this.beginStroke(this.brush);
    } else if (typed) {
      this.stroke = { tile: typed, hasChanged: false };
      this.paintCursor();
    } else if (!(event.key in ARROWS)) {
      return;
    }
    event.preventDefault();
    this.stroke = undefined;
    const { row, col } = this.cursor;
    byId("spoken").textContent = `row ${row}, column ${col}: ${this.history.room.cells[row][col]}`;
  }
}
