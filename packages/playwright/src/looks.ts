// A look is a snapshot of which only a part is wanted. It is narrowed where the tree is made.

import { isOtherDocument, keepInteractive } from './aria-tree.ts';
import { describeChanges, keepMatches, keepStart } from './aria-views.ts';

export interface Look {
  id: number;
  /** The latest look at this page whose answer the asker has had. A diff is against that one. */
  seen?: number;
  /** Says of which part of the page, and how deep. */
  part: string;
  interactive?: boolean;
  find?: string;
  diff?: boolean;
  /** It is taken once the page's actions under way, and the requests that follow, have ended. */
  settled?: boolean;
  /** JSON makes null of Infinity. */
  maxChars?: number | null;
}

export interface Seen {
  text: string;
  warnings: string[];
}

/** The latest tree, and the one that was seen before it, as the latest one's answer may never arrive. */
const treesByPage = new WeakMap<object, { id: number; part: string; tree: string }[]>();

export function see(page: object, tree: string, look: Look): Seen {
  const { id, seen, part, interactive, find, diff, maxChars } = look;
  const earlier = treesByPage.get(page)?.find((kept) => kept.id === seen);
  treesByPage.set(page, [...(earlier ? [earlier] : []), { id, part, tree }]);

  const narrow = (whole: string): string => {
    const usable = interactive ? keepInteractive(whole) : whole;
    return find === undefined ? usable : keepMatches(usable, find);
  };
  const compares = diff && earlier?.part === part && !isOtherDocument(earlier.tree, tree);
  const changes = compares ? describeChanges(narrow(earlier.tree), narrow(tree)) : undefined;
  const text = keepStart(changes ?? narrow(tree), maxChars ?? Number.POSITIVE_INFINITY);
  if (!diff || changes !== undefined) return { text, warnings: [] };
  const why = earlier?.part === part ? 'Most of the page has changed' : 'There is no earlier snapshot like this one';
  return { text, warnings: [`${why}, so this is the whole, and no diff.`] };
}
