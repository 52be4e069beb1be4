import type { ListedTab, SessionView, Tab } from '@tabhold/protocol/api/sessions';
import { colours, toneOf } from '../terminal/colours.ts';
import { stateCell, stdoutWidth, table } from '../terminal/table.ts';
import { safeLine } from '../terminal/text.ts';

const PERSON = { tookOver: 'holds the session', asked: 'is awaited' };

export function sessionTable(sessions: Omit<SessionView, 'cdpUrl'>[]): string[] {
  return table(sessions, [
    { title: 'SESSION', cell: ({ id }) => ({ text: id, paint: colours.bold }) },
    { title: 'NAME', cell: ({ name }) => name ?? '', elastic: true },
    { title: 'STATE', cell: ({ state }) => stateCell(state) },
    { title: 'PERSON', cell: ({ person }) => ({ text: person ? PERSON[person] : '', paint: colours.yellow }) },
    { title: 'BROWSER', cell: ({ browserId }) => browserId },
    { title: 'CLIENTS', cell: ({ clients }) => String(clients), align: 'right' },
    { title: 'TABS', cell: ({ tabs }) => String(tabs.length), align: 'right' },
    { title: 'PORT', cell: ({ port }) => String(port ?? ''), align: 'right' },
    { title: 'CURRENT TAB', cell: ({ tabs }) => tabs.find((tab) => tab.current)?.url ?? '', elastic: true },
  ]);
}

export function sessionDetail(session: SessionView): string[] {
  const { bold, dim } = colours;
  const facts = {
    session: bold(session.id),
    name: session.name && safeLine(session.name),
    state: toneOf(session.state)(session.state),
    browser: session.browserId,
    person: session.person ? colours.yellow(PERSON[session.person]) : null,
    engine: `${session.engine.inUse}: ${safeLine(session.engine.why)}`,
    clients: session.clients,
    url: session.cdpUrl,
    port: session.port,
  };
  const lines = Object.entries(facts).flatMap(([label, value]) =>
    value === null ? [] : `${dim(label.padEnd(7))}  ${value}`,
  );
  return session.tabs.length === 0 ? lines : [...lines, '', ...tabTable(session.tabs, { owners: false })];
}

export function tabTable(tabs: (Tab & Partial<ListedTab>)[], { owners }: { owners: boolean }): string[] {
  const { cyan, green, yellow } = colours;
  // Any part of a target id that is unique names the tab, and a terminal has better uses for 32 columns.
  const idLength = Number.isFinite(stdoutWidth()) ? 8 : undefined;
  return table(tabs, [
    { title: '', cell: ({ current }) => ({ text: current ? '*' : ' ', paint: green }) },
    { title: 'TAB', cell: ({ targetId }) => targetId.slice(0, idLength) },
    { title: 'SESSION', cell: ({ sessionId }) => (owners ? (sessionId ?? '-') : '') },
    { title: 'TROUBLE', cell: ({ trouble, stuck }) => ({ text: stuck?.kind ?? trouble ?? '', paint: yellow }) },
    { title: 'TITLE', cell: ({ title }) => title, elastic: true },
    { title: 'URL', cell: ({ url }) => ({ text: url, paint: cyan }), elastic: true },
  ]);
}
