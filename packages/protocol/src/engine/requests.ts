/**
 * A client's Node-side requests never go to an engine in the browser. A *request engine* makes them, in a child of the
 * daemon: the same version of Playwright, with request contexts and no browser. Where another engine sends CDP, it sends
 * calls of Playwright's protocol to the client's own engine, for cookies and to fulfil a route.
 */

/** The ids of those calls start with this. */
export const ONWARD_ID = 'tabhold-request@';

/** From the daemon, before each call to a request context. Its params are a `RequestContext`. */
export const DESCRIBE_CONTEXT = '__describeContext__';
/** From the daemon, when a request context is disposed of, and when its browser context is. Its params are an `EndedContext`. */
export const END_CONTEXT = '__endContext__';

/** The guids are those that the client knows. */
export interface RequestContext {
  guid: string;
  /** Undefined in the versions of Playwright in which it has no tracing of its own. */
  tracingGuid: string | undefined;
  browserContextGuid: string;
  /** Those of the browser context's options that requests follow, as the client gave them. */
  options: Record<string, unknown>;
}

export interface EndedContext extends RequestContext {
  /** Playwright lets the requests that are under way go on until the browser context closes. */
  isBrowserContextOpen: boolean;
  reason?: string;
}

/**
 * Pages get client certificates from a proxy on the client's machine. An executor names it as one more certificate, whose
 * origin starts with this: Playwright would drop a parameter of our own.
 */
export const CERTIFICATE_PROXY = 'socks5://';

/** The params of a `fetchResponseBody` by which an executor moves a large body in pieces. */
export interface BodyPieceCall {
  /** With `append`, a name of the executor's own, which a later `fetch` has in place of the bytes. */
  fetchUid: string;
  /** In base64. */
  append?: string;
  /** Asks for the piece that starts here. */
  from?: number;
}
