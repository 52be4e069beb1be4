// The commonest steps, for the command line and for MCP alike. Each is a fixed script, which gets the user's text as `args`.

import type { Run, StartRun } from '@tabhold/protocol/api/runs';
import { completeUrl } from '@tabhold/protocol/complete-url';
import { TabholdError } from '@tabhold/protocol/errors';

export interface Verb {
  name: string;
  summary: string;
  /** What each one is, in the order of the command line. */
  inputs: Record<string, string>;
  examples: string[];
  /** An expression, which is not awaited before the snapshot is asked for. */
  action: string;
}

export const SNAPSHOT_CHARS = 20_000;
const TARGET = 'a ref such as e5, or a selector such as text=Save';

export const VERBS: Verb[] = [
  {
    name: 'open',
    summary: 'load a URL in the current tab, and show its snapshot',
    inputs: { url: 'such as example.com' },
    examples: ['open example.com', 'open localhost:3000/login -s shop'],
    action: "page.goto(args.url, { waitUntil: 'domcontentloaded' })",
  },
  {
    name: 'click',
    summary: 'click an element, and show what changed',
    inputs: { target: TARGET },
    examples: ['click e5', `click "role=button[name='Sign in']"`],
    action: 'page.locator(args.target).click()',
  },
  {
    name: 'fill',
    summary: 'replace the text of a field, and show what changed',
    inputs: { target: TARGET, text: 'what the field is to hold' },
    examples: ['fill e4 kettle', `fill "#password" --env PASSWORD`],
    action: 'page.locator(args.target).fill(args.text)',
  },
  {
    name: 'press',
    summary: 'press a key where the focus is, and show what changed',
    inputs: { key: 'such as Enter, Tab or ControlOrMeta+a' },
    examples: ['press Enter', 'press ControlOrMeta+a'],
    action: 'page.keyboard.press(args.key)',
  },
];

export function scriptOf({ name, action }: Verb, given: Record<string, string>): StartRun {
  const args = { ...given };
  for (const [input, value] of Object.entries(given)) {
    if (input !== 'text' && value === '') throw new TabholdError('usage', `The ${input} is empty. Nothing was done.`);
  }
  if (given.url) args.url = completeUrl(given.url);
  if (given.target) args.target = selectorOf(given.target);
  // An action that worked must not read as a failure, as when it closes its tab.
  const code = `const acted = ${action};
const seen = snapshot({ settled: true, diff: ${name !== 'open'}, maxChars: ${SNAPSHOT_CHARS} })
  .catch((error) => 'That was done, but there is no snapshot: ' + error.message.split('\\n')[0]);
await acted;
return (await seen) || ${JSON.stringify(name === 'open' ? 'The page is empty.' : 'Done. The snapshot has not changed.')};`;
  return { code, filename: name, args };
}

/** Pages often have a hidden twin of what a snapshot shows, as in a menu for phones. */
function selectorOf(target: string): string {
  const [, ref] = /^\[?(?:(?:aria-)?ref=)?(e\d+)\]?$/.exec(target) ?? [];
  return ref ? `aria-ref=${ref}` : `${target} >> visible=true`;
}

/** The user wrote no script, so a place in it tells them nothing. */
export function withoutScript({ name }: Verb, run: Run): Run {
  if (!run.error) return run;
  const place = new RegExp(String.raw`\n    at ${name}:\d[^]*| \(${name}:\d+:\d+\)`, 'g');
  return { ...run, error: { ...run.error, message: run.error.message.replace(place, '') } };
}
