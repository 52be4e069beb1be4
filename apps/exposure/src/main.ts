// Runs first in the pages and workers of a session with exposed ports. CDP intercepts their requests, but cannot
// intercept a websocket or a service worker's update, answer with a stream, report an upload, or read a form's files
// from the disk. This script makes up for that.

import { PAGE_END, type PageConfig, type PageEnd } from '@tabhold/protocol/exposure';
import { EventSource } from 'eventsource';
import { limitForms } from './body-limit.ts';
import { Connections } from './connections.ts';
import { detachFormFiles } from './form-files.ts';
import { CarriedSocket } from './socket.ts';
import { standIn } from './stand-in.ts';
import { streamingFetch } from './streaming-fetch.ts';
import { watchUploads } from './uploads.ts';
import { checkWorkerUpdates } from './worker-updates.ts';

/** It may run again in the same document, with other ports. */
export function install(config: PageConfig): void {
  const key = Symbol.for(PAGE_END);
  const installed: PageEnd | undefined = Reflect.get(globalThis, key);
  if (installed) return installed.configure(config);
  // A worklet has no network.
  if (config.ports.length === 0 || typeof fetch === 'undefined') return;
  const connections = new Connections(config);
  Object.defineProperty(globalThis, key, { value: connections });

  const carriedFetch = streamingFetch(fetch, connections);
  globalThis.fetch = carriedFetch;
  standIn('WebSocket', (face, address, protocols?: string | string[]) => {
    const url = connections.exposedUrl(address);
    return url && new CarriedSocket(face, connections, url, protocols);
  });
  standIn('EventSource', (face, address, options?: EventSourceInit) => {
    const url = connections.exposedUrl(address);
    const source = url && new EventSource(url, { ...options, fetch: (from, init) => carriedFetch(from, init) });
    return source && Object.assign(source, { dispatchEvent: (event: Event) => face.dispatchEvent(event) });
  });
  detachFormFiles();
  limitForms(connections);
  watchUploads(connections);
  checkWorkerUpdates(connections);
}
