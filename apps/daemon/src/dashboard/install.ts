import { createHmac } from 'node:crypto';
import { DashboardLink } from '@tabhold/protocol/api/daemon';
import type { Shell } from '../host/shell.ts';

export function installDashboard({ api, home }: Shell): Record<never, never> {
  // Derived, so that a browser's history never holds the token, which runs code.
  const key = createHmac('sha256', home.token).update('dashboard').digest('base64url');
  api.app.get('/v1/dashboard', { schema: { response: { 200: DashboardLink } } }, (request) => ({
    url: `${request.protocol}://${request.host}/ui/#${key}`,
  }));
  return {};
}
