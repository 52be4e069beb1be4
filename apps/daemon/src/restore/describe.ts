import { plural } from '@tabhold/protocol/amounts';
import type { Restoration } from '@tabhold/protocol/api/restore';
import { formatDuration } from '@tabhold/protocol/duration';

export const NEVER_RESTORED = ['page memory', 'form input', 'history', 'handles', 'what scripts had set on a page'];
const MOST_TROUBLES = 10;

interface Before {
  /** It used its browser's profile, and no context of its own. */
  hadProfile: boolean;
  hasCurrentTab: boolean;
}

/** For whoever asked, and for the next run. */
export function describeRestoration(restoration: Restoration, { hadProfile, hasCurrentTab }: Before): string[] {
  const { cause, tabs, isolated, lost } = restoration;
  const troubles = tabs.flatMap(({ trouble }) => trouble ?? []);
  const back = [plural(tabs.length - troubles.length, 'tab'), 'settings', ...loginsOf(restoration)];
  const lines = [
    `The session was restored on another browser, as ${cause}. Its tabs are new ones. Back: ${back.join(', ')}.`,
    `Not back: ${lost.join(', ')}.`,
    !restoration.logins &&
      (isolated
        ? 'No logins came back, as there was no checkpoint. `tabhold session set --restore auto` keeps one.'
        : "There was no checkpoint, so its logins are those of the browser's profile."),
    hadProfile &&
      isolated &&
      'It is now in an isolated context, so that its logins stay out of a profile that it does not own.',
    !hasCurrentTab && 'Its current tab had been closed, so a blank one is current.',
    ...troubles.slice(0, MOST_TROUBLES),
    troubles.length > MOST_TROUBLES && `${plural(troubles.length - MOST_TROUBLES, 'more tab')} did not load.`,
  ];
  return lines.filter((line) => line !== false);
}

function loginsOf({ logins, checkpointAgeMs }: Restoration): string[] {
  if (!logins) return [];
  const age = checkpointAgeMs === null ? '' : `, from a checkpoint that was ${formatDuration(checkpointAgeMs)} old`;
  return [`${plural(logins.cookies, 'cookie')} and the storage of ${plural(logins.origins, 'origin')}${age}`];
}
