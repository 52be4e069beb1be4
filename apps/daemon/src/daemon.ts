/** Wires the daemon's parts together. */
import { CloseCode } from '@tabhold/protocol/close-codes';
import { installMetrics } from './api/metrics.ts';
import { addSessionRoutes } from './api/session-routes.ts';
import { addStatusRoutes } from './api/status-routes.ts';
import { addTabRoutes } from './api/tab-routes.ts';
import { Browsers } from './browsers/browsers.ts';
import type { Core, Feature } from './core.ts';
import { installDashboard } from './dashboard/install.ts';
import { installDoctor } from './doctor/install.ts';
import { installExecutors } from './executor/install.ts';
import { installFacade } from './facade/install.ts';
import { installPorts } from './facade/port/install.ts';
import type { Daemon, Shell } from './host/shell.ts';
import { installExtension } from './link/extension/install.ts';
import { installExpiry } from './sessions/expiry.ts';
import { installRawCdp } from './sessions/raw/install.ts';
import { Sessions } from './sessions/sessions.ts';
import { installSettings } from './sessions/settings/install.ts';
import { Events } from './store/events.ts';
import { Records } from './store/records.ts';

export function createDaemon(shell: Shell): Daemon {
  const { store, log, api } = shell;
  const records = new Records(store, log);
  const events = new Events(store, log);
  const browsers = new Browsers({ ...shell, records, events });
  const sessions = new Sessions(browsers, { records, events, daemonUrl: () => api.url });
  const core: Core = { ...shell, events, browsers, sessions };

  addStatusRoutes(core);
  addSessionRoutes(core);
  addTabRoutes(core);
  const executors = installExecutors(core);
  const extension = installExtension(core);
  const features: Feature[] = [
    installFacade(core),
    installPorts(core),
    installExpiry(core),
    installSettings(core),
    installRawCdp(core),
    executors,
    extension,
    installDoctor(core, { executors, extension }),
    installDashboard(core),
    installMetrics(core),
  ];

  return {
    async start(): Promise<void> {
      browsers.load();
      sessions.load();
      for (const feature of features) await feature.start?.();
      for (const browser of browsers.all()) {
        if (browser.tenants.size > 0) browser.wake();
        // Only a crash in the middle of making or ending a session leaves such a one.
        else browsers.releaseIfUnused(browser).catch((err) => log.error({ err }, 'a browser was not released'));
      }
    },

    busy: () => browsers.all().some(({ state }) => state === 'ready') || features.some((feature) => feature.busy?.()),

    async stop({ endSessions, cause }): Promise<void> {
      if (endSessions) {
        await Promise.allSettled(sessions.all().map((session) => sessions.end(session, { keepTabs: false, cause })));
      }
      await Promise.allSettled(features.map((feature) => feature.stop?.({ endSessions, cause })));
      const farewell = { code: CloseCode.daemonStopping, reason: `the daemon is stopping: ${cause}` };
      await sessions.close(farewell);
      await browsers.close(farewell);
    },
  };
}
