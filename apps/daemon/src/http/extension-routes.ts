import { ExtensionInfo, PairingLink, Unpaired } from '@tabhold/protocol/api/extension';
import { EXTENSION_ORIGIN, EXTENSION_PATH, pairingUrl } from '@tabhold/protocol/extension/handshake';
import type { PairedBrowsers } from '../extension/paired-browsers.ts';
import type { ApiServer } from '../server/server.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { AddOperation } from './operations.ts';

export function addExtensionRoutes(
  add: AddOperation,
  api: ApiServer,
  sessions: Sessions,
  extension: PairedBrowsers,
): void {
  api.upgrade(EXTENSION_PATH, (...upgrade) => extension.admission.upgrade(...upgrade), {
    origin: (origin) => origin === EXTENSION_ORIGIN,
  });

  add('getExtension', 'GET /v1/extension', 'List the paired browsers', { answer: ExtensionInfo }, () =>
    extension.info(),
  );

  const pair = 'Make a one-time link that pairs a browser';
  add('createPairing', 'POST /v1/extension/pairings', pair, { answer: PairingLink }, () => {
    const { id, key, expiresAt } = extension.pairings.invite(Date.now());
    const url = pairingUrl({ address: new URL(api.url).host, id, key });
    return { url, expiresAt: new Date(expiresAt).toISOString(), path: extension.folder };
  });

  const unpair = 'Unpair a browser and end its sessions';
  add('removePairing', 'DELETE /v1/extension/pairings/:id', unpair, { answer: Unpaired }, ({ params }) =>
    extension.unpair(params.id, sessions),
  );
}
