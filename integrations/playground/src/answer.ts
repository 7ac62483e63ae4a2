// Solves the room after each change, and shows its outcome, its columns and its path.

import { fadePicture, showPicture, showStatus } from "./board.ts";
import { byId, make, showValue } from "./dom.ts";
import { attempt, type Engine } from "./engine.ts";
import { type Room, toFields } from "./project.ts";
import type { Solution } from "./protocol.ts";

/** If the answer takes more milliseconds than this, the bare room is shown meanwhile. Sooner, it would flicker. */
const SLOW = 80;
const HEAT_NAMES: Record<string, string> = {
  cost: "cost from the start",
  to_goal: "cost to the goal",
  success: "success",
  value: "value",
};
const BAD_OUTCOMES = ["unreachable", "error", "limit"];

export class Answer {
  /** The step that is shown. With none, the whole path is. */
  private step?: number;
  private shown?: { rule: string; room: Room };
  private slider = byId<HTMLInputElement>("step");
  private heat = byId<HTMLSelectElement>("heat");

  constructor(
    private engine: Engine,
    private refresh: () => void,
  ) {
    this.slider.oninput = () => this.goTo(this.slider.valueAsNumber);
    byId("previous").onclick = () => this.goTo((this.step ?? Number(this.slider.max)) - 1);
    byId("next").onclick = () => this.goTo((this.step ?? 0) + 1);
    byId("whole").onclick = () => this.goTo(undefined);
    this.heat.onchange = refresh;
  }

  setHeats(heats: string[]): void {
    const chosen = this.heat.value;
    const options = heats.map((heat) => new Option(HEAT_NAMES[heat], heat, false, heat === chosen));
    this.heat.replaceChildren(new Option("none", ""), ...options);
    this.heat.parentElement!.hidden = heats.length === 0;
  }

  async show(rule: string, room: Room): Promise<void> {
    if (rule !== this.shown?.rule || room !== this.shown.room) this.step = undefined;
    this.shown = { rule, room };
    const fields = toFields(room);
    const sketch = await attempt(this.engine.call("sketch", rule, fields));
    if (!(sketch instanceof Error)) showValue(byId<HTMLTextAreaElement>("grid"), sketch.grid);
    const showBare = (): void => {
      if (sketch instanceof Error) fadePicture();
      else showPicture(sketch.picture);
      this.showPath({ columns: [], steps: 0, labels: [] }, null);
    };
    const timer = setTimeout(() => {
      showBare();
      showStatus("searching…", "plain");
    }, SLOW);
    const solve = (heat?: string) => attempt(this.engine.call("solve", rule, fields, heat, this.step));
    try {
      const shaded = this.heat.value === "" ? undefined : await solve(this.heat.value);
      // Shading needs every state, so it may be out of reach where the answer is not.
      const solution = shaded === undefined || shaded instanceof Error ? await solve() : shaded;
      if (solution instanceof Error) {
        showBare();
        showStatus("error", "bad", solution.message);
        return;
      }
      showPicture(solution.picture);
      this.showColumns(solution);
      this.showPath(
        solution,
        shaded instanceof Error ? `It cannot be shaded: ${shaded.message}` : solution.picture.note,
      );
    } finally {
      clearTimeout(timer);
    }
  }

  private goTo(step: number | undefined): void {
    this.step = step === undefined ? undefined : Math.max(0, Math.min(step, Number(this.slider.max)));
    this.refresh();
  }

  private showColumns({ columns }: Solution): void {
    const outcome = columns.find(([name]) => name === "outcome")![1];
    const others = columns.filter(([name, text]) => name !== "id" && name !== "outcome" && text !== "");
    const entries = others.map(([name, text]) =>
      name === "error" ? text : make("span", { className: "column" }, `${name} `, make("b", {}, text)),
    );
    showStatus(outcome, outcome === "goal" ? "good" : BAD_OUTCOMES.includes(outcome) ? "bad" : "plain", ...entries);
  }

  private showPath({ steps, labels }: Solution, note: string | null): void {
    this.slider.max = String(steps);
    this.slider.value = String(this.step ?? steps);
    byId<HTMLFieldSetElement>("stepping").disabled = steps === 0;
    byId("whole").ariaPressed = String(this.step === undefined);
    byId("note").textContent = note;
    const words = labels.flatMap((label, at) => [make(at + 1 === this.step ? "mark" : "span", {}, label), " "]);
    byId("path").replaceChildren(...words, steps > labels.length ? "…" : "");
    byId("path").hidden = steps === 0;
  }
}
