// The current project, with undo and redo.

import type { Project, Room } from "./project.ts";

const MAX_STEPS = 200;

export class History {
  /** Each entry has the earlier values of only what one step changed, so that undoing a stroke leaves the rule alone. */
  private past: Partial<Project>[] = [];
  private future: Partial<Project>[] = [];
  private listeners: (() => void)[] = [];

  /** `replaced` is work that the project has taken the place of. Undo brings it back. */
  constructor(
    public project: Project,
    replaced?: Project,
  ) {
    if (replaced) this.past.push(replaced);
  }

  get room(): Room {
    return this.project.rooms[this.project.current];
  }

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  /** The last work that was replaced as a whole, by a built-in rule or a link. */
  get replaced(): Project | undefined {
    return this.past.findLast((step): step is Project => step.rule !== undefined);
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Makes a change that is no step of its own. */
  amend(change: Partial<Project>): void {
    this.project = { ...this.project, ...change };
    for (const listener of this.listeners) listener();
  }

  /** Makes a change that can be undone. */
  commit(change: Partial<Project>): void {
    this.past = [...this.past.slice(1 - MAX_STEPS), this.before(change)];
    this.future = [];
    this.amend(change);
  }

  /** With `continues`, the change is undone together with the one before, as the cells of one stroke are. */
  setRoom(room: Room, continues = false): void {
    const rooms = this.project.rooms.with(this.project.current, room);
    if (continues) this.amend({ rooms });
    else this.commit({ rooms });
  }

  addRoom(room: Room): void {
    this.commit({ rooms: [...this.project.rooms, room], current: this.project.rooms.length });
  }

  undo(): void {
    this.travel(this.past, this.future);
  }

  redo(): void {
    this.travel(this.future, this.past);
  }

  private before(change: Partial<Project>): Partial<Project> {
    const { rooms, current } = this.project;
    return change.rule === undefined ? { rooms, current } : this.project;
  }

  private travel(from: Partial<Project>[], to: Partial<Project>[]): void {
    const change = from.pop();
    if (!change) return;
    to.push(this.before(change));
    this.amend(change);
  }
}
