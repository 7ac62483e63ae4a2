// The page's side of a worker: calls that return promises, and a way to stop one that takes too long.

import { packedEngine } from "virtual:embedded";

import { fromBase64, gunzip } from "./bytes.ts";
import type { Calls, Reply } from "./protocol.ts";
import EngineWorker from "./worker.ts?worker&inline";

/** A task may run this long, in milliseconds, before a newer one stops it. Starting a new worker takes time too. */
const PATIENCE = 150;

export class Cancelled extends Error {}

export async function compileEngine(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await gunzip(fromBase64(packedEngine)).arrayBuffer());
}

export class Engine {
  private worker?: Worker;
  /** The calls that have no answer yet, in the order in which the worker takes them. */
  private waiting: { resolve: (result: never) => void; reject: (error: Error) => void }[] = [];
  private next?: () => Promise<void>;
  private busySince?: number;
  private stopTimer?: number;

  constructor(private module: WebAssembly.Module) {}

  call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): Promise<ReturnType<Calls[Name]>> {
    this.worker ??= this.start();
    this.worker.postMessage({ name, args });
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  /** Runs a task as soon as it can, in place of any that still waits. The calls of a slow task fail with `Cancelled`. */
  runLatest(task: () => Promise<void>): void {
    this.next = task;
    if (this.busySince === undefined) void this.runTasks();
    else
      this.stopTimer ??= window.setTimeout(
        () => this.stop(new Cancelled()),
        this.busySince + PATIENCE - performance.now(),
      );
  }

  /** Whether a newer task is waiting, so that the running one should begin nothing slow. */
  get isOutdated(): boolean {
    return this.next !== undefined;
  }

  private async runTasks(): Promise<void> {
    while (this.next) {
      const task = this.next;
      this.next = undefined;
      this.busySince = performance.now();
      await task().catch((error: unknown) => error instanceof Cancelled || reportError(error));
      clearTimeout(this.stopTimer);
      this.stopTimer = this.busySince = undefined;
    }
  }

  private start(): Worker {
    const worker = new EngineWorker();
    worker.postMessage(this.module);
    worker.onerror = () => this.stop(new Error("The engine could not start in this browser."));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ("result" in data) this.waiting.shift()?.resolve(data.result as never);
      else if (data.hasCrashed) this.stop(new Error(data.error));
      else this.waiting.shift()?.reject(new Error(data.error));
    };
    return worker;
  }

  /** A worker cannot be interrupted, so it is ended, and the next call starts another. */
  private stop(reason: Error): void {
    if (this.worker) this.worker.onmessage = null;
    this.worker?.terminate();
    this.worker = undefined;
    for (const call of this.waiting.splice(0)) call.reject(reason);
  }
}

/** Returns the engine's refusal as a value. A cancelled call still fails, which ends its task. */
export async function attempt<T>(call: Promise<T>): Promise<T | Error> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof Cancelled) throw error;
    return error as Error;
  }
}
