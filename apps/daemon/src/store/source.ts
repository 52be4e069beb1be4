import type { BrowserCommands } from '@tabhold/protocol/api/commands';
import type { LinkChoice } from '@tabhold/protocol/api/sessions';
import type { Variables } from '@tabhold/protocol/caller';

/** How a browser is reached. Stored in the database, and may hold secrets. */
export type Source = DialledSource | ExtensionSource;
export type DialledSource = AttachedSource | LaunchedSource | CommandSource;

interface Dialled {
  /** From the environment of a client on this machine: its ssh agent, display and proxy. */
  caller?: Variables;
}

export interface AttachedSource extends Dialled {
  kind: 'attached';
  /** With an ssh:// endpoint: start a Chromium on that host if none answers. */
  launch?: boolean;
  /** As the user wrote it. */
  endpoint: string;
  headers: Record<string, string>;
  link: LinkChoice;
}

/** Sessions share a launched browser only when these agree. What was not asked for is missing, never empty. */
export interface LaunchOptions {
  /** A URL, with its credentials. */
  proxy?: string;
  args?: string[];
  extensions?: string[];
  chromium?: string;
  /** Random, for a browser that is one session's alone. */
  unshared?: string;
}

export interface LaunchedSource extends Dialled {
  kind: 'launched';
  headed: boolean;
  /** Null for a throwaway profile, which is removed with the browser. */
  profile: string | null;
  launch?: LaunchOptions;
  link: LinkChoice;
}

/** Like a launched one, it makes a new browser each time that it is the source of a new record. */
export interface CommandSource extends Dialled {
  kind: 'command';
  commands: BrowserCommands;
  /** Sent beside those that the commands print. */
  headers: Record<string, string>;
  link: LinkChoice;
}

export interface ExtensionSource {
  kind: 'extension';
  /** The paired browser's public id, which is also its id in `status`. */
  pairingId: string;
}
