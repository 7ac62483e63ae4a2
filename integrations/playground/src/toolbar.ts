// The controls that act on the whole project: built-in rules, undo, sharing and downloads.

import { samples } from "virtual:embedded";

import { byId, download, notify, takesKeys } from "./dom.ts";
import type { Engine } from "./engine.ts";
import type { History } from "./history.ts";
import { type Project, toDataset } from "./project.ts";
import { toGame, toLink } from "./saving.ts";

const SAMPLE_ROOMS = 6;

export async function builtInProject(engine: Engine, name: string): Promise<Project> {
  const rule = await engine.call("builtIn", name);
  const sample = samples.find(({ rules }) => rules.includes(name))!;
  const file = { name: sample.name, bytes: new TextEncoder().encode(sample.text) };
  const parts = await engine.call("rooms", rule, file, 0, SAMPLE_ROOMS);
  const rooms = parts.map((room, at) => ({ id: String(at + 1), ...room }));
  // It opens on the room that shows most of the rule: the one with the longest path, or the best chance.
  const dataset = { name: "rooms.json", bytes: new TextEncoder().encode(toDataset(rooms)) };
  const { columns, rows } = await engine.call("results", rule, dataset);
  const figures = rows.map((row) => Number(row[columns.indexOf("outcome") + 1]));
  return { rule, rooms, current: figures.indexOf(Math.max(...figures)) };
}

export class Toolbar {
  /** The name of the last rule that loaded, for the files that are downloaded. */
  ruleName = "rule";

  constructor(history: History, reader: Engine, builtIn: string[], undo: () => void) {
    const choice = byId<HTMLSelectElement>("built-in");
    choice.append(...builtIn.map((name) => new Option(name)));
    choice.onchange = async () => history.commit(await builtInProject(reader, choice.value));
    // It is a list to start from, so once it is left, the same rule can be chosen afresh.
    choice.onblur = () => (choice.value = "");

    byId("undo").onclick = () => history.undo();
    byId("redo").onclick = () => history.redo();
    const enable = (): void => {
      byId<HTMLButtonElement>("undo").disabled = !history.canUndo;
      byId<HTMLButtonElement>("redo").disabled = !history.canRedo;
    };
    history.onChange(enable);
    enable();
    addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || takesKeys(event.target)) return;
      event.preventDefault();
      if (event.shiftKey) history.redo();
      else undo();
    });

    const link = byId<HTMLInputElement>("link");
    byId("share").onclick = async () => {
      link.value = await toLink(history.project);
      byId<HTMLDialogElement>("sharing").showModal();
      link.select();
    };
    byId("copy-link").onclick = async () => {
      byId<HTMLDialogElement>("sharing").close();
      try {
        await navigator.clipboard.writeText(link.value);
        notify("The link is copied.");
      } catch {
        notify("The browser did not let the page copy the link. Select it and copy it yourself.");
      }
    };
    byId("close-sharing").onclick = () => byId<HTMLDialogElement>("sharing").close();
    byId("save-rule").onclick = () => download(new File([history.project.rule], `${this.ruleName}.yaml`));
    byId("save-rooms").onclick = () => download(new File([toDataset(history.project.rooms)], "rooms.json"));
    byId("save-game").onclick = () =>
      download(new File([toGame(history.project, this.ruleName)], `${this.ruleName}.html`));
  }
}
