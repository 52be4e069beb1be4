// How `state` passes from an executor that has to end to the next. The file is a line of JSON, and then V8's bytes.

import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize } from 'node:v8';
import { STATE_FILE } from '@tabhold/protocol/executor/control';
import { withData } from './data.ts';

const NAMED_PATHS = 50;

interface Head {
  notKept: string[];
  /** Warnings that no run has been given yet. */
  untold: string[];
}

/** Throws if it cannot be written. Either way `state` keeps all that it holds. */
export function keepState(state: object, folder: string, untold: string[] = []): void {
  const file = join(folder, STATE_FILE);
  const draft = `${file}.new`;
  try {
    withData(state, (bytes, paths) => {
      const more = paths.length > NAMED_PATHS ? [`${paths.length - NAMED_PATHS} more`] : [];
      const head: Head = { notKept: [...paths.slice(0, NAMED_PATHS), ...more], untold };
      writeFileSync(draft, `${JSON.stringify(head)}\n`, { mode: 0o600 });
      appendFileSync(draft, bytes, { flush: true });
    });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Fills `state` from what the last executor left, and returns the warnings. `ending` completes "The executor …". */
export function takeState(state: object, folder: string, ending: string): string[] {
  const file = join(folder, STATE_FILE);
  const lost = `\`state\` was lost, with all that scripts had set up: the last executor ${ending}. The tabs are kept.`;
  if (!existsSync(file)) return [lost];
  // Moved first, so that a file which ends this process is not met by the next one too.
  const unread = `${file}.unread`;
  try {
    renameSync(file, unread);
    const bytes = readFileSync(unread);
    const headEnd = bytes.indexOf('\n');
    const { notKept, untold }: Head = JSON.parse(bytes.toString('utf8', 0, headEnd));
    Object.defineProperties(state, Object.getOwnPropertyDescriptors(deserialize(bytes.subarray(headEnd + 1))));
    rmSync(unread);
    const but = notKept.length > 0 ? `, but not ${notKept.join(', ')}` : '';
    const gone = 'Routes, listeners and all else that scripts had set up are gone. The tabs are kept.';
    return [...untold, `The last executor ${ending}. The data in \`state\` was kept${but}. ${gone}`];
  } catch (thrown) {
    return [`${lost} What it had saved could not be read (${(thrown as Error).message}), and is in ${unread}`];
  }
}
