// The web worker that runs the engine. Its first message is the compiled WebAssembly, and every other is a call.

import { builtIn, check, initSync, language, LoadedRule } from "../generated/roomwalk_wasm.js";
import type { Calls, Picture, Reply, Request, Solution } from "./protocol.ts";

let current: { text: string; rule: LoadedRule } | undefined;
/** The last answer is kept, so that stepping through its path does not solve the room again. */
let solved: { question: string; solution: Solution } | undefined;

function load(text: string): LoadedRule {
  if (current?.text !== text) {
    const rule = new LoadedRule(text);
    current?.rule.free();
    current = { text, rule };
    solved = undefined;
  }
  return current.rule;
}

function read<T>(json: string): T {
  return JSON.parse(json) as T;
}

const calls: Calls = {
  language: () => read(language()),
  builtIn,
  check: (rule) => read(check(rule)),
  outline: (rule) => read(load(rule).outline()),
  takeApart: (rule, room) => read(load(rule).takeApart(JSON.stringify(room))),
  sketch: (rule, room) => read(load(rule).sketch(JSON.stringify(room))),
  solve(text, room, heat, step) {
    const rule = load(text);
    const question = JSON.stringify([room, heat]);
    if (solved?.question !== question) {
      solved = { question, solution: read(rule.solve(JSON.stringify(room), heat)) };
    }
    return { ...solved.solution, picture: read<Picture>(rule.step(step)) };
  },
  play: (rule, room, moves) => read(load(rule).play(JSON.stringify(room), JSON.stringify(moves))),
  hint: (rule, room, moves) => read(load(rule).hint(JSON.stringify(room), JSON.stringify(moves))),
  results: (rule, file) => read(load(rule).results(file.name, file.bytes)),
  rooms: (rule, file, first, count) => read(load(rule).rooms(file.name, file.bytes, first, count)),
};

function answer(name: keyof Calls, args: unknown[]): Reply {
  try {
    return { result: (calls[name] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
      return { error: "The engine ran out of memory, or met a bug.", hasCrashed: true };
    }
    return { error: (error as Error).message, hasCrashed: false };
  }
}

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  if (data instanceof WebAssembly.Module) initSync({ module: data });
  else postMessage(answer(data.name, data.args));
});
