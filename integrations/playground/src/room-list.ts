// The list of the project's rooms, and adding to it or removing from it.

import { byId } from "./dom.ts";
import type { History } from "./history.ts";

export function followRooms(history: History): void {
  const list = byId<HTMLSelectElement>("rooms");
  list.onchange = () => history.amend({ current: list.selectedIndex });
  byId("copy-room").onclick = () => {
    let number = history.project.rooms.length + 1;
    while (history.project.rooms.some(({ id }) => id === String(number))) number++;
    history.addRoom({ ...history.room, id: String(number) });
  };
  byId("remove-room").onclick = () => {
    const { rooms, current } = history.project;
    history.commit({ rooms: rooms.toSpliced(current, 1), current: Math.min(current, rooms.length - 2) });
  };
  const update = (): void => {
    const { rooms, current } = history.project;
    list.replaceChildren(...rooms.map(({ id }) => new Option(`Room ${id}`)));
    list.selectedIndex = current;
    byId<HTMLButtonElement>("remove-room").disabled = rooms.length === 1;
  };
  history.onChange(update);
  update();
}
