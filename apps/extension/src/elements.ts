/** An element with these properties and children. Text is never read as HTML: tab titles come from web pages. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A paragraph in which `backticks` mark commands. */
export function paragraph(text: string): HTMLElement {
  return element('p', {}, ...text.split('`').map((part, index) => (index % 2 ? element('code', {}, part) : part)));
}

export function show(selector: string, ...children: (Node | string)[]): void {
  document.querySelector(selector)?.replaceChildren(...children);
}
