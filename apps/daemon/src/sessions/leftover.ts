import { EventEmitter } from 'node:events';
import type { HostedSession, TabListener } from '../browsers/broker-host.ts';
import type { Browser } from '../browsers/browser.ts';
import type { LeftoverRecord } from '../store/records.ts';
import { closeTabs } from './tabs.ts';

/** Tabs and a context that are to be closed. To its browser it is a session, which keeps the link and gets popups. */
export class Leftover extends EventEmitter<{ tabs: [] }> implements HostedSession {
  readonly id: string;
  readonly label: string;
  readonly contextId: string | null;
  readonly options = { allTabs: false, captureDownloads: false, pipelineInput: false };
  readonly tabGate = undefined;
  readonly tabs: Map<string, { opened: boolean }>;
  readonly book: TabListener = {
    bind: ({ targetId }, opened) => opened && this.tabs.set(targetId, { opened }),
    tabChanged: () => {},
    tabGone: (targetId) => {
      this.tabs.delete(targetId);
      this.emit('tabs');
    },
  };
  #closing: Promise<void> | undefined;

  constructor(
    readonly record: LeftoverRecord,
    readonly browser: Browser,
    /** Unless it has ended, the session lives on elsewhere, and a page's last beacon would show the site an old token. */
    private readonly hasEnded = false,
  ) {
    super();
    this.id = record.sessionId;
    this.label = `${record.sessionId}, which has left it`;
    this.contextId = record.contextId;
    this.tabs = new Map(record.tabs.map((targetId) => [targetId, { opened: true }]));
  }

  /** Also with nothing to close: a keeper's engines go on until it hears that their session has ended. */
  get needsBrowser(): boolean {
    return this.contextId !== null || this.tabs.size > 0 || this.browser.link.mode === 'keeper';
  }

  /** One attempt, which all who ask meanwhile share. */
  close(): Promise<void> {
    this.#closing ??= this.#close().finally(() => {
      this.#closing = undefined;
    });
    return this.#closing;
  }

  report(): void {}

  async #close(): Promise<void> {
    const { browser, contextId } = this;
    if (!this.needsBrowser) return;
    const broker = await browser.ready();
    const how = { browserContextId: contextId, silently: !this.hasEnded };
    await browser.patiently(() => closeTabs(this, broker, [...this.tabs.keys()], how));
  }
}
