// What the broker has to see of a target's CDP session, beside the commands that have a rule. For an engine in the
// browser, the keeper lets all else bypass it, within the same limits.

/** Domains that act on the whole browser even when they are sent to a tab. */
export const BROWSER_WIDE = /^(Target|Browser|Extensions|PWA|Tethering|BluetoothEmulation)\./;

export const OBSERVED_EVENTS: ReadonlySet<string> = new Set([
  'Target.attachedToTarget',
  'Target.detachedFromTarget',
  'Page.loadEventFired',
  'Page.frameRequestedNavigation',
  'Debugger.paused',
  'Debugger.resumed',
  'Inspector.targetReloadedAfterCrash',
]);

/** Of a command that has run in the keeper, and of which the broker only takes note. An engine's own ids are positive. */
export const COPY_ID = 0;

export const MAX_PENDING_CALLS = 10_000;
/** Chromium closes the socket, which all clients share, on a message over 100 MiB. The margin is for our envelope. */
export const MAX_COMMAND_BYTES = 100 * 2 ** 20 - 1024;

/** Each lets a request go on that its sender had intercepted. */
export const ANSWERS_REQUEST = /^Fetch\.(fulfillRequest|failRequest|continue(Request|Response|WithAuth))$/;

/** By this command the keeper tells the broker that it has refused one of those. */
export const REFUSED_ANSWER = 'Tabhold.refusedAnswer';

export interface RefusedAnswer {
  method: string;
  requestId: unknown;
  tooLarge: boolean;
}

/** By this event the keeper tells the broker that a target made more events than it could read, and what it did. */
export const FLOODED = 'Tabhold.flooded';

export interface Flood {
  sessionId: string;
  /** Of the last event. */
  method: string;
  remedy: 'detach' | 'stopScript';
}
