// Shows the engine's picture of a room, under a clear layer that lies exactly over its cells and takes the pointer.

import { byId } from "./dom.ts";
import type { Picture } from "./protocol.ts";

export function showPicture(picture: Picture): void {
  byId("picture").innerHTML = picture.svg;
  byId("key").innerHTML = picture.key;
  // A large room has a margin, at which its view box begins.
  const { x, width, height } = byId("picture").querySelector("svg")!.viewBox.baseVal;
  const sizes = { width, height, margin: -x, cols: width + 2 * x, rows: height + 2 * x };
  for (const [name, value] of Object.entries(sizes)) byId("board").style.setProperty(`--${name}`, String(value));
  byId("board").classList.toggle("dense", Math.max(width, height) > 64);
  byId("board").classList.remove("stale");
}

/** Fades the picture, when the room or the rule has changed so that it cannot be drawn. */
export function fadePicture(): void {
  byId("board").classList.add("stale");
}

/** Shows a word such as the outcome, and a sentence beside it. */
export function showStatus(word: string, tone: "good" | "bad" | "plain", ...details: (Node | string)[]): void {
  Object.assign(byId("outcome"), { textContent: word, className: tone });
  byId("details").replaceChildren(...details);
}
