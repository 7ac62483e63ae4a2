// Small helpers for the page's elements.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Makes an element. A child that is a string becomes text, and is never read as markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Sets what a control shows, unless the user is typing in it. */
export function showValue(control: HTMLInputElement | HTMLTextAreaElement, value: string): void {
  if (document.activeElement !== control) control.value = value;
}

/** Whether the keys that this element gets are its own, and no shortcuts of the page. */
export function takesKeys(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest("input, textarea, select, .cm-editor") !== null;
}

export function download(file: File): void {
  const href = URL.createObjectURL(file);
  make("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Shows a message until it is dismissed, perhaps with a file to download. */
export function notify(message: string, file?: File): void {
  const offer = file ? [make("button", { onclick: () => download(file) }, "Download it")] : [];
  const dismiss = make("button", { onclick: () => byId("notice").replaceChildren() }, "Dismiss");
  byId("notice").replaceChildren(make("span", {}, message), ...offer, dismiss);
}
