// The rule's text in CodeMirror, with the engine's errors and warnings underlined.

import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history as textHistory, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

import { completeRule } from "./completion.ts";
import { byId, make } from "./dom.ts";
import type { History } from "./history.ts";
import type { Diagnostic, Language } from "./protocol.ts";

const MAX_LISTED = 5;
const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--trail)" },
  { tag: tags.string, color: "var(--start)" },
  { tag: [tags.comment, tags.punctuation], color: "var(--muted)" },
]);

export class RuleEditor {
  private view = new EditorView({ parent: byId("editor") });
  private text?: string;

  constructor(history: History, language: Language) {
    const extensions: Extension = [
      yaml(),
      syntaxHighlighting(COLOURS),
      lineNumbers(),
      textHistory(),
      autocompletion({ override: [completeRule(language)], icons: false }),
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The rule" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged) return;
        this.text = state.doc.toString();
        history.amend({ rule: this.text });
      }),
    ];
    const follow = (): void => {
      if (history.project.rule === this.text) return;
      this.text = history.project.rule;
      this.view.setState(EditorState.create({ doc: this.text, extensions }));
    };
    history.onChange(follow);
    follow();
  }

  /** Does nothing if the text has changed since it was checked. */
  showDiagnostics(rule: string, diagnostics: Diagnostic[]): void {
    if (rule !== this.text) return;
    const underlines = diagnostics.map(({ from, to, isError, message, help }) => {
      const severity = isError ? ("error" as const) : ("warning" as const);
      return { from, to, severity, message: help ? `${message}\n${help}` : message };
    });
    this.view.dispatch(setDiagnostics(this.view.state, underlines));
    byId("problems").replaceChildren(...diagnostics.slice(0, MAX_LISTED).map((found) => this.listed(found)));
  }

  private listed({ from, to, isError, message, help }: Diagnostic): HTMLElement {
    const onclick = (): void => {
      const within = (position: number): number => Math.min(position, this.view.state.doc.length);
      this.view.dispatch({ selection: { anchor: within(from), head: within(to) }, scrollIntoView: true });
      this.view.focus();
    };
    const place = make("button", { onclick }, `Line ${this.view.state.doc.lineAt(from).number}`);
    const words = make("span", {}, message, make("small", {}, help ?? ""));
    return make("li", { className: isError ? "error" : "warning" }, place, words);
  }
}
