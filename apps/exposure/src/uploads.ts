import { checkBody } from './body-limit.ts';
import type { Connections } from './connections.ts';

/**
 * Limits the body of an `XMLHttpRequest`, and reports its upload. Chromium does not for a request that the daemon
 * answers. The head of the response shows that the upload is done.
 */
export function watchUploads(connections: Connections): void {
  const Native = globalThis.XMLHttpRequest;
  if (!Native) return;
  const uploads = new WeakMap<XMLHttpRequest, { hasEvents: boolean; total?: number }>();
  const report = (request: XMLHttpRequest): void => {
    const { total } = uploads.get(request) ?? {};
    if (total === undefined || request.readyState < Native.HEADERS_RECEIVED || request.status === 0) return;
    uploads.delete(request);
    for (const type of ['progress', 'load', 'loadend'])
      request.upload.dispatchEvent(new ProgressEvent(type, { lengthComputable: true, loaded: total, total }));
  };

  const { prototype } = Native;
  prototype.open = new Proxy(prototype.open, {
    apply(native, request, args): void {
      Reflect.apply(native, request, args);
      const hasEvents = !/^(GET|HEAD)$/i.test(args[0]) && (args.length < 3 || Boolean(args[2]));
      if (connections.exposedUrl(args[1])) uploads.set(request, { hasEvents });
      else uploads.delete(request);
    },
  });
  prototype.send = new Proxy(prototype.send, {
    apply(native, request, [body]): void {
      const upload = uploads.get(request);
      if (upload) checkBody(body);
      Reflect.apply(native, request, [body]);
      if (!upload?.hasEvents || body === undefined || body === null) return;
      const text = globalThis.Document && body instanceof Document && new XMLSerializer().serializeToString(body);
      void new Response(text || body).blob().then(
        ({ size }) => {
          if (size > 0) upload.total = size;
          report(request);
        },
        () => {},
      );
    },
  });
  // Listeners run in the order in which they were added, and the page must hear of the upload first.
  globalThis.XMLHttpRequest = prototype.constructor = new Proxy(Native, {
    construct(_, args, Class): XMLHttpRequest {
      const request: XMLHttpRequest = Reflect.construct(Native, args, Class);
      request.addEventListener('readystatechange', () => report(request));
      return request;
    },
  });
}
