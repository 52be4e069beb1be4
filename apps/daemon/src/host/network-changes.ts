import { networkInterfaces } from 'node:os';
import { awake } from '@tabhold/protocol/time/awake';

/** Node is told of no change, so it has to look. */
const LOOK_EVERY_MS = 500;

const listeners = new Set<() => void>();
let stopWatching = (): void => {};

/** Tells of each wake, and each change of this machine's addresses, until the returned function is called. */
export function onNetworkChange(listener: () => void): () => void {
  if (listeners.size === 0) stopWatching = watch();
  listeners.add(listener);
  return () => {
    if (listeners.delete(listener) && listeners.size === 0) stopWatching();
  };
}

function watch(): () => void {
  let known = addresses();
  const tell = (): void => {
    known = addresses();
    for (const listener of [...listeners]) listener();
  };
  const timer = setInterval(() => addresses() !== known && tell(), LOOK_EVERY_MS).unref();
  const stopWakes = awake.onWake(tell);
  return () => {
    clearInterval(timer);
    stopWakes();
  };
}

/** Without link-local ones, which come and go with each container. */
function addresses(): string {
  try {
    return Object.values(networkInterfaces())
      .flatMap((all = []) => all.map(({ address }) => address))
      .filter((address) => !address.startsWith('fe80:'))
      .sort()
      .join();
  } catch {
    // Some sandboxes do not tell.
    return '';
  }
}
