import { ReleaseRequest, ReleaseResult } from '@tabhold/protocol/api/status';
import type { Debts } from '../browsers/debts.ts';
import type { App } from '../server/server.ts';
import { described } from './described.ts';

export function addReleaseRoutes(app: App, debts: Debts): void {
  app.post(
    '/v1/browsers/release',
    described('Try now to release the browsers whose release has failed, or give one up', ReleaseResult, {
      body: ReleaseRequest,
    }),
    ({ body }) => debts.settle(body),
  );
}
