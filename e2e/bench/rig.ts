import { startChromium } from '../support/chromium.ts';
import { connectPlaywright } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { createTabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { allowInspector, profileBrowser, profileDaemon } from './inspector.ts';
import { options } from './options.ts';

export const MODES = ['direct', 'keeper'] as const;
export type Mode = (typeof MODES)[number];

export async function startDaemon(label: string) {
  const tabhold = await createTabhold();
  await allowInspector(tabhold);
  await tabhold.text('daemon', 'start');
  if (options.profile) await profileDaemon(tabhold, label);
  return tabhold;
}

/**
 * A browser of its own, since a client connected straight to a shared one would attach to its rivals' tabs. With
 * `linked` there is a link to it, which starts out fast.
 */
async function startBrowser(label: string, linked: boolean) {
  const chromium = await startChromium({ stock: true });
  if (options.profile) await profileBrowser(chromium, label);
  const link = linked ? await startLink(chromium) : undefined;
  return { chromium, link, endpoint: (link ?? chromium).url };
}

export async function straightRig({ linked = false } = {}) {
  const browser = await startBrowser('straight', linked);
  return { ...browser, cdpUrl: browser.link?.via(browser.chromium.wsUrl) ?? browser.chromium.wsUrl };
}

export async function tabholdRig(mode: Mode, { linked = false, pipelineInput = false } = {}) {
  const browser = await startBrowser(`${mode} link`, linked);
  const tabhold = await startDaemon(`${mode} link`);
  const newSession = () => tabhold.api('POST', '/v1/sessions', { attach: browser.endpoint, link: mode, pipelineInput });
  const session = await newSession();
  // The engine's code crosses once, in the background, and is no part of what a row measures.
  const view = () => tabhold.api('GET', `/v1/sessions/${session.id}`);
  if (mode === 'keeper') await until('the engine', async () => (await view()).engine.why === 'the link has a keeper');
  return { ...browser, tabhold, newSession, session, cdpUrl: session.cdpUrl };
}

/** The rig with a Playwright client, on a tab that the client opened. */
export async function withPage<Rig extends { cdpUrl: string }>(starting: Promise<Rig>) {
  const rig = await starting;
  const { context } = await connectPlaywright(rig.cdpUrl);
  context.setDefaultTimeout(120_000);
  return { ...rig, page: await context.newPage() };
}

/** For rows that count bytes: small messages are compressed only once the daemon has found the link to be slow. */
export async function slowDown({ link, tabhold }, rttMs: number): Promise<void> {
  link.shape({ delayMs: rttMs / 2 });
  const knownRtt = async () => (await tabhold.api('GET', '/v1/status')).browsers[0].link.rttMs;
  await until('a slow ping', async () => (await knownRtt()) >= rttMs);
}
