/** An element's line up to its ref. Anchored, so that page text which looks like a ref is left alone. */
const UP_TO_REF = /^( *- '?[a-z]+(?: "(?:[^"\\\n]|\\.)*")?(?: \[[^\]\n]*\])*? \[ref=)(\w+)/gm;
const ELEMENT = /^( *)- '?([a-z]+)(?: "(?:[^"\\]|\\.)*")?((?: \[[^\]]*\])*)/;

const INTERACTIVE_ROLES = new Set(
  `button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider
  spinbutton switch tab textbox treeitem`.split(/\s+/),
);

export function renameRefs(tree: string, rename: (ref: string) => string): string {
  return tree.replace(UP_TO_REF, (_, before: string, ref: string) => before + rename(ref));
}

/** An element keeps its ref, so two trees of one document have some in common. */
export function isOtherDocument(before: string, after: string): boolean {
  const refsOf = (tree: string): string[] => [...tree.matchAll(UP_TO_REF)].map(([, , ref = '']) => ref);
  const [old, now] = [new Set(refsOf(before)), refsOf(after)];
  return old.size > 0 && now.length > 0 && !now.some((ref) => old.has(ref));
}

/** The elements that take input or look clickable, each with what is inside it, as a flat list. */
export function keepInteractive(tree: string): string {
  const kept: string[] = [];
  let keptIndent = Number.POSITIVE_INFINITY;
  for (const line of tree.split('\n')) {
    const indent = line.search(/\S/);
    if (indent <= keptIndent) {
      const [, , role = '', attributes = ''] = ELEMENT.exec(line) ?? [];
      const interactive = INTERACTIVE_ROLES.has(role) || attributes.includes('[cursor=pointer]');
      keptIndent = interactive ? indent : Number.POSITIVE_INFINITY;
    }
    if (indent >= keptIndent) kept.push(line.slice(keptIndent));
  }
  return kept.join('\n');
}
