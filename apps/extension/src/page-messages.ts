// What the extension's own pages and its worker say to each other.

import type { ConnectionState } from './connection.ts';

/** Pushed to the popup whenever it changes. */
export interface Overview {
  connection: ConnectionState;
  sessions: { id: string; label: string; tabs: OverviewTab[] }[];
}

export interface OverviewTab {
  tabId: number;
  targetId: string;
  title: string;
  url: string;
}

export type PopupAction =
  { action: 'share'; tabId: number; sessionId: string } | { action: 'takeBack'; targetIds: string[] };

/** The pairing page sends its URL's fragment, and gets this back. */
export type PairingResult = { paired: true; pairingId: string; address: string } | { paired: false; reason: string };
