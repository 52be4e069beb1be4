import type { Check, DoctorReport, DoctorRequest } from '@tabhold/protocol/api/doctor';
import type { ExtensionInfo } from '@tabhold/protocol/api/extension';
import type { Called } from '@tabhold/protocol/caller';
import { skipped } from '@tabhold/protocol/checks';
import type { Logger } from 'pino';
import type { Browsers } from '../browsers/browsers.ts';
import type { Home } from '../host/home.ts';
import type { Settings } from '../host/settings.ts';
import type { ExecutorHealth } from '../runs/session-executor.ts';
import { type Events, MAX_EVENTS } from '../store/events.ts';
import { checkChromium } from './chromium.ts';
import { checkDatabase } from './database.ts';
import { checkDrops } from './drops.ts';
import { checkEndpoint } from './endpoint.ts';
import { checkExecutors, checkExtension } from './features.ts';
import { checkHosted } from './hosted.ts';
import { checkLinks } from './links.ts';
import { checkRelease } from './release.ts';

interface DoctorParts {
  home: Home;
  settings: Settings;
  log: Logger;
  browsers: Pick<Browsers, 'all' | 'debts'>;
  events: Pick<Events, 'list'>;
  executors: { health(): Promise<ExecutorHealth[]> };
  extension: { info(): ExtensionInfo };
}

/** The checks that need a daemon. The CLI adds those that must work without one. */
export class Doctor {
  #underWay = 0;

  constructor(private readonly parts: DoctorParts) {}

  busy(): boolean {
    return this.#underWay > 0;
  }

  async examine({ attach, headers = {}, caller }: Called<DoctorRequest>, signal: AbortSignal): Promise<DoctorReport> {
    this.#underWay++;
    const checking =
      attach === undefined
        ? checkDaemon(this.parts)
        : checkEndpoint({ endpoint: attach, headers, caller }, this.parts, signal);
    const checks = await checking.finally(() => this.#underWay--);
    if (attach !== undefined) checks.push(...checkHosted(attach, checks));
    return { ok: checks.every(({ status }) => status !== 'fail'), checks };
  }
}

async function checkDaemon({ home, settings, browsers, events, executors, extension }: DoctorParts): Promise<Check[]> {
  const database = checkDatabase(home.paths.database);
  const [chromium, links, health] = await Promise.all([
    checkChromium(settings.chromium),
    checkLinks(browsers.all()),
    executors.health(),
  ]);
  const linkEvents = database.status === 'ok' && events.list(MAX_EVENTS, ({ type }) => type.startsWith('link.'));
  const drops = linkEvents ? checkDrops(linkEvents, Date.now()) : skipped('drops', 'They are kept in the database.');
  return [
    chromium,
    database,
    ...links,
    ...browsers.debts.views().map(checkRelease),
    ...checkExecutors(health),
    ...checkExtension(extension.info()),
    drops,
  ];
}
