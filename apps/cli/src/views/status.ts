import { formatBytes } from '@tabhold/protocol/amounts';
import type { BrowserView, Status } from '@tabhold/protocol/api/status';
import { formatDuration } from '@tabhold/protocol/duration';
import { describeUnreleased } from '@tabhold/protocol/unreleased';
import { colours, toneOf } from '../terminal/colours.ts';
import { type Cell, stateCell, table } from '../terminal/table.ts';
import { safeLine } from '../terminal/text.ts';
import { sessionTable } from './sessions.ts';

const SLOW_RTT_MS = 200;

const NEXT_STEP = {
  tab_gone: (id: string) => `lost its tab. Go on with \`tabhold tab new -s ${id}\`.`,
  browser_gone: (id: string) =>
    `lost its browser. Go on with \`tabhold session restore ${id}\`, or clear it away with \`tabhold session prune\`.`,
};

export function statusView({ daemon, browsers, sessions, unreleased = [] }: Status): string[] {
  const { bold, dim, green, red, yellow } = colours;
  const facts = safeLine(`${daemon.url} · pid ${daemon.pid} · up ${formatDuration(daemon.uptimeMs)}`);
  const notes = [
    ...browsers.flatMap(({ id, state, detail, link }) =>
      [detail, link.notice].flatMap((note) =>
        note ? `${toneOf(state === 'ready' ? 'warn' : state)(id)} ${safeLine(note)}` : [],
      ),
    ),
    ...sessions.flatMap(({ id, state }) =>
      state === 'tab_gone' || state === 'browser_gone' ? `${red(id)} ${NEXT_STEP[state](id)}` : [],
    ),
    ...unreleased.map((browser) => `${yellow(browser.id)} ${safeLine(describeUnreleased(browser))}`),
    ...engineNotes(sessions).map((note) => dim(safeLine(note))),
    ...sessions.flatMap(readAheadNote).map((note) => dim(safeLine(note))),
  ];
  const blocks = [
    [`${green('●')} ${bold(safeLine(`tabhold ${daemon.version}`))}  ${dim(facts)}`],
    browsers.length === 0 ? [] : browserTable(browsers),
    sessions.length === 0 ? [dim('No sessions. Make one with `tabhold session new`.')] : sessionTable(sessions),
    notes,
  ];
  return blocks.flatMap((block) => (block.length === 0 ? [] : ['', ...block])).slice(1);
}

/** One line for each reason why sessions run their scripts where they do. */
function engineNotes(sessions: Status['sessions']): string[] {
  const idsByNote = new Map<string, string[]>();
  for (const { id, engine } of sessions) {
    const note = `engine ${engine.inUse}, as ${engine.why}`;
    idsByNote.set(note, [...(idsByNote.get(note) ?? []), id]);
  }
  return [...idsByNote].map(([note, ids]) => `${ids.length > 3 ? `${ids.length} sessions` : ids.join(', ')}: ${note}.`);
}

/** An older daemon says nothing of it. */
function readAheadNote({ id, readAhead }: Status['sessions'][number]): string[] {
  if (readAhead?.state === 'off') return [`${id}: read-ahead is off.`];
  if (!readAhead || readAhead.hits + readAhead.wasted === 0) return [];
  return [`${id}: read-ahead answered ${readAhead.hits} of its reads, and wasted ${readAhead.wasted}.`];
}

function browserTable(browsers: BrowserView[]): string[] {
  const { bold, dim, yellow } = colours;
  const worrying = (text: string, worry: boolean): Cell => (worry ? { text, paint: yellow } : text);
  return table(browsers, [
    { title: 'BROWSER', cell: ({ id }) => ({ text: id, paint: bold }) },
    { title: 'STATE', cell: ({ state }) => stateCell(state) },
    { title: 'LINK', cell: ({ link }) => link.mode },
    {
      title: 'RTT',
      align: 'right',
      cell: ({ link: { rttMs } }) =>
        rttMs === null ? '-' : worrying(rttMs < 1 ? '<1ms' : formatDuration(rttMs), rttMs >= SLOW_RTT_MS),
    },
    {
      title: 'HEARD',
      align: 'right',
      cell: ({ state, link }) =>
        worrying(link.lastByteAgoMs === null ? '-' : ago(link.lastByteAgoMs), state !== 'ready'),
    },
    {
      title: 'DROPS',
      align: 'right',
      cell: ({ link: { drops, resumes } }) =>
        worrying(resumes ? `${drops} (${resumes} resumed)` : String(drops), drops > resumes),
    },
    {
      title: 'TRAFFIC',
      spare: true,
      cell: ({ link }) => ({ text: `↓${formatBytes(link.bytesIn)} ↑${formatBytes(link.bytesOut)}`, paint: dim }),
    },
    {
      title: 'PRODUCT',
      spare: true,
      cell: ({ product }) => ({ text: product?.replace(/\/(\d+)\S*/, ' $1') ?? '', paint: dim }),
    },
    { title: 'ENDPOINT', elastic: true, cell: ({ endpoint }) => endpoint },
  ]);
}

export function ago(ms: number): string {
  return ms < 1000 ? 'now' : `${formatDuration(Math.floor(ms / 1000) * 1000)} ago`;
}
