// Completion in the rule editor. Keys and steps come from the engine's schema, and names from the text being edited.

import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";

import type { Language } from "./protocol.ts";

interface Schema {
  description?: string;
  pattern?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  anyOf?: Schema[];
  definitions?: Record<string, Schema>;
}

/** The keys under each of these declare names. */
const DECLARING: Record<string, string> = {
  tiles: "tile class",
  params: "param",
  vars: "var",
  define: "define",
  for: "choice",
  every: "choice",
  chance: "choice",
};

function keys({ properties }: Schema): Completion[] {
  return Object.entries(properties ?? {}).map(([label, { description }]) => {
    return { label, apply: `${label}: `, type: "property", detail: "key", info: description };
  });
}

/** They are read from the syntax tree, since a rule that is being typed seldom loads. */
function ownNames(state: EditorState): Completion[] {
  const names: Completion[] = [];
  syntaxTree(state).iterate({
    enter({ node }) {
      const outer = node.name === "Key" ? node.parent?.parent?.parent?.getChild("Key") : null;
      const section = outer ? state.sliceDoc(outer.from, outer.to) : "";
      if (Object.hasOwn(DECLARING, section)) {
        names.push({ label: state.sliceDoc(node.from, node.to), detail: DECLARING[section], boost: 2 });
      }
    },
  });
  for (const [, label] of state.doc.toString().matchAll(/\blet (\w+)/g)) names.push({ label, detail: "let", boost: 2 });
  return names;
}

export function completeRule(language: Language): CompletionSource {
  const schema = JSON.parse(language.schema) as Schema;
  const [simpleStep, ...blockSteps] = schema.definitions!.step.anyOf!;
  const verbs = /\((.*)\)/.exec(simpleStep.pattern!)![1].split("|");
  const steps = verbs.map((label): Completion => ({ label, apply: `${label} `, detail: "step", boost: 1 }));
  const innerKeys = [schema.definitions!.action, ...blockSteps, schema.properties!.defaults].flatMap(keys);
  const words = ["floor", "wall", "start", "goal", ...language.words].map((label): Completion => ({ label }));

  return (context) => {
    const word = context.matchBefore(/\w*/)!;
    const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from);
    if ((word.text === "" && !context.explicit) || /^(about|name):|(^|\s)#/.test(before)) return null;
    const choices = schema.properties![/^(\w+):\s*$/.exec(before)?.[1] ?? ""]?.enum;
    let options = [...ownNames(context.state), ...words];
    if (before === "") options = keys(schema);
    else if (choices) options = choices.map((choice) => ({ label: String(choice) }));
    else if (/[:[,-]\s*$/.test(before) || before.trim() === "") options.push(...steps);
    if (/^\s+(- )?$|[{,]\s*$/.test(before)) options.push(...innerKeys);
    return { from: word.from, options, validFor: /^\w*$/ };
  };
}
