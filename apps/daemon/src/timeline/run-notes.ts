// A run's notes: what it caused, in a few lines, for a caller who will not look at the timeline.

import { plural } from '@tabhold/protocol/amounts';
import type { TimelineEntry } from '@tabhold/protocol/api/timeline';
import type { Outcome } from '@tabhold/protocol/executor/control';
import { cut } from '@tabhold/protocol/executor/limits';

const LINE_CHARS = 300;
const LAST_ENTRIES = 5;
const LEFT_THERE =
  "It is in the browser's own download folder, on the browser's machine. To get it here, wait for page.waitForEvent('download') beside the click, and call saveAs.";
const ANSWER_IT =
  "If the script gave it none, repeat the click like this: const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.click(…)]); await chooser.setFiles('report.pdf')";

/** `entries` are those since the run began. `before` are earlier ones, from which a failed run's last few are filled up. */
export function notesOn(
  entries: TimelineEntry[],
  before: TimelineEntry[],
  { error, takesDownloads }: Pick<Outcome, 'error' | 'takesDownloads'>,
): string[] {
  const of = (types: RegExp, level?: string): TimelineEntry[] =>
    entries.filter((entry) => types.test(entry.type) && (level ?? entry.level) === entry.level);
  const tabs = of(/^(popup|tab\.opened)$/).map((tab) => {
    const page = of(/^navigation$/).findLast(({ targetId }) => targetId === tab.targetId);
    return { ...tab, text: [tab.targetId, page?.text].filter(Boolean).join(' at ') };
  });
  const navigations = of(/^navigation$/).filter(({ targetId }) => !tabs.some((tab) => tab.targetId === targetId));
  const [download] = summary('download', latestOfEach(of(/^download$/)));
  const gaveFiles = of(/^action$/).some(({ text }) => text.startsWith('setInputFiles'));
  const choosers = gaveFiles ? [] : summary('file chooser', of(/^filechooser$/));
  return [
    ...summary('navigation', navigations, 'last'),
    ...summary('new tab', tabs),
    ...summary('dialog', of(/^dialog\.opened$/)),
    ...choosers.map((chooser) => `${chooser}. ${ANSWER_IT}`),
    ...(download
      ? [`${download}. ${takesDownloads ? 'It is where the script saved it, if it did.' : LEFT_THERE}`]
      : []),
    ...summary('console error', of(/^(console|exception)$/, 'error')),
    ...summary('failed request', of(/^request$/, 'error')),
    ...(error ? lastOf([...before, ...entries]) : []),
  ];
}

function summary(what: string, entries: TimelineEntry[], shown: 'first' | 'last' = 'first'): string[] {
  const one = entries.at(shown === 'first' ? 0 : -1);
  const total = entries.reduce((sum, { count = 1 }) => sum + count, 0);
  return one ? [`${plural(total, what)}${total > 1 ? `, the ${shown}` : ''}: ${lineOf(one)}`] : [];
}

/** A download has an entry for each state, which ends its text. */
function latestOfEach(downloads: TimelineEntry[]): TimelineEntry[] {
  return [...new Map(downloads.map((entry) => [entry.text.replace(/ \(\w+\)$/, ''), entry])).values()];
}

function lastOf(entries: TimelineEntry[]): string[] {
  const last = entries.filter(({ type }) => !/^(client|run)\./.test(type)).slice(-LAST_ENTRIES);
  const lines = last.map(
    (entry) => `  ${new Date(entry.at).toTimeString().slice(0, 8)} ${entry.type} ${lineOf(entry)}`,
  );
  return last.length > 0 ? [['The timeline ends with:', ...lines].join('\n')] : [];
}

function lineOf({ text }: TimelineEntry): string {
  return cut(text.replace(/\s+/g, ' '), LINE_CHARS);
}
