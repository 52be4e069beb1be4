// These run in a page, so each must stand alone.

import type { PageCalls } from '../page-calls.ts';

export const addFrame: PageCalls['addFrame'] = async ({ url }) => {
  if (document.readyState !== 'complete') await new Promise((loaded) => addEventListener('load', loaded));
  await new Promise((onload) => {
    document.body.append(Object.assign(document.createElement('iframe'), { src: url, onload }));
  });
};

// A timer would be slowed down in a tab that is in the background.
export const awaitTask: PageCalls['awaitTask'] = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
