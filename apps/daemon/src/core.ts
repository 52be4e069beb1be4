import type { Browsers } from './browsers/browsers.ts';
import type { Daemon, Shell } from './host/shell.ts';
import type { Sessions } from './sessions/sessions.ts';
import type { Events } from './store/events.ts';

/** What every feature is built on. */
export interface Core extends Shell {
  events: Events;
  browsers: Browsers;
  sessions: Sessions;
}

/** A feature starts once stored sessions are loaded, and stops while their bridges are still open. */
export type Feature = Partial<Daemon>;
