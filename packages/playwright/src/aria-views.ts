// Ways to make a large aria tree small. Each takes and gives Playwright's text, in which indentation is ancestry.

import { diffArrays } from 'diff';

/** Past this many changed lines a page has been replaced rather than changed, and comparing grows slow. */
const MOST_CHANGES = 1000;

/** The lines that hold `text`, in any letter case, each with its ancestors and what is inside it. */
export function keepMatches(tree: string, text: string): string {
  const lines = tree.split('\n');
  const wanted = text.toLowerCase();
  let matchIndent = Number.POSITIVE_INFINITY;
  const matches = lines.map((line) => {
    if (indentOf(line) <= matchIndent) {
      matchIndent = line.toLowerCase().includes(wanted) ? indentOf(line) : Number.POSITIVE_INFINITY;
    }
    return indentOf(line) >= matchIndent;
  });
  const kept = withAncestors(lines, matches);
  return lines.filter((_, index) => kept[index]).join('\n');
}

/** The lines that went (`-`) and came (`+`), under their ancestors. Undefined if there are too many to be of use. */
export function describeChanges(before: string, after: string): string | undefined {
  const changes = diffArrays(linesOf(before), linesOf(after), { maxEditLength: MOST_CHANGES });
  if (!changes) return undefined;
  const lines = changes.flatMap(({ value }) => value);
  const marks = changes.flatMap(({ value, added, removed }) => value.map(() => (added ? '+' : removed ? '-' : ' ')));
  const changed = marks.map((mark) => mark !== ' ');
  const kept = withAncestors(lines, changed);
  return lines.flatMap((line, index) => (kept[index] ? `${marks[index]} ${line}` : [])).join('\n');
}

/** As many whole lines as fit, and then one that counts the rest. */
export function keepStart(tree: string, maxChars: number): string {
  if (tree.length <= maxChars) return tree;
  const start = tree.slice(0, Math.max(0, tree.lastIndexOf('\n', maxChars)));
  const left = linesOf(tree).length - linesOf(start).length;
  const advice = `Narrow it with find, root, depth or interactive, or raise the limit to ${tree.length} characters`;
  return [...linesOf(start), `[${left} more lines. ${advice}.]`].join('\n');
}

function withAncestors(lines: string[], chosen: boolean[]): boolean[] {
  const kept = [...chosen];
  let childIndent = 0;
  for (let index = lines.length - 1; index >= 0; index--) {
    const indent = indentOf(lines[index] ?? '');
    kept[index] ||= indent < childIndent;
    if (kept[index]) childIndent = indent;
  }
  return kept;
}

function linesOf(tree: string): string[] {
  return tree === '' ? [] : tree.split('\n');
}

function indentOf(line: string): number {
  return line.search(/\S/);
}
