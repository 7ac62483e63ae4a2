// Starts the page, and after every change has the engine check the rule and then solve or play the room.

import "./page.css";

import { Answer } from "./answer.ts";
import { fadePicture, showStatus } from "./board.ts";
import { Dataset } from "./dataset.ts";
import { byId, make, notify } from "./dom.ts";
import { compileEngine, Engine } from "./engine.ts";
import { History } from "./history.ts";
import { Painter } from "./painter.ts";
import { Player } from "./player.ts";
import { followRooms } from "./room-list.ts";
import { RoomSettings } from "./room-settings.ts";
import { RuleEditor } from "./rule-editor.ts";
import { loadGame, loadStored, store, takeLink } from "./saving.ts";
import { builtInProject, Toolbar } from "./toolbar.ts";

const FIRST_RULE = "keys-and-doors";
/** The work is stored once it has been left alone for so many milliseconds, or when the page is left. */
const STORE_DELAY = 300;

/** Opens the stored work, or a link in its place, and from then on stores every change. */
async function openWork(engine: Engine): Promise<History> {
  const [stored, linked] = [loadStored(), await takeLink()];
  const history = linked
    ? new History(linked, stored?.project)
    : new History(stored?.project ?? (await builtInProject(engine, FIRST_RULE)), stored?.replaced);
  let timer: number | undefined;
  const save = (): void => {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    store({ project: history.project, replaced: history.replaced });
  };
  const saveSoon = (): void => {
    clearTimeout(timer);
    timer = window.setTimeout(save, STORE_DELAY);
  };
  history.onChange(saveSoon);
  addEventListener("pagehide", save);
  addEventListener("hashchange", () => void takeLink().then((project) => project && history.commit(project)));
  if (linked) saveSoon();
  if (linked && stored) notify("This is the work from the link. Undo brings back your own.");
  return history;
}

async function start(): Promise<void> {
  const module = await compileEngine();
  // Each starts its worker when it is first needed. Only `solver` is stopped by an edit.
  const [solver, reader, runner] = [new Engine(module), new Engine(module), new Engine(module)];
  const language = await solver.call("language");
  document.head.append(make("style", {}, language.style));
  const game = loadGame();
  const history = game ? new History(game) : await openWork(solver);

  let isPlaying = game !== undefined;
  let checked: { rule: string; isValid: boolean } | undefined;
  const refresh = (): void => {
    byId("room").ariaBusy = "true";
    solver.runLatest(update);
  };
  const [answer, player] = [new Answer(solver, refresh), new Player(solver, history, refresh)];
  const [painter, settings] = [new Painter(history), new RoomSettings(history, new Engine(module))];
  const [editor, dataset] = [new RuleEditor(history, language), new Dataset(runner, reader, history)];
  const toolbar = new Toolbar(history, reader, language.builtIn, () =>
    isPlaying ? player.takeBack() : history.undo(),
  );
  followRooms(history);

  async function check(rule: string): Promise<boolean> {
    const diagnostics = await solver.call("check", rule);
    editor.showDiagnostics(rule, diagnostics);
    if (diagnostics.some(({ isError }) => isError)) return false;
    const outline = await solver.call("outline", rule);
    painter.setTiles(outline.tiles);
    settings.setOutline(outline);
    answer.setHeats(outline.heats);
    dataset.setRule(rule);
    byId("rule-name").textContent = toolbar.ruleName = outline.name;
    byId("about").textContent = outline.about;
    return true;
  }

  async function update(): Promise<void> {
    const [{ rule, rooms, current }, room] = [history.project, history.room];
    if (checked?.rule !== rule) {
      checked = undefined;
      checked = { rule, isValid: await check(rule) };
    }
    if (!checked.isValid) {
      fadePicture();
      showStatus("error", "bad", "The rule has an error.");
    } else if (isPlaying) {
      await player.show(rule, room, current + 1 < rooms.length);
    } else {
      await answer.show(rule, room);
    }
    byId("room").ariaBusy = String(solver.isOutdated);
  }

  const setMode = (plays: boolean): void => {
    isPlaying = plays;
    byId("room").classList.toggle("plays", plays);
    byId("playing").hidden = !plays;
    byId("edit").ariaPressed = String(!plays);
    byId("play").ariaPressed = String(plays);
    refresh();
  };
  byId("edit").onclick = () => setMode(false);
  byId("play").onclick = () => setMode(true);
  history.onChange(refresh);
  setMode(isPlaying);
}

start().catch((error: unknown) => notify(`The playground could not start: ${(error as Error).message}`));
