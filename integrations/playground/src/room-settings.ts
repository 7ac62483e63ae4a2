// The controls for a room's size, heading and params, and for its text.

import { byId, make, showValue } from "./dom.ts";
import { attempt, type Engine } from "./engine.ts";
import type { History } from "./history.ts";
import type { Outline, Param } from "./protocol.ts";
import { getField, resize, withField } from "./room-edits.ts";

const MAX_SIDE = 512;

export class RoomSettings {
  private outline?: Outline;
  /** Each brings one control up to date with the room. */
  private updates: (() => void)[] = [];

  constructor(
    private history: History,
    private reader: Engine,
  ) {
    for (const side of ["rows", "cols"]) byId(side).onchange = () => this.resize();
    byId("grid").oninput = () => reader.runLatest(() => this.readText());
    history.onChange(() => this.update());
  }

  setOutline(outline: Outline): void {
    this.outline = outline;
    this.updates = [];
    const { headings, params } = outline;
    const turning = [
      this.choice("heading", "as drawn", [...headings, "any"]),
      this.choice("goal_heading", "any", headings),
    ];
    byId("params").replaceChildren(
      ...(headings.length > 0 ? turning : []),
      ...params.map((param) => this.param(param)),
    );
    this.update();
  }

  private update(): void {
    const { cells } = this.history.room;
    byId<HTMLInputElement>("rows").value = String(cells.length);
    byId<HTMLInputElement>("cols").value = String(cells[0].length);
    for (const update of this.updates) update();
  }

  private set(name: string, text: string): void {
    const room = withField(this.history.room, name, text);
    if (room !== this.history.room) this.history.setRoom(room);
  }

  /** `unset` says what it means that the room lacks the field. */
  private choice(name: string, unset: string, values: string[]): HTMLElement {
    const select = make("select", { name, onchange: () => this.set(name, select.value) });
    select.append(new Option(unset, ""), ...values.map((value) => new Option(value)));
    this.updates.push(() => (select.value = getField(this.history.room, name) ?? ""));
    return make("label", {}, make("span", {}, name), select);
  }

  /** A param that has its default is no field of the room, so it follows the rule when that changes. */
  private param({ name, kind, default: usual }: Param): HTMLElement {
    const input = make("input", {
      name,
      type: kind === "condition" ? "checkbox" : kind === "text" ? "text" : "number",
    });
    if (kind === "decimal") input.step = "any";
    input.oninput = () => {
      const text = kind === "condition" ? String(input.checked) : input.value;
      this.set(name, text === usual ? "" : text);
    };
    this.updates.push(() => {
      const text = getField(this.history.room, name) ?? usual;
      if (kind === "condition") input.checked = text === "true";
      else showValue(input, text);
    });
    return make("label", {}, make("span", {}, name), input);
  }

  private resize(): void {
    const [rows, cols] = ["rows", "cols"].map((side) => byId<HTMLInputElement>(side).valueAsNumber);
    const fits = (length: number): boolean => Number.isInteger(length) && length >= 1 && length <= MAX_SIDE;
    if (fits(rows) && fits(cols))
      this.history.setRoom(resize(this.history.room, this.outline?.tiles ?? [], rows, cols));
    else this.update();
  }

  /** The text takes the place of the cells. Fields that name cells go with them, and the other fields stay. */
  private async readText(): Promise<void> {
    const text = byId<HTMLTextAreaElement>("grid").value;
    const parts = await attempt(this.reader.call("takeApart", this.history.project.rule, [["grid", text]]));
    byId("grid-error").textContent = parts instanceof Error ? parts.message : "";
    if (parts instanceof Error) return;
    const room = withField(withField(this.history.room, "start", ""), "goal", "");
    this.history.setRoom({ ...room, cells: parts.cells });
  }
}
