/** Builds the daemon's parts, and hands each what it uses. */
import type { Status } from '@tabhold/protocol/api/status';
import { CloseCode } from '@tabhold/protocol/close-codes';
import type { HomePaths } from '@tabhold/protocol/home';
import type { BrokerHost } from './browsers/broker-host.ts';
import { Browsers } from './browsers/browsers.ts';
import { answerVersion } from './browsers/known-version.ts';
import { Feed } from './dashboard/feed.ts';
import { RunPages } from './dashboard/run-pages.ts';
import { Doctor } from './doctor/doctor.ts';
import { Engines } from './engines/engines.ts';
import { followClients } from './exposure/clients.ts';
import { explainRefusals } from './exposure/refusals.ts';
import { PairedBrowsers } from './extension/paired-browsers.ts';
import { followUsers } from './extension/sharing.ts';
import { DebuggingPorts } from './facade/port/ports.ts';
import { addFileRules } from './files/files.ts';
import { Home } from './host/home.ts';
import { LiveSettings } from './host/live-settings.ts';
import { createLog } from './host/log.ts';
import { LogFile } from './host/log-file.ts';
import { addDaemonRoutes } from './http/daemon-routes.ts';
import { addDashboardRoutes } from './http/dashboard-routes.ts';
import { addExtensionRoutes } from './http/extension-routes.ts';
import { addFacadeRoutes } from './http/facade-routes.ts';
import { addLoginRoutes } from './http/login-routes.ts';
import { operationsOf } from './http/operations.ts';
import { addPlaywrightRoutes } from './http/playwright-routes.ts';
import { addRunRoutes } from './http/run-routes.ts';
import { addSessionRoutes } from './http/session-routes.ts';
import { addSettingsRoutes } from './http/settings-routes.ts';
import { addStatusRoutes } from './http/status-routes.ts';
import { addTabRoutes } from './http/tab-routes.ts';
import { addTimelineRoutes } from './http/timeline-routes.ts';
import { browserFetch } from './interception/browser-fetch.ts';
import { Logins } from './logins/logins.ts';
import { StartingLogins } from './logins/starting-logins.ts';
import { createMetrics } from './metrics/metrics.ts';
import { type DaemonLifecycle, DaemonProcess, type Lifecycle } from './process/daemon-process.ts';
import type { Lock } from './process/lock.ts';
import { SessionProxies } from './proxy/session-proxies.ts';
import { RawCdp } from './raw/raw-cdp.ts';
import { ReadAhead } from './read-ahead/read-ahead.ts';
import { AutoRestore } from './restore/auto-restore.ts';
import { DueTabs } from './restore/due-tabs.ts';
import { PostWatch } from './restore/post-watch.ts';
import { Restorer } from './restore/restorer.ts';
import { RunRecords } from './runs/run-records.ts';
import { Runs } from './runs/runs.ts';
import { ApiServer } from './server/server.ts';
import { endAll } from './sessions/end-all.ts';
import { SessionExpiry } from './sessions/expiry.ts';
import type { SessionFeature } from './sessions/feature.ts';
import { Sessions } from './sessions/sessions.ts';
import { statusOf } from './sessions/status.ts';
import { SessionSettings } from './settings/session-settings.ts';
import { Events } from './store/events.ts';
import { Records } from './store/records.ts';
import { Store } from './store/store.ts';
import { Timelines } from './timeline/timelines.ts';

export function createDaemon(
  paths: HomePaths,
  lock: Lock,
  { foreground, quiet }: { foreground: boolean; quiet: boolean },
): DaemonProcess {
  const liveSettings = new LiveSettings(paths.config, process.env);
  const settings = liveSettings.values;
  const home = new Home(paths);
  const logFile = new LogFile(paths.log, settings.logSize);
  if (!quiet) logFile.on('line', (line) => process.stderr.write(line));
  const log = createLog(logFile, settings.logLevel);
  const store = new Store(paths.database);
  const api = new ApiServer(home, settings, log);

  const records = new Records(store, log);
  const events = new Events(store, log);
  const extension = new PairedBrowsers({ store, events, log, settings });
  const addRules = (broker: BrokerHost): void => {
    logins.addRules(broker);
    addFileRules(broker, (id) => ({ folders: sessionSettings.valuesById(id).uploadDirs, stateFolder: home.dir }));
    followClients(broker);
    answerVersion(broker);
    interception.addRules(broker);
    explainRefusals(broker, (id) => sessionSettings.valuesById(id).expose);
  };
  const browsers = new Browsers({ features: [addRules], home, settings, log, records, events, extension });
  const sessions = new Sessions(browsers, { records, events, daemonUrl: () => api.url });
  const interception = browserFetch(sessions);
  const sessionSettings = new SessionSettings(sessions, store);
  const logins = new Logins(sessions, home.dir, log);
  const restorer = new Restorer(sessions, browsers, logins);
  followUsers(sessions, extension.connections);
  const engines = new Engines(sessions, home.dir, (session) => sessionSettings.valuesOf(session));
  const executors = new Runs({
    notesOn: (...run) => timelines.notesOn(...run),
    sessions,
    store,
    settings,
    log,
    engines,
    stateFolder: home.dir,
    token: home.token,
  });
  const timelines: Timelines = new Timelines({ sessions, events, runs: executors, store, log });
  const readAhead = new ReadAhead(sessions, home.dir, log);
  const status = (): Status => statusOf(api.url, browsers, sessions, (session) => readAhead.viewOf(session));
  const runRecords = new RunRecords(store);
  const feed = new Feed({ status, browsers, sessions, events, runs: runRecords });
  const runPages = new RunPages(runRecords, executors, timelines);
  const doctor = new Doctor({ home, settings, log, browsers, events, executors, extension });

  const add = operationsOf(api.app, sessions);
  const metrics = createMetrics(browsers, sessions, events);
  addStatusRoutes(add, { status, sessions, events, metrics, browsers });
  addSessionRoutes(add, sessions, executors.ended);
  addLoginRoutes(add, logins, restorer);
  addTabRoutes(add, new RawCdp(store));
  addSettingsRoutes(add, sessionSettings, timelines);
  addTimelineRoutes(add, timelines);
  addExtensionRoutes(add, api, sessions, extension);
  addRunRoutes(add, executors);
  addFacadeRoutes(api, sessions, settings);
  addPlaywrightRoutes(add, api, { token: home.token, sessions, engines, settings });

  // Each starts once stored sessions are loaded, and stops while their bridges are still open. Sessions ask them in
  // this order.
  const features: (Partial<Lifecycle> & SessionFeature)[] = [
    // What must hold from a tab's first request comes before all that loads one. First the sign-in to a proxy.
    new SessionProxies(sessions, (session) => sessionSettings.valuesOf(session)),
    interception,
    sessionSettings,
    logins,
    // With `--reuse`, a session has a browser again before it is given logins.
    restorer,
    // The timeline records the loading of saved tabs.
    timelines,
    new StartingLogins(sessions, logins, sessionSettings),
    readAhead,
    // Only a session that has its logins is opened to clients.
    new DebuggingPorts(sessions, settings),
    new SessionExpiry({ sessions, settings, log, hasRun: (session) => executors.queueOf(session).length > 0 }),
    new PostWatch(sessions),
    new DueTabs(sessions, logins),
    new AutoRestore(sessions, restorer, settings),
    engines,
    executors,
    extension,
    doctor,
    feed,
    addDashboardRoutes(add, api, { token: home.token, settings, feed, sessions, runs: runPages, timelines }),
  ];

  const lifecycle: DaemonLifecycle = {
    async start(): Promise<void> {
      browsers.load();
      sessions.load(features);
      timelines.load();
      for (const feature of features) await feature.start?.();
      browsers.wake();
    },

    busy: () =>
      browsers.debts.busy() ||
      sessions.leftovers.busy() ||
      browsers.all().some(({ state }) => state === 'ready') ||
      sessions.all().some(({ clients }) => clients > 0) ||
      features.some((feature) => feature.busy?.()),

    work: () => ({
      clients: sessions.all().reduce((sum, { clients }) => sum + clients, 0),
      runs: executors.unfinished,
    }),

    endSessions: (cause) => endAll(sessions, cause),

    async stop({ endSessions, holdGuards = false, cause }): Promise<string[]> {
      await Promise.allSettled(features.map((feature) => feature.stop?.({ endSessions, cause })));
      const closeReason = { code: CloseCode.daemonStopping, reason: `the daemon is stopping: ${cause}` };
      // In one go with the next line, so that no keeper hears the guards' clients leave.
      const unguarded = sessionSettings.leave(holdGuards);
      await sessions.close(closeReason);
      const unreleased = await browsers.close(closeReason);
      timelines.close();
      return [...unreleased, ...(await unguarded)];
    },
  };
  const daemon = new DaemonProcess({ lock, foreground, home, settings, log, store, api, lifecycle });
  addDaemonRoutes(add, api, { daemon, liveSettings, log, logFile, doctor });
  return daemon;
}
