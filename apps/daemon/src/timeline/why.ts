// What each of a session's clients waits for, and the likeliest cause.

import { plural } from '@tabhold/protocol/amounts';
import type { Cause, Why } from '@tabhold/protocol/api/timeline';
import { formatDuration } from '@tabhold/protocol/duration';
import type { Session } from '../sessions/session.ts';
import { troubleOf } from '../sessions/trouble.ts';
import type { Visit } from './clients/visit.ts';
import type { Wait } from './clients/wait.ts';

const MAX_WAITS = 10;

export async function explain(session: Session, visits: Set<Visit>): Promise<Why> {
  const tabs = linkCause(session) ? [] : await stuckTabs(session);
  // Asking the tabs may be what shows that the link is down.
  const link = linkCause(session) ?? tabs.find(({ kind }) => kind === 'link');
  const person = personCause(session);
  const clients = [...visits].map((visit) => {
    const waits = visit.waits();
    const waitingFor = waits.slice(0, MAX_WAITS).map(({ what, since }) => ({ what, forMs: Date.now() - since }));
    const cause =
      link ??
      (person?.kind === 'takeover' ? person : undefined) ??
      tabCause(waits, tabs, session) ??
      routeCause(visit, visits) ??
      elementCause(waits, session);
    return { client: visit.label, waitingFor, cause: cause ?? null };
  });
  return { clients, causes: [...(person ? [person] : []), ...(link ? [link] : tabs)] };
}

function personCause({ person }: Session): Cause | undefined {
  if (person.role === undefined) return undefined;
  return person.tookOver
    ? {
        kind: 'takeover',
        message: 'A person holds the session at the dashboard, so its clients and scripts wait.',
        fix: 'They go on when Take over is turned off there, or the dashboard is closed.',
      }
    : {
        kind: 'handoff',
        message: "A script's handoff waits for a person.",
        fix: 'Open `tabhold ui`, do what it asks, and press Done.',
      };
}

function linkCause({ browser }: Session): Cause | undefined {
  const { state, detail, link } = browser.view();
  if (state === 'ready') return undefined;
  const heard = link.lastByteAgoMs === null ? '' : `, last heard ${formatDuration(link.lastByteAgoMs)} ago`;
  return linkIs(
    `${state === 'gone' ? 'The browser is gone' : `The link is not up (${state}${heard})`}${detail ? `: ${detail}` : '.'}`,
  );
}

function linkIs(message: string): Cause {
  return { kind: 'link', message, fix: '`tabhold status` shows the link, and `tabhold doctor` tests it.' };
}

async function stuckTabs(session: Session): Promise<Cause[]> {
  const causes = session.targets().map(async ({ info: { targetId } }) => {
    const trouble = await troubleOf(session, targetId);
    if (trouble === undefined) return [linkIs('The browser does not answer: the link is silent or full.')];
    return trouble ? [{ ...trouble, targetId }] : [];
  });
  return (await Promise.all(causes)).flat();
}

/** Playwright's calls name no tab, and a client may wait for a load with no command under way. */
function tabCause(waits: Wait[], tabs: Cause[], { record }: Session): Cause | undefined {
  const named = waits.flatMap(({ targetId }) => targetId ?? []);
  if (named.length > 0) return named.map((id) => tabs.find(({ targetId }) => targetId === id)).find(Boolean);
  return tabs.find(({ targetId }) => targetId === record.currentTab) ?? (waits.length > 0 ? tabs[0] : undefined);
}

function routeCause(visit: Visit, visits: Set<Visit>): Cause | undefined {
  const holder = [visit, ...visits].find((other) => other.intercepted() > 0);
  if (!holder) return undefined;
  const message = `${holder.label} has intercepted ${plural(holder.intercepted(), 'request')} that it has neither continued nor answered.`;
  return { kind: 'intercepted', message, fix: "Mend that client's route handler." };
}

function elementCause(waits: Wait[], { id }: Session): Cause | undefined {
  if (!waits.some(({ element }) => element)) return undefined;
  const message = 'The link and the tabs answer, so the element is missing or not ready.';
  return {
    kind: 'element',
    message,
    fix: `See the page with \`tabhold ui\`, or \`tabhold timeline -s ${id}\` for what led here.`,
  };
}
