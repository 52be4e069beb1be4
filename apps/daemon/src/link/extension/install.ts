import type { ExtensionInfo } from '@tabhold/protocol/api/extension';
import type { BrowserView } from '@tabhold/protocol/api/status';
import { EXTENSION_ORIGIN, EXTENSION_PATH } from '@tabhold/protocol/extension/handshake';
import type { Core, Feature } from '../../core.ts';
import { Admission } from './admission.ts';
import { chooseBrowser } from './choice.ts';
import { ExtensionLink } from './extension-link.ts';
import { Pairings } from './pairings.ts';
import type { Peer } from './peer.ts';
import { Peers } from './peers.ts';
import { addExtensionRoutes, describeExtension } from './routes.ts';
import { followUsers } from './sharing.ts';

export function installExtension(core: Core): Feature & { info(): ExtensionInfo } {
  const { api, browsers, events, log, sessions, settings, store } = core;
  const pairings = new Pairings(store);
  const peers = new Peers(settings);

  const admission = new Admission(pairings, settings.heartbeatTimeout, {
    paired: (browserId) => events.record('extension.paired', { browserId }),
    admitted: (peer) => peers.add(peer),
    refused(cause, browserId) {
      // A refused extension tries again at every alarm, and would push everything else out of the history.
      if (browserId && peers.refused(browserId, cause)) events.record('extension.refused', { browserId, cause });
      else log.debug({ cause }, 'an extension was refused');
    },
  });
  api.upgrade(EXTENSION_PATH, (...upgrade) => admission.upgrade(...upgrade), {
    origin: (origin) => origin === EXTENSION_ORIGIN,
  });
  peers.on('connected', ({ pairingId: browserId, browser: { product, extensionVersion } }) => {
    events.record('extension.connected', { browserId, product, extensionVersion });
  });
  peers.on('disconnected', ({ pairingId: browserId }, report) => {
    events.record('extension.disconnected', { browserId, ...report });
  });

  browsers.useExtension(
    ({ pairingId }, { listener }) => new ExtensionLink(pairingId, peers, listener),
    async (wanted, signal) => ({
      kind: 'extension',
      pairingId: await chooseBrowser(pairings, peers, { wanted, signal, patienceMs: settings.waitForExtension }),
    }),
    () => peers.all().map(viewOf),
  );
  addExtensionRoutes(core, pairings, peers);
  followUsers(sessions, peers);

  return {
    info: () => describeExtension(pairings, peers),
    busy: () => peers.all().length > 0,
    stop: async ({ cause }) => peers.close(`the daemon is stopping: ${cause}`),
  };
}

/** A connected browser that has no session. */
function viewOf({ pairingId, browser, rttMs, lastSeen, socket }: Peer): BrowserView {
  const lastByteAgoMs = Math.round(performance.now() - lastSeen);
  const traffic = { rttMs, lastByteAgoMs, bytesIn: socket.bytesRead, bytesOut: socket.bytesWritten };
  return {
    id: pairingId,
    endpoint: 'extension',
    product: browser.product,
    state: 'ready',
    detail: null,
    link: { mode: 'extension', notice: null, ...traffic, drops: 0, resumes: 0 },
  };
}
