import type { Inventory } from './setup.ts';

const MOST_NAMED = 20;

/** What ends with a connection and cannot be made again behind a script's back, by the call that starts it. */
const UNRESTORABLE: [method: RegExp, what: string][] = [
  [/^newContext$/, 'contexts made with browser.newContext(), and their pages'],
  [/^new(Browser)?CDPSession$/, 'CDP sessions'],
  [/^registerLocatorHandler$/, 'locator handlers'],
  [/^clock/, 'the fake clock'],
  [/^(tracingStart|harStart|startTracing)$/, 'trace and HAR recordings'],
  [/^start(JS|CSS)Coverage$/, 'coverage'],
  [/^screencastStart$/, 'the screencast'],
];

/** What a call starts that the next connection will lack, if anything. */
export function unrestorableOf(method: string): string | undefined {
  return UNRESTORABLE.find(([pattern]) => pattern.test(method))?.[1];
}

/** The warnings of the first run after a gap. `cause` completes "The executor …". */
export function recoveryNotes(cause: string, restored: Inventory[], lost: string[], sameTabs: boolean): string[] {
  const counted = restored.flatMap((inventory) => inventory.counted);
  const things = [...new Set(counted)].map((name) => {
    const count = counted.filter((other) => other === name).length;
    return `${count} ${name}${count === 1 ? '' : 's'}`;
  });
  const all = [...things, ...new Set(restored.flatMap((inventory) => inventory.settings))];
  const more = lost.length > MOST_NAMED ? `, and ${lost.length - MOST_NAMED} more` : '';
  return [
    `The executor ${cause}. It is attached again, to ${sameTabs ? 'the same' : 'new'} tabs and with the same \`state\`.`,
    ...(all.length > 0 ? [`Restored: ${all.join(', ')}.`] : []),
    ...(counted.includes('route') ? ['Routes were off during the gap: requests made then went to the network.'] : []),
    ...(lost.length > 0 ? [`Not restored, so make them again: ${lost.slice(0, MOST_NAMED).join(', ')}${more}.`] : []),
  ];
}
