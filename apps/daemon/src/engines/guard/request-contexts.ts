import type { EndedContext, RequestContext } from '@tabhold/protocol/engine/requests';
import type { Message } from '../client-calls.ts';

const MAX_CONTEXTS = 10_000;
const FOLLOWED_OPTIONS = [
  'baseURL',
  'clientCertificates',
  'extraHTTPHeaders',
  'httpCredentials',
  'ignoreHTTPSErrors',
  'proxy',
  'userAgent',
];
/** The calls to a browser context that change one of those, with the parameter that has its value. */
const SETTERS = new Map([
  ['setExtraHTTPHeaders', { option: 'extraHTTPHeaders', parameter: 'headers' }],
  ['setHTTPCredentials', { option: 'httpCredentials', parameter: 'httpCredentials' }],
]);

const MAKES_CONTEXT = /^newContext(ForReuse)?$/;

export function setsOptions(method: string): boolean {
  return MAKES_CONTEXT.test(method) || SETTERS.has(method);
}

/**
 * The request context of each browser context. The engine gives only their guids. Their options say where a request goes
 * and with what, so those are taken from the client's own calls.
 */
export class RequestContexts {
  /** Each is here under the guids of its browser context, of itself, and of its own tracing. */
  readonly #byGuid = new Map<unknown, RequestContext>();
  /** A request context is announced just before its browser context, which is the first to tell whose it is. */
  #announced: { guid: unknown; tracingGuid: unknown } | undefined;

  constructor(private readonly userAgent: string) {}

  /** By its own guid, or that of its tracing. */
  find(guid: string): RequestContext | undefined {
    const context = this.#byGuid.get(guid);
    return context?.browserContextGuid === guid ? undefined : context;
  }

  /** Takes the params of each `__create__`. */
  created({ type, guid, initializer }: Message['params']): void {
    if (type === 'APIRequestContext') this.#announced = { guid, tracingGuid: initializer.tracing.guid };
    if (type !== 'BrowserContext') return;
    if (this.#byGuid.size >= 3 * MAX_CONTEXTS) throw new Error(`announced over ${MAX_CONTEXTS} contexts`);
    const request = this.#announced;
    if (!request || request.guid !== initializer.requestContext.guid) return;
    const context = {
      guid: String(request.guid),
      tracingGuid: request.tracingGuid === initializer.tracing.guid ? undefined : String(request.tracingGuid),
      browserContextGuid: String(guid),
      options: { userAgent: this.userAgent },
    };
    for (const key of keysOf(context)) this.#byGuid.set(key, context);
  }

  /** Takes a call for which `setsOptions` holds, once it has succeeded. */
  applied({ guid, method = '', params = {} }: Message, result: Message['result']): void {
    const setter = SETTERS.get(method);
    const context = this.#byGuid.get(setter ? guid : result.context.guid);
    if (!context) return;
    if (setter) context.options[setter.option] = params[setter.parameter];
    else context.options = Object.fromEntries(FOLLOWED_OPTIONS.map((name) => [name, params[name]]));
    context.options.userAgent ||= this.userAgent;
  }

  /** Takes the guid of each `__dispose__`. Returns the request context that has ended with it, if any. */
  disposed(guid: unknown): EndedContext | undefined {
    const context = this.#byGuid.get(guid);
    if (!context) return undefined;
    const isBrowserContextOpen = guid !== context.browserContextGuid;
    for (const key of keysOf(context)) this.#byGuid.delete(key);
    if (isBrowserContextOpen) this.#byGuid.set(context.browserContextGuid, context);
    return { ...context, isBrowserContextOpen };
  }
}

function keysOf({ guid, tracingGuid, browserContextGuid }: RequestContext): string[] {
  return [guid, browserContextGuid, ...(tracingGuid ? [tracingGuid] : [])];
}
