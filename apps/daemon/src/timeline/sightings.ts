// The words for what a tab's lookout has sighted.

import type { Domain, Sighting } from '@tabhold/broker/lookout';
import { FLOOD_PAUSE_MS } from '@tabhold/broker/lookouts';
import { formatDuration } from '@tabhold/protocol/duration';
import { loopbackPort, REFUSED } from '@tabhold/protocol/exposure';
import type { Draft } from './entry.ts';

const FLOODS: Record<Domain, [type: string, what: string]> = {
  Console: ['console.skipped', 'logs'],
  Log: ['console.skipped', 'makes the browser log'],
  Runtime: ['console.skipped', 'throws'],
  Network: ['request.skipped', 'makes requests'],
  Page: ['navigation.skipped', 'navigates or opens dialogs'],
};

export function draftOfSighting(sighting: Sighting): Draft | undefined {
  switch (sighting.kind) {
    case 'start':
    case 'listed':
    case 'preview':
      return undefined;
    case 'navigation': {
      const { url, status, error, within } = sighting;
      const outcome = error ?? status ?? (within && 'same page');
      // A link or a script may have led here, and then no command has failed that could say so.
      const port = error === REFUSED && loopbackPort(url);
      const advice = port ? `; a browser on another machine needs --expose ${port} to reach yours` : '';
      const text = outcome ? `${url} (${outcome}${advice})` : url;
      return { type: 'navigation', text, url, status, level: hasFailed(sighting) ? 'error' : 'info' };
    }
    case 'request': {
      const { method, url, status, error, ms: durationMs, main } = sighting;
      const level = hasFailed(sighting) ? 'error' : 'info';
      // The timeline has a tab's own document as a navigation.
      const shelf = level === 'error' && !main ? 'problems' : 'requests';
      return { type: 'request', text: `${method} ${url} (${error ?? status})`, url, status, durationMs, level, shelf };
    }
    case 'console': {
      const { text, source } = sighting;
      const level = sighting.level === 'error' || sighting.level === 'warning' ? sighting.level : 'info';
      return { type: 'console', text, source, level, shelf: level === 'info' ? 'console' : 'problems' };
    }
    case 'exception':
      return { type: 'exception', text: sighting.text, source: sighting.source, level: 'error', shelf: 'problems' };
    case 'dialog':
      return { type: 'dialog.opened', text: `${sighting.type}: ${sighting.text}` };
    case 'dialogClosed':
      return { type: 'dialog.closed', text: sighting.accepted ? 'accepted' : 'dismissed' };
    case 'fileChooser':
      return { type: 'filechooser', text: `the page asks for ${sighting.multiple ? 'files' : 'a file'}` };
    case 'download':
      return { type: 'download', text: `${sighting.name} (${sighting.state})` };
    case 'flood': {
      const [type, what] = FLOODS[sighting.domain];
      const text = `the page ${what} too fast, so up to ${formatDuration(FLOOD_PAUSE_MS)} of that is left out`;
      return { type, text, level: 'warning', shelf: 'problems' };
    }
    case 'backlog': {
      const text = "the link is down or behind, so the page's console and requests are left out until it catches up";
      return { type: 'console.skipped', text, level: 'warning', shelf: 'problems' };
    }
  }
}

function hasFailed({ status = 0, error }: { status?: number; error?: string }): boolean {
  return status >= 400 || (error !== undefined && error !== 'canceled');
}
