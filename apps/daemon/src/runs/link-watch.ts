import type { LinkNews } from '@tabhold/protocol/executor/control';
import { silenceOf } from '../browsers/stalls.ts';
import type { Settings } from '../host/settings.ts';
import type { Session } from '../sessions/session.ts';

const LOOK_EVERY_MS = 250;

/**
 * Tells a run whether it has the use of the browser, now and at each change, until the returned function is called. A
 * link whose ping is overdue counts as down already, or a deadline shorter than `deadAfter` would pass before the verdict.
 */
export function watchLink(session: Session, settings: Settings, tell: (news: LinkNews) => void): () => void {
  let told: string | undefined;
  const look = (): void => {
    const { browser, person } = session;
    const silentMs = silenceOf(browser.link, settings);
    const up = browser.state === 'ready' ? silentMs === 0 : !['connecting', 'reconnecting'].includes(browser.state);
    const { role } = person;
    if (told !== `${up} ${role}`) tell({ up, silentMs, person: role });
    told = `${up} ${role}`;
  };
  const timer = setInterval(look, LOOK_EVERY_MS).unref();
  session.on('state', look);
  session.person.on('change', look);
  look();
  return () => {
    clearInterval(timer);
    session.off('state', look);
    session.person.off('change', look);
  };
}
