import { formatBytes } from '@tabhold/protocol/amounts';
import { formatDuration } from '@tabhold/protocol/duration';
import { type LinkNews, WAITING_FOR_PERSON } from '@tabhold/protocol/executor/control';
import { silenceOf } from '../browsers/stalls.ts';
import type { Settings } from '../host/settings.ts';
import type { CodeProgress } from '../link/link.ts';
import type { Session } from '../sessions/session.ts';

const LOOK_EVERY_MS = 250;
/** A wait that is shorter gets no line. */
const FIRST_PROGRESS_MS = 500;
const PROGRESS_EVERY_MS = 3000;
const LONG_WAIT_MS = 10_000;
const LINK_DOWN = "The link to the browser is down. The run's clock stands still until it is back.";

/** `notice` is for whoever waits for the run. */
type Tell = (news: LinkNews, notice: string | null) => void;

/**
 * Tells a run whether it has the use of the browser, now and at each change, until the returned function is called. A
 * link whose ping is overdue counts as down already, or a deadline shorter than `deadAfter` would pass before the verdict.
 */
export function watchLink(session: Session, settings: Settings, tell: Tell): () => void {
  let told: string | undefined;
  let progress = { line: null as string | null, dueAt: performance.now() + FIRST_PROGRESS_MS };
  const look = (): void => {
    const { browser, person } = session;
    const silentMs = silenceOf(browser.link, settings);
    const up = browser.state === 'ready' ? silentMs === 0 : !['connecting', 'reconnecting'].includes(browser.state);
    const { engines } = browser.link;
    const awaitsCode = engines?.state === 'crossing' && session.engine.inUse === 'browser';
    if (awaitsCode && engines.progress && performance.now() >= progress.dueAt) {
      progress = { line: describeProgress(engines.progress), dueAt: performance.now() + PROGRESS_EVERY_MS };
    }
    const notice = !up ? LINK_DOWN : person.role ? WAITING_FOR_PERSON : awaitsCode ? progress.line : null;
    const now = `${person.role} ${awaitsCode} ${notice}`;
    if (told !== now) tell({ up, silentMs, person: person.role, awaitsCode }, notice);
    told = now;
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

function describeProgress({ sent, total, leftMs }: CodeProgress): string {
  const left = leftMs === null ? '' : `, about ${formatDuration(Math.max(1, Math.round(leftMs / 1000)) * 1000)} left`;
  const advice =
    (leftMs ?? 0) >= LONG_WAIT_MS
      ? ' To do without it, at ten round trips a click: `tabhold session set --engine local`.'
      : '';
  return `Sending the engine to the browser, once: ${formatBytes(sent)} of ${formatBytes(total)}${left}. The run's clock has not started.${advice}`;
}
