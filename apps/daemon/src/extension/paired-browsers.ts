import { once } from 'node:events';
import { join } from 'node:path';
import type { ExtensionInfo, Unpaired } from '@tabhold/protocol/api/extension';
import type { BrowserView } from '@tabhold/protocol/api/status';
import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import { ExtensionClose } from '@tabhold/protocol/extension/handshake';
import type { Logger } from 'pino';
import type { ExtensionBackend } from '../browsers/browsers.ts';
import type { Settings } from '../host/settings.ts';
import type { Link, LinkListener } from '../link/link.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Events } from '../store/events.ts';
import type { ExtensionSource } from '../store/source.ts';
import type { Store } from '../store/store.ts';
import { Admission } from './admission.ts';
import { ExtensionConnections } from './connections.ts';
import { ExtensionLink, notConnected } from './extension-link.ts';
import { Pairings } from './pairings.ts';
import { sessionsOn } from './sharing.ts';

/** The browsers that are reached through the extension: which are paired, which are connected, and links to them. */
export class PairedBrowsers implements ExtensionBackend {
  /** The extension's files, which lie beside the daemon's bundle. */
  readonly folder = join(__dirname, 'extension');
  readonly pairings: Pairings;
  readonly connections: ExtensionConnections;
  readonly admission: Admission;
  readonly #events: Events;
  readonly #patienceMs: number;

  constructor({ store, events, log, settings }: { store: Store; events: Events; log: Logger; settings: Settings }) {
    this.#events = events;
    this.#patienceMs = settings.waitForExtension;
    this.pairings = new Pairings(store);
    this.connections = new ExtensionConnections(settings)
      .on('connected', ({ pairingId: browserId, browser: { product, extensionVersion } }) => {
        events.record('extension.connected', { browserId, product, extensionVersion });
      })
      .on('disconnected', ({ pairingId: browserId }, report) => {
        events.record('extension.disconnected', { browserId, ...report });
      });
    this.admission = new Admission(this.pairings, settings.heartbeatTimeout, {
      paired: (browserId) => events.record('extension.paired', { browserId }),
      admitted: (connection) => this.connections.add(connection),
      refused: (cause, browserId) => {
        // A refused extension tries again twice a minute, and would push everything else out of the history.
        const isNews = browserId && this.connections.refused(browserId, cause);
        if (isNews) events.record('extension.refused', { browserId, cause });
        else log.debug({ cause }, 'an extension was refused');
      },
    });
  }

  createLink({ pairingId }: ExtensionSource, { listener }: { listener: LinkListener }): Link {
    return new ExtensionLink(pairingId, this.connections, listener);
  }

  /** The paired browser for a new session, once its extension is connected. `wanted` is what `--browser` said. */
  async choose(wanted: string | undefined, signal: AbortSignal): Promise<ExtensionSource> {
    const { pairings, connections } = this;
    const deadline = AbortSignal.timeout(Math.ceil(this.#patienceMs));
    for (;;) {
      signal.throwIfAborted();
      const pairingId = pairings.pick(wanted)?.id;
      if (pairingId && connections.get(pairingId)) return { kind: 'extension', pairingId };
      // With none paired, waiting helps only if somebody may be about to open a pairing link.
      if (!pairingId && (deadline.aborted || pairings.openInvitations(Date.now()).length === 0)) {
        throw new TabholdError('no_extension', 'No browser is paired with the daemon.', {
          fix: 'Load the folder from `tabhold extension path` at chrome://extensions, then run `tabhold extension pair`.',
        });
      }
      const late = `did not connect in ${formatDuration(this.#patienceMs)} (waitForExtension)`;
      if (pairingId && deadline.aborted) throw notConnected(pairingId, connections, late);
      await once(connections, 'connected', { signal: AbortSignal.any([signal, deadline]) }).catch(() => {});
    }
  }

  connected(): BrowserView[] {
    return this.connections.all().map(({ pairingId: id, browser: { product }, rttMs, socket }) => {
      const lastByteAgoMs = this.connections.presence(id).lastSeenAgoMs;
      const traffic = { rttMs, lastByteAgoMs, bytesIn: socket.bytesRead, bytesOut: socket.bytesWritten };
      const link = { mode: 'extension', notice: null, ...traffic, drops: 0, resumes: 0 } as const;
      return { id, endpoint: 'extension', product, state: 'ready', detail: null, link };
    });
  }

  info(): ExtensionInfo {
    const browsers = this.pairings.all().map(({ id, product, extensionVersion, pairedAt }) => ({
      id,
      product,
      extensionVersion,
      pairedAt: new Date(pairedAt).toISOString(),
      connected: this.connections.get(id) !== undefined,
      ...this.connections.presence(id),
    }));
    return { path: this.folder, browsers };
  }

  /** Forgets a browser and ends its sessions. Their tabs stay open. */
  async unpair(id: string, sessions: Sessions): Promise<Unpaired> {
    this.pairings.pick(id);
    this.pairings.remove(id);
    const cause = 'the browser was unpaired';
    const ended = await Promise.all(
      sessionsOn(sessions, id).map((session) => sessions.end(session, { keepTabs: true, cause })),
    ).finally(() => this.connections.get(id)?.close(ExtensionClose.unpaired, cause));
    await sessions.leftovers.giveUp(({ record: { source } }) => source.kind === 'extension' && source.pairingId === id);
    this.#events.record('extension.unpaired', { browserId: id });
    return { id, endedSessions: ended.map(({ id }) => id) };
  }

  busy(): boolean {
    return this.connections.all().length > 0;
  }

  async stop({ cause }: { cause: string }): Promise<void> {
    this.connections.close(`the daemon is stopping: ${cause}`);
  }
}
