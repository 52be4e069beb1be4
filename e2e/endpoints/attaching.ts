import { expect } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { defer } from '../support/cleanup.ts';
import type { Environment } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { createTabhold, type Settings, type Tabhold } from '../support/tabhold.ts';

/** A running daemon for which every *.test name is loopback, and no other name exists. */
export async function startDaemon(settings: Settings = {}, env: Environment = {}): Promise<Tabhold> {
  const names = `--require ${JSON.stringify(repoPath('e2e/endpoints/names.cjs'))}`;
  const tabhold = await createTabhold(settings, { NODE_OPTIONS: names, ...env });
  await tabhold.text('daemon', 'start');
  return tabhold;
}

/** A session that ends with the test. */
export async function attach(tabhold: Tabhold, endpoint: string, options: object = {}): Promise<any> {
  const session = await tabhold.api('POST', '/v1/sessions', { attach: endpoint, ...options });
  defer(() => tabhold.fetch('DELETE', `/v1/sessions/${session.id}`));
  return session;
}

/** The error of an attempt that must fail. */
export async function failureOf(tabhold: Tabhold, endpoint: string, options: object = {}): Promise<any> {
  const { error } = await (await tabhold.fetch('POST', '/v1/sessions', { attach: endpoint, ...options })).json();
  expect(error?.fix).toBeTypeOf('string');
  return error;
}

/** Connects a client to the session, and returns a function that runs a script in its first tab. */
export async function clientOf(session: any): Promise<(expression: string) => Promise<any>> {
  const cdp = await connectCdp(session.cdpUrl);
  return (expression) => cdp.evaluate(session.tabs[0].targetId, expression);
}

export async function expectWorking(session: any): Promise<void> {
  expect(await (await clientOf(session))('6 * 7')).toBe(42);
}

export async function browserOf(tabhold: Tabhold, session: any): Promise<any> {
  return (await tabhold.status()).browsers.find(({ id }: any) => id === session.browserId);
}
