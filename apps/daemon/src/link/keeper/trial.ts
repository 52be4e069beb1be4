import { TabholdError } from '@tabhold/protocol/errors';
import type { Wire } from '../../dial/route.ts';
import type { LinkListener } from '../link.ts';
import { KeeperCarrier, type KeeperContext } from './keeper-carrier.ts';

const PROBE = { id: 1, method: 'Target.attachToBrowserTarget' };
const ignore = (): void => {};

/** Starts a keeper, passes one command through it and removes it. Resolves to why it can host no engine, or to null. */
export async function tryKeeper(wire: Wire, context: Omit<KeeperContext, 'listener'>): Promise<string | null> {
  const listener: LinkListener = { message: ignore, dropped: ignore, retryNow: ignore };
  const carrier = new KeeperCarrier({ ...context, listener }, { fallback: false });
  try {
    return await new Promise((resolve, reject) => {
      const probe = (): void => {
        // This fails with the wire's own account of its end.
        wire.onclose = () => void wire.call('Browser.getVersion').catch(reject);
        const lane = carrier.lanes?.open({ control: true, overflowed: ignore });
        lane?.send({ ...PROBE, sessionId: undefined, data: Buffer.from(JSON.stringify(PROBE)) });
      };
      listener.message = () =>
        carrier.lanes?.engines.check().then(
          () => resolve(null),
          (error: Error) => wire.open && resolve(error.message),
        );
      const lost = (cause: string): void =>
        reject(new TabholdError('browser_unavailable', `The keeper was lost: ${cause}.`));
      carrier.install(wire, new AbortController().signal, lost).then(probe, reject);
    });
  } finally {
    await carrier.remove(wire);
  }
}
