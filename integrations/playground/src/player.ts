// Plays a room by hand. The page keeps only the list of moves, and the engine says where they lead.

import { fadePicture, showPicture, showStatus } from "./board.ts";
import { byId, make, takesKeys } from "./dom.ts";
import { attempt, type Engine } from "./engine.ts";
import type { History } from "./history.ts";
import { type Room, toFields } from "./project.ts";
import type { Hint, Move, Position } from "./protocol.ts";

/** For each arrow key, the direction that it stands for, and the usual labels for it under a rule with a heading. */
const ARROWS: Record<string, [string, RegExp]> = {
  ArrowUp: ["north", /^(go|forward|advance|ahead)(\(1\))?$/],
  ArrowLeft: ["west", /^left$/],
  ArrowDown: ["south", /^(back|reverse)$/],
  ArrowRight: ["east", /^right$/],
};

/** The one action that an arrow key stands for, if there is exactly one. */
function actionFor(arrow: string, actions: string[]): string | undefined {
  const [direction, usual] = ARROWS[arrow];
  const named = actions.filter((label) => label.endsWith(`(${direction})`) || label === direction);
  return named.length === 1 ? named[0] : actions.find((label) => usual.test(label));
}

export class Player {
  private moves: Move[] = [];
  private shown?: { rule: string; room: Room };
  /** The actions that apply. They are unknown while the engine works out the last move. */
  private actions?: string[];
  /** Arrows that were pressed meanwhile. */
  private pressed: string[] = [];
  private wantsHint = false;

  constructor(
    private engine: Engine,
    history: History,
    private refresh: () => void,
  ) {
    byId("take-back").onclick = () => this.takeBack();
    byId("restart").onclick = () => this.setMoves([]);
    byId("hint").onclick = () => {
      this.wantsHint = true;
      refresh();
    };
    byId("next-room").onclick = () => history.amend({ current: history.project.current + 1 });
    for (const arrow of Object.keys(ARROWS)) byId(arrow).onclick = () => this.press(arrow);
    addEventListener("keydown", (event) => {
      if (byId("playing").hidden || takesKeys(event.target) || !(event.key in ARROWS) || event.altKey) return;
      event.preventDefault();
      this.press(event.key);
    });
  }

  takeBack(): void {
    this.setMoves(this.moves.slice(0, -1));
  }

  async show(rule: string, room: Room, hasNextRoom: boolean): Promise<void> {
    if (rule !== this.shown?.rule || room !== this.shown.room) {
      [this.moves, this.pressed, this.wantsHint] = [[], [], false];
      byId("arrows").hidden = true;
    }
    this.shown = { rule, room };
    const [fields, moves] = [toFields(room), this.moves];
    const position = await attempt(this.engine.call("play", rule, fields, moves));
    if (this.engine.isOutdated) return;
    byId("next-room").hidden = position instanceof Error || position.outcome !== "goal" || !hasNextRoom;
    if (position instanceof Error) {
      fadePicture();
      showStatus("error", "bad", position.message);
      this.offer([]);
      return;
    }
    showPicture(position.picture);
    this.report(position);
    this.offer(position.actions);
    if (this.engine.isOutdated || position.actions.length === 0) return;
    const hint = await attempt(this.engine.call("hint", rule, fields, moves));
    if (!this.engine.isOutdated) this.report(position, hint);
  }

  private setMoves(moves: Move[]): void {
    [this.moves, this.actions, this.wantsHint] = [moves, undefined, false];
    this.refresh();
  }

  private take(label: string): void {
    if (this.actions?.includes(label)) this.setMoves([...this.moves, [label, Math.random()]]);
  }

  private press(arrow: string): void {
    if (this.actions) this.take(actionFor(arrow, this.actions) ?? "");
    else this.pressed.push(arrow);
  }

  private offer(actions: string[]): void {
    this.actions = actions;
    const onArrows = Object.keys(ARROWS).map((arrow) => {
      const label = actionFor(arrow, actions);
      Object.assign(byId(arrow), { ariaDisabled: String(!label), title: label ?? "" });
      if (label) byId("arrows").hidden = false;
      return label;
    });
    const [list, others] = [byId("actions"), actions.filter((label) => !onArrows.includes(label))];
    const focused = list.contains(document.activeElement) ? document.activeElement?.textContent : undefined;
    const buttons = others.map((label) => make("button", { onclick: () => this.take(label) }, label));
    list.replaceChildren(...buttons);
    // Someone who plays by keyboard must not lose their place when the buttons change.
    if (focused) (buttons.find((button) => button.textContent === focused) ?? buttons[0] ?? byId("take-back")).focus();
    for (const arrow of this.pressed.splice(0)) this.press(arrow);
  }

  private report({ outcome, cost, actions }: Position, hint?: Hint | Error): void {
    const count = this.moves.length;
    const progress = `${count} ${count === 1 ? "move" : "moves"}, cost ${cost}.`;
    const advice = hint instanceof Error ? undefined : hint;
    if (outcome === "goal") showStatus("goal", "good", `You reached the goal in ${progress}`);
    else if (outcome) showStatus(outcome, "bad", `The run ended after ${progress}`);
    else if (actions.length === 0) showStatus("stuck", "bad", `No action applies after ${progress}`);
    else if (advice?.canReachGoal === false) showStatus("dead end", "bad", "The goal can no longer be reached.");
    else showStatus("playing", "plain", progress);

    const action = this.wantsHint ? advice?.action : undefined;
    for (const button of byId("moves").querySelectorAll("button")) {
      button.classList.toggle("hinted", (button.title || button.textContent) === action);
    }
    let text = action ? `Try ${action}.` : "There is no hint here.";
    if (hint instanceof Error) text = `There is no hint: ${hint.message}.`;
    else if (!hint && actions.length > 0) text = "Searching…";
    byId("advice").textContent = this.wantsHint ? text : "";
  }
}
