// Node's globals, which have to be there before any other module loads. Beside the daemon they replace the real ones,
// so that an engine behaves the same in both places.

import { leaveOutSleep, startAwakeClock } from '@tabhold/protocol/time/node-time';
import { Buffer } from 'buffer/';
import process from 'process/browser';

type Work = (...args: unknown[]) => void;

// Beside the daemon, Playwright's timeouts would otherwise run out while the machine sleeps.
if ('process' in globalThis) leaveOutSleep(startAwakeClock());

// A timer would do, but a browser holds nested ones to 4 ms, and Playwright yields many times in each call.
const turns = new MessageChannel();
const due: (() => void)[] = [];
turns.port1.onmessage = () => due.shift()?.();

function setImmediate(work: Work, ...args: unknown[]): void {
  due.push(() => work(...args));
  turns.port2.postMessage(0);
}

// The library does not know this name, though its base64 reads both alphabets.
const from = Buffer.from.bind(Buffer) as (value: unknown, encoding: unknown, length: unknown) => Buffer;
Object.assign(Buffer, {
  from: (value: unknown, encoding: unknown, length: unknown) =>
    from(value, encoding === 'base64url' ? 'base64' : encoding, length),
});

// A library that was bundled for browsers, such as the one that writes PNGs, brings its own copy of the class.
Object.defineProperty(Buffer, Symbol.hasInstance, { value: Buffer.isBuffer });

// Chromium words the failure in its own way, and takes a host with spaces in it, which Node refuses.
const strictUrl = new Proxy(URL, {
  construct(Native, args, made): URL {
    let url: URL | undefined;
    try {
      url = Reflect.construct(Native, args, made);
    } catch {}
    if (url && !(url.host.includes('%') && /^(http|ws)s?:/.test(url.protocol))) return url;
    throw Object.assign(new TypeError('Invalid URL'), { code: 'ERR_INVALID_URL' });
  },
});

Object.assign(process, {
  platform: 'linux',
  arch: 'x64',
  version: 'v20.0.0',
  versions: { node: '20.0.0' },
  stdout: {},
  stderr: {},
  nextTick: (work: Work, ...args: unknown[]) => queueMicrotask(() => work(...args)),
});
Object.assign(globalThis, { Buffer, process, setImmediate, URL: strictUrl, global: globalThis });

// These would get round the session's domain policy.
for (const name of ['fetch', 'XMLHttpRequest', 'WebSocket', 'EventSource', 'WebTransport', 'importScripts', 'Worker']) {
  Object.defineProperty(globalThis, name, { value: undefined });
}
