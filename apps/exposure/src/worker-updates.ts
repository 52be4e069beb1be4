import { FINISHED } from '@tabhold/protocol/exposure';
import type { Connections } from './connections.ts';

const CANNOT_UPDATE =
  'tabhold cannot update a service worker from an exposed port, and its scripts may have changed. Unregister it, or use a new context.';

/** The browser's check for a new version cannot reach an exposed port. If nothing has changed, it need not fail. */
export function checkWorkerUpdates(connections: Connections): void {
  const prototype = globalThis.ServiceWorkerRegistration?.prototype;
  if (!prototype) return;
  const check = (registration: ServiceWorkerRegistration, error: unknown): Promise<ServiceWorkerRegistration> =>
    new Promise((resolve, reject) => {
      const url = (registration.installing ?? registration.waiting ?? registration.active)?.scriptURL;
      if (!(error instanceof TypeError) || !url || !connections.exposedUrl(url)) return reject(error);
      connections.open({ type: 'checkWorker', url }, (message) => {
        if (message.type === 'closed' && message.code === FINISHED) resolve(registration);
        else reject(new TypeError(CANNOT_UPDATE, { cause: error }));
      });
    });
  prototype.update = new Proxy(prototype.update, {
    apply: (native, registration) => native.call(registration).catch((error) => check(registration, error)),
  });
}
