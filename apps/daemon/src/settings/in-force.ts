/** Puts one session's settings in force, and says where they are not. */
import { TabholdError } from '@tabhold/protocol/errors';
import type { Session } from '../sessions/session.ts';
import type { BrowserGuards } from './browser-guards.ts';
import { forbiddenHost } from './domains.ts';
import { Enforcer } from './enforcer.ts';
import type { Guard } from './guard.ts';
import { guardedBy, isEmpty, type PageSettings } from './values.ts';

export interface Entry {
  readonly session: Session;
  values: PageSettings;
  readonly guard: Guard;
  enforcer?: Promise<Enforcer>;
  /** Ends when the tabs have what no command has waited for. It never rejects. */
  arriving?: Promise<unknown>;
  /** Starts an enforcer if the browser is there and none is running. */
  resume(): void;
  /** Stops listening to its session. */
  drop(): void;
}

/** Resolves once the settings are on every tab that answers. */
export function inForce(entry: Entry): Promise<Enforcer> {
  if (entry.enforcer) return entry.enforcer;
  const forget = (): void => {
    if (entry.enforcer === starting) entry.enforcer = undefined;
  };
  const lost = (): void => {
    forget();
    // If only its lane overflowed, the link is still up, and no change of state will start another.
    setImmediate(entry.resume);
  };
  const starting = Enforcer.start(entry.guard, lost);
  starting.catch(forget);
  entry.enforcer = starting;
  return starting;
}

export async function cover(entry: Entry, targetId: string): Promise<boolean> {
  try {
    await (await inForce(entry)).covering(targetId);
    return true;
  } catch (error) {
    entry.session.report('settings.failed', { cause: `a new tab stayed blank: ${(error as Error).message}` });
    return false;
  }
}

/** Resolves with notices of where the new values are not in force. */
export async function applyChange(entry: Entry, guards: BrowserGuards | undefined): Promise<string[]> {
  const { session } = entry;
  try {
    // An enforcer that outlives an outage must apply the change even if the caller has stopped waiting.
    const applying = inForce(entry).then((enforcer) => enforcer.apply());
    applying.catch(() => {});
    const holding = hold(entry, guards);
    await session.ready();
    const unanswered = await session.browser.patiently(() => applying);
    const notices = unanswered.map(
      (targetId) => `Tab ${targetId} is not answering. It gets the settings when it does.`,
    );
    return [...notices, ...(await holding), ...caveats(entry)];
  } catch (error) {
    const { code } = TabholdError.from(error);
    if (code === 'browser_gone') return ['The browser is gone. The settings are stored, and hold after a restore.'];
    if (code !== 'browser_unavailable' && code !== 'outcome_unknown') throw error;
    return ['The browser cannot be reached. The settings are stored, and take effect when it is back.'];
  }
}

/** Resolves with a notice if the guards would not outlast the daemon. */
export async function hold({ values }: Entry, guards: BrowserGuards | undefined): Promise<string[]> {
  try {
    await guards?.update();
    return [];
  } catch (error) {
    return [`The ${guardedBy(values)} will not hold while the daemon is away. ${(error as Error).message}`];
  }
}

export function caveats({ session, values }: Entry): string[] {
  const notices: string[] = [];
  if (session.options.allTabs && !isEmpty(values)) {
    notices.push('Tabs that --all-tabs only shows are left as they are, until the session selects or adopts them.');
  }
  if (values.expose.length > 0 && ['localhost', '127.0.0.1'].every((host) => forbiddenHost(values, `http://${host}`))) {
    notices.push('The domain policy blocks localhost, and with it the exposed ports. Allow that domain too.');
  }
  return notices;
}
