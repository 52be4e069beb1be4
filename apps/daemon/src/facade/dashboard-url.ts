import { createHmac } from 'node:crypto';
import type { Session } from '../sessions/session.ts';

/** Derived, so that a browser's history never holds the token, with which anyone can run code here. */
export function dashboardKeyOf(token: string): string {
  return createHmac('sha256', token).update('dashboard').digest('base64url');
}

/** The dashboard, opened on a session once `/<target id>` is added. It holds the key. */
export function liveViewUrlOf(token: string, { cdpUrl, id }: Session): string {
  const { origin } = new URL(cdpUrl.replace(/^ws/, 'http'));
  return `${origin}/ui/#${dashboardKeyOf(token)}/${id}`;
}
