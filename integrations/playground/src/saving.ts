// Keeps work outside the page: in the browser's storage, in a link, or in a game.
//
// Users keep all three, so each has a version, and version 1 must go on opening.

import { fromBase64, gunzip, gzip, toBase64 } from "./bytes.ts";
import { notify } from "./dom.ts";
import { checkProject, type Project } from "./project.ts";

const STORAGE_KEY = "roomwalk-playground";
const VERSION = 1;
const MAX_LINK_BYTES = 8 << 20;

/** The page as it was loaded, before any script has changed it. A game is a copy of this. */
const pristine = document.documentElement.cloneNode(true) as HTMLElement;

export interface Stored {
  project: Project;
  replaced?: Project;
}

function parse(json: string): Stored {
  const { version, project, replaced } = JSON.parse(json) as Record<string, unknown>;
  if (version !== VERSION) throw new Error("It is of another version.");
  return { project: checkProject(project), replaced: replaced === undefined ? undefined : checkProject(replaced) };
}

export function loadStored(): Stored | undefined {
  let json: string | null = null;
  try {
    json = localStorage.getItem(STORAGE_KEY);
    return json === null ? undefined : parse(json);
  } catch {
    if (json === null) return undefined;
    const file = new File([json], "damaged-work.json");
    notify("Your stored work is damaged, or is from a newer playground. A copy of it has been kept.", file);
    write(`${STORAGE_KEY}-damaged`, json);
    return undefined;
  }
}

export function store(work: Stored): void {
  write(STORAGE_KEY, JSON.stringify({ version: VERSION, ...work }));
}

function write(key: string, text: string): void {
  try {
    localStorage.setItem(key, text);
  } catch {
    notify("This browser cannot store your work. Download the rule and the rooms to keep them.");
  }
}

/** The work is in the fragment, which a browser does not send to the host. */
export async function toLink({ rule, rooms, current }: Project): Promise<string> {
  const packed = await gzip(JSON.stringify({ rule, rooms: [rooms[current]], current: 0 }));
  return `${location.href.split("#")[0]}#v${VERSION}=${toBase64(packed)}`;
}

/** Reads the link that the page was opened by, and takes it out of the address so that a reload keeps later edits. */
export async function takeLink(): Promise<Project | undefined> {
  const fragment = location.hash.slice(1);
  if (fragment === "") return undefined;
  const [, version, packed] = /^v(\d+)=(.*)$/.exec(fragment) ?? [];
  if (Number(version) > VERSION) {
    notify("This link is from a newer playground. Your own work is unchanged.");
    return undefined;
  }
  try {
    const project = checkProject(await gunzip(fromBase64(packed), MAX_LINK_BYTES).json());
    history.replaceState(null, "", location.href.split("#")[0]);
    return project;
  } catch {
    notify("This link is damaged, or was cut short. Your own work is unchanged.");
    return undefined;
  }
}

export function toGame(project: Project, title: string): string {
  const page = pristine.cloneNode(true) as HTMLElement;
  const json = JSON.stringify({ version: VERSION, project: { ...project, current: 0 } });
  // With no `<` in it, nothing can end the element.
  page.querySelector("#game")!.textContent = json.replaceAll("<", "\\u003c");
  page.querySelector("title")!.textContent = title;
  page.classList.add("game");
  return `<!doctype html>\n${page.outerHTML}`;
}

/** The project of this page, if the page is a game. */
export function loadGame(): Project | undefined {
  const json = document.querySelector("#game")?.textContent;
  return json ? parse(json).project : undefined;
}
