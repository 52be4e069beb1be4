import type { Step } from '@tabhold/protocol/cdp/state-commands';
import type { Method, Params } from '@tabhold/protocol/cdp/types';
import { BINDING } from '@tabhold/protocol/exposure';
import { GUARD_MARK } from '@tabhold/protocol/keeper/guards';
import { requestsToCarry } from '../exposure/exposure.ts';
import { asPatterns, requestsToCheck } from './domains.ts';
import type { PageSettings } from './values.ts';

const FULL_SPEED = { latency: 0, downloadThroughput: -1, uploadThroughput: -1 };

/** The commands that put each part of the settings in force. A part that is not set has none. */
export type Overrides = Record<
  'intercept' | 'headers' | 'blockRequests' | 'blockSockets' | 'viewport' | 'binding',
  Step[]
>;

export function overridesOf(settings: PageSettings): Overrides {
  const { viewport, pageHeaders: headers } = settings;
  const checked = requestsToCheck(settings);
  const hasPolicy = checked.length > 0;
  const patterns = [...checked, ...requestsToCarry(settings.expose)];
  const exposes = settings.expose.length > 0;
  const offline = asPatterns(settings, 'ws').map(({ urlPattern, block }) => ({
    ...FULL_SPEED,
    urlPattern,
    offline: block,
  }));
  const metrics = { width: 0, height: 0, ...viewport, deviceScaleFactor: 0, mobile: false };
  return {
    intercept: stepIf(patterns.length > 0, 'Fetch.enable', { patterns: [...patterns, { urlPattern: GUARD_MARK }] }),
    headers: stepIf(Object.keys(headers).length > 0, 'Network.setExtraHTTPHeaders', { headers }),
    // Interception misses what a page hands to a service worker, and all that a running shared worker sends.
    blockRequests: stepIf(hasPolicy, 'Network.setBlockedURLs', { urlPatterns: asPatterns(settings, 'http') }),
    // Neither of those stops a websocket.
    blockSockets: stepIf(hasPolicy, 'Network.emulateNetworkConditionsByRule', { matchedNetworkConditions: offline }),
    viewport: stepIf(viewport !== null, 'Emulation.setDeviceMetricsOverride', metrics),
    // Without the domain, a binding is not added to later documents.
    binding: [...stepIf(exposes, 'Runtime.enable'), ...stepIf(exposes, 'Runtime.addBinding', { name: BINDING })],
  };
}

/** Only the parts that keep a request from going where it should not. */
export function guardsOf(settings: PageSettings): Overrides {
  return { ...overridesOf(settings), headers: [], viewport: [], binding: [] };
}

export function stepIf<M extends Method>(wanted: boolean, method: M, params?: Params<M>): Step[] {
  return wanted ? [{ method, params: { ...params } }] : [];
}
