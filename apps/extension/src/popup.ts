import { isDrivable } from '@tabhold/protocol/extension/messages';
import type { ConnectionState } from './connection.ts';
import { element, paragraph, show } from './elements.ts';
import type { Overview, OverviewTab, PopupAction } from './page-messages.ts';

type Session = Overview['sessions'][number];

const STATES = {
  unpaired: ['quiet', 'Not paired'],
  waiting: ['waiting', 'Waiting for the daemon'],
  refused: ['bad', 'Refused'],
  connected: ['good', 'Connected'],
} as const;

let worker: chrome.runtime.Port;
let shown = '';

function connect(): void {
  worker = chrome.runtime.connect();
  worker.onMessage.addListener((overview: Overview) => void render(overview));
  worker.onDisconnect.addListener(connect);
}

async function render({ connection, sessions }: Overview): Promise<void> {
  const [current] = await chrome.tabs.query({ active: true, currentWindow: true });
  // Drawing the same again would take the keyboard focus away, and swallow a click that is under way.
  const next = JSON.stringify([connection, sessions, current?.id, current?.url]);
  if (next === shown) return;
  shown = next;

  const [tone, heading] = STATES[connection.kind];
  show('#state', element('span', { className: `state ${tone}` }, heading));
  const held = sessions.flatMap(({ tabs }) => tabs);
  const shareable = isDrivable(current?.url ?? '') && !held.some(({ tabId }) => tabId === current?.id);
  const cards = sessions.map((session) => sessionCard(session, current?.id, shareable));
  show('main', ...(cards.length > 0 ? cards : [paragraph(advice(connection))]));
  show('footer', ...footer(connection, held));
}

function advice(connection: ConnectionState): string {
  switch (connection.kind) {
    case 'unpaired':
      return 'Run `tabhold extension pair` and open the link that it prints in this browser.';
    case 'waiting':
      return 'No tab is being driven. The extension connects by itself once the daemon runs: `tabhold daemon start`';
    case 'refused':
      return connection.reason;
    case 'connected':
      return 'No session uses this browser. Start one with `tabhold session new --backend extension`';
  }
}

function sessionCard({ id, label, tabs }: Session, currentTabId: number | undefined, shareable: boolean): HTMLElement {
  const heading = element('header', {}, element('h2', {}, label));
  if (shareable && currentTabId !== undefined) {
    heading.append(button('Share this tab', 'primary', { action: 'share', tabId: currentTabId, sessionId: id }));
  }
  const rows = tabs.map((tab) => tabRow(tab, tab.tabId === currentTabId));
  return element('section', {}, heading, rows.length > 0 ? element('ul', {}, ...rows) : paragraph('No tabs'));
}

function tabRow({ tabId, targetId, title, url }: OverviewTab, current: boolean): HTMLElement {
  const place = new URL(url).host || url;
  const goTo = async (): Promise<void> => {
    const tab = await chrome.tabs.update(tabId, { active: true });
    if (tab) await chrome.windows.update(tab.windowId, { focused: true });
  };
  const link = element(
    'button',
    { className: 'tab', title: 'Go to this tab', onclick: goTo },
    element('span', {}, url === 'about:blank' ? 'Blank tab' : title || place),
    element('small', {}, current ? `This tab · ${place}` : place),
  );
  return element('li', {}, link, button('Stop sharing', '', { action: 'takeBack', targetIds: [targetId] }));
}

function footer(connection: ConnectionState, held: OverviewTab[]): HTMLElement[] {
  if (connection.kind === 'unpaired') return [];
  const identity = connection.kind === 'connected' ? ` · browser ${connection.pairingId}` : '';
  const daemon = element('small', {}, connection.address + identity);
  const targetIds = held.map(({ targetId }) => targetId);
  return held.length > 1 ? [daemon, button('Stop sharing all', 'danger', { action: 'takeBack', targetIds })] : [daemon];
}

function button(text: string, className: string, action: PopupAction): HTMLElement {
  return element('button', { className, onclick: () => worker.postMessage(action) }, text);
}

connect();
