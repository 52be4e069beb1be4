import { browserGuid } from '@tabhold/protocol/endpoint';
import type { Twin, Wire } from '../route.ts';
import type { OpenSocket } from '../wire/socket-wire.ts';
import type { Address } from './addresses.ts';
import { DialError } from './dial-error.ts';
import { type UpgradeOptions, upgrade } from './exchange.ts';
import { refusal } from './failures.ts';

/**
 * The way to another websocket beside the one at this address, if that costs nothing. Only a URL with the browser's
 * GUID is sure to lead to that browser and to start no other. One that discovery named on another host is a provider's.
 */
export function twinOf(
  address: Address,
  { timeoutMs, compress, tunnel, environment }: Omit<UpgradeOptions, 'signal'>,
  toWire: (socket: OpenSocket) => Wire,
): Twin | undefined {
  const needsPerson = (): boolean => tunnel !== undefined && !tunnel.spare;
  const guid = browserGuid(new URL(address.url).pathname);
  if (guid === null || address.namedBy || needsPerson()) return undefined;
  return async (signal, targetId) => {
    if (needsPerson()) {
      const fix = 'Wait for the link to be dialled in the usual way.';
      throw new DialError('login', 'endpoint_forbidden', 'Another login would need a person.', { fix });
    }
    const url = new URL(address.url);
    if (targetId)
      url.pathname = url.pathname.replace(/browser\/[^/]+\/?$/, () => `page/${encodeURIComponent(targetId)}`);
    const outcome = await upgrade(
      { ...address, url: url.href },
      { signal, timeoutMs, compress, environment, tunnel: tunnel?.spare },
    );
    if ('status' in outcome) throw refusal('upgrade', url, outcome);
    return toWire({ ...outcome, guid, isPage: targetId !== undefined });
  };
}
