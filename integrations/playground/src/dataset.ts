// Runs the rule on a file from the user's disk, and shows its results as a table.

import { byId, download, make, notify } from "./dom.ts";
import { attempt, type Engine } from "./engine.ts";
import type { History } from "./history.ts";
import type { DatasetFile, Results } from "./protocol.ts";

const MAX_BYTES = 64 << 20;
const ROWS_A_PAGE = 100;
const COLLATOR = new Intl.Collator("en", { numeric: true });

function compare(one: string, other: string): number {
  const difference = Number(one) - Number(other);
  return Number.isNaN(difference) ? COLLATOR.compare(one, other) : difference;
}

export class Dataset {
  private file?: DatasetFile;
  private rule?: string;
  private results?: Results;
  private order?: { column: number; sign: number };
  private shownRows = ROWS_A_PAGE;

  /** `runner` has a worker of its own, so that a long run does not hold up the room. */
  constructor(
    private runner: Engine,
    private reader: Engine,
    private history: History,
  ) {
    const input = byId<HTMLInputElement>("file");
    byId("open-file").onclick = () => input.click();
    input.onchange = () => {
      if (input.files?.[0]) void this.open(input.files[0]);
      input.value = "";
    };
    byId("close-file").onclick = () => {
      this.file = undefined;
      this.run();
    };
    byId("save-results").onclick = () => download(new File([this.results?.csv ?? ""], "results.csv"));
    byId("more-rows").onclick = () => {
      this.shownRows += ROWS_A_PAGE;
      this.showTable();
    };
  }

  setRule(rule: string): void {
    this.rule = rule;
    if (this.file) this.run();
  }

  private async open(file: File): Promise<void> {
    if (file.size > MAX_BYTES)
      return notify(`${file.name} is past the playground's limit of 64 MiB. The command line has none.`);
    this.file = { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
    [this.order, this.shownRows] = [undefined, ROWS_A_PAGE];
    this.run();
  }

  private run(): void {
    const { file, rule } = this;
    const show = (results: Results | undefined, summary: string): void => {
      this.results = results;
      byId("summary").textContent = summary;
      this.showTable();
    };
    byId("close-file").hidden = !file;
    show(undefined, !file ? "" : rule ? `Running ${file.name}…` : "Mend the rule to run this dataset.");
    this.runner.runLatest(async () => {
      if (!file || !rule) return;
      const results = await attempt(this.runner.call("results", rule, file));
      if (this.runner.isOutdated) return;
      if (results instanceof Error) return show(undefined, results.message);
      const [column, counts] = [results.columns.indexOf("outcome"), new Map<string, number>()];
      for (const row of results.rows) counts.set(row[column], (counts.get(row[column]) ?? 0) + 1);
      const outcomes = [...counts].map(([outcome, count]) => `${count.toLocaleString("en")} ${outcome}`);
      show(results, [`${file.name}: ${outcomes.join(", ") || "no rooms"}`, ...results.warnings].join("\n"));
    });
  }

  private showTable(): void {
    const { columns, rows } = this.results ?? { columns: [], rows: [] };
    const positions = [...rows.keys()];
    if (this.order && this.order.column < columns.length) {
      const { column, sign } = this.order;
      // A row that lacks the value comes last in either direction.
      const isEmpty = (position: number): number => Number(rows[position][column] === "");
      positions.sort((a, b) => isEmpty(a) - isEmpty(b) || sign * compare(rows[a][column], rows[b][column]));
    }
    const lines = positions.slice(0, this.shownRows).map((position) => {
      const [id, ...others] = rows[position];
      const open = make("button", { onclick: () => void this.openRoom(position, id), title: "Open this room" }, id);
      return make("tr", {}, make("td", {}, open), ...others.map((text) => make("td", {}, text)));
    });
    const head = make("tr", {}, ...columns.map((name, column) => this.heading(name, column)));
    byId("results").replaceChildren(make("thead", {}, head), make("tbody", {}, ...lines));
    byId("table").hidden = byId("save-results").hidden = !this.results;
    byId("more-rows").hidden = rows.length <= this.shownRows;
  }

  private heading(name: string, column: number): HTMLElement {
    const sign = this.order?.column === column ? this.order.sign : 0;
    const onclick = (): void => {
      this.order = { column, sign: sign === 1 ? -1 : 1 };
      this.showTable();
      byId("results").querySelectorAll<HTMLElement>("th button")[column].focus();
    };
    const ariaSort = ["descending", null, "ascending"][sign + 1];
    return make("th", { ariaSort, scope: "col" }, make("button", { onclick }, name));
  }

  private async openRoom(position: number, id: string): Promise<void> {
    const rooms = await attempt(this.reader.call("rooms", this.rule!, this.file!, position, 1));
    if (rooms instanceof Error) return notify(`Room ${id} cannot be opened: ${rooms.message}`);
    this.history.addRoom({ id, ...rooms[0] });
    byId("rooms").focus();
  }
}
