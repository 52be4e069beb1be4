// Chromium reports an intercepted request with its whole body, twice, in one event. A huge one would hold up every
// client of the link, so it is refused before it leaves the page.

import type { Connections } from './connections.ts';

const MAX_BODY_BYTES = 32 * 2 ** 20;

export function checkBody(body: unknown): void {
  if (sizeOf(body) <= MAX_BODY_BYTES) return;
  throw new TypeError('tabhold did not send the request: a body for an exposed port is limited to 32 MiB.');
}

/** `fetch` and `XMLHttpRequest` check their own. */
export function limitForms(connections: Connections): void {
  // It runs after the form's own listeners, which may send the form another way.
  globalThis.addEventListener('submit', (event) => {
    const form = event.target;
    if (event.defaultPrevented || !(form instanceof HTMLFormElement)) return;
    if (!connections.exposedUrl(form.getAttribute('action') ?? '')) return;
    try {
      checkBody([...form.querySelectorAll('input')].flatMap(({ files }) => [...(files ?? [])]));
    } catch (error) {
      event.preventDefault();
      throw error;
    }
  });
}

function sizeOf(body: unknown): number {
  if (typeof body === 'string') return body.length;
  if (body instanceof Blob) return body.size;
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) return body.byteLength;
  const parts: unknown[] = body instanceof FormData ? [...body.values()] : Array.isArray(body) ? body : [];
  return parts.reduce((sum: number, part) => sum + sizeOf(part), 0);
}
