import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { HTTP_STATUS, TabholdError } from '@tabhold/protocol/errors';
import { API_VERSION, Header } from '@tabhold/protocol/handshake';
import { BUILD, VERSION } from '@tabhold/protocol/version';
import {
  type FastifyBaseLogger,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  fastify,
  type RouteOptions,
} from 'fastify';
import { serializerCompiler, validatorCompiler, type ZodTypeProvider } from 'fastify-type-provider-zod';
import type { Logger } from 'pino';
import type { Home } from '../host/home.ts';
import type { Settings } from '../host/settings.ts';
import { explain, refuseUpgrade } from './failures.ts';
import { checkApiVersion, checkHost, checkOrigin, checkToken } from './guards.ts';
import { type Listener, listen } from './listener.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** For a route that holds no secret, or checks one of its own. Those under /cdp/ need not say so. */
    tokenFree?: boolean;
    /** For the OpenAPI description: by media type, an answer that is sent as it is. */
    raw?: Record<string, object>;
  }
}

const MAX_BODY_BYTES = 16 * 2 ** 20;
const FORBIDDEN = 403;

export type App = FastifyInstance<Server, IncomingMessage, ServerResponse, FastifyBaseLogger, ZodTypeProvider>;
/** What it throws or rejects with becomes the refusal. */
export type UpgradeHandler = (request: IncomingMessage, socket: Duplex, head: Buffer) => unknown;
export interface UpgradeOptions {
  /** Which values of `Origin` to accept, in place of the daemon's own. A request with none is always accepted. */
  origin?: (origin: string, isOwn: boolean) => boolean;
}

/** The daemon's one port. Every route needs the token unless it says otherwise. Add routes before `listen`. */
export class ApiServer {
  readonly app: App;
  readonly routes: RouteOptions[] = [];
  readonly #upgradesByPrefix = new Map<string, UpgradeOptions & { handler: UpgradeHandler }>();
  readonly #openResponses = new Set<ServerResponse>();
  readonly #hostNames: string[];
  #ready: Promise<void> = Promise.resolve();
  #state: { name: 'new' } | { name: 'listening' | 'closed'; listener: Listener } = { name: 'new' };

  constructor(
    private readonly home: Pick<Home, 'token' | 'instanceId'>,
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {
    this.#hostNames = [settings.host, ...settings.allowedHosts];
    this.app = fastify({
      bodyLimit: MAX_BODY_BYTES,
      exposeHeadRoutes: false,
      routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
      frameworkErrors: (error, _request, reply) => this.#fail(reply, explain(error, MAX_BODY_BYTES)),
      // Naming the compilers here keeps fastify from loading its own, which cost memory and start-up time.
      schemaController: {
        compilersFactory: {
          buildValidator: (() => validatorCompiler) as never,
          buildSerializer: (() => serializerCompiler) as never,
        },
      },
    }).withTypeProvider<ZodTypeProvider>();
    this.app.setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler);
    this.app.addHook('onRoute', (route) => void this.routes.push(route));
    this.app.addHook('onRequest', (request, reply, next) => {
      if (this.#admit(request, reply)) this.#ready.then(() => next(), next);
    });
    this.#readBodiesAsJson();
    this.#answerFailures();
    this.app.server.on('upgrade', (request, socket, head) => void this.#upgrade(request, socket, head));
  }

  /** Plain HTTP on loopback, such as `http://127.0.0.1:9339`. */
  get url(): string {
    if (this.#state.name === 'new') throw new Error('The API has no URL before it listens.');
    return this.#state.listener.url;
  }

  get openRequests(): number {
    return this.#openResponses.size;
  }

  /** Routes the websocket upgrades whose path starts with `prefix`. The handler checks its own secret. */
  upgrade(prefix: string, handler: UpgradeHandler, options: UpgradeOptions = {}): void {
    this.#upgradesByPrefix.set(prefix, { ...options, handler });
  }

  /** Resolves with the port, which for 0 is any free one. */
  async listen(port: number): Promise<number> {
    await this.app.ready();
    const listener = await listen(this.app.server, this.settings, port, this.log);
    this.#state = { name: 'listening', listener };
    return listener.port;
  }

  /** Keeps requests and upgrades waiting until `ready` settles. */
  holdUntil(ready: Promise<void>): void {
    this.#ready = ready;
  }

  /** Frees the port and refuses further requests. Those under way may finish. */
  close(): void {
    if (this.#state.name !== 'listening') return;
    this.#state.listener.close();
    this.#state = { ...this.#state, name: 'closed' };
  }

  /** Ends the streams that would go on for ever, and resolves when every answer is out. */
  async drain(): Promise<void> {
    const responses = [...this.#openResponses];
    for (const response of responses) if (response.headersSent) response.end();
    await Promise.allSettled(responses.map((response) => once(response, 'close')));
  }

  #admit(request: FastifyRequest, reply: FastifyReply): boolean {
    const { raw, routeOptions } = request;
    // The route's pattern, since percent-encoding can disguise the path that was sent.
    const route = routeOptions.url ?? request.url;
    const foreign = checkHost(raw, this.#hostNames) ?? checkOrigin(raw);
    const refusal =
      foreign ??
      (routeOptions.config.tokenFree || route.startsWith('/cdp/') ? null : checkToken(raw, this.home.token)) ??
      (route.startsWith('/v1/daemon') ? null : checkApiVersion(raw)) ??
      this.#checkOpen();
    if (refusal) {
      this.#fail(reply, refusal, foreign ? FORBIDDEN : undefined);
      return false;
    }
    this.#identify(reply.raw);
    this.#openResponses.add(reply.raw);
    const began = performance.now();
    reply.raw.once('close', () => {
      this.#openResponses.delete(reply.raw);
      const durationMs = Math.round(performance.now() - began);
      // Never the path itself: it may hold a session's secret.
      this.log.debug({ method: raw.method, route: routeOptions.url, status: reply.statusCode, durationMs }, 'request');
    });
    return true;
  }

  #checkOpen(): TabholdError | null {
    if (this.#state.name !== 'closed') return null;
    return new TabholdError('daemon_unreachable', 'The daemon is stopping. Nothing was done.', { fix: 'Try again.' });
  }

  #identify(response: ServerResponse): void {
    response.setHeader(Header.api, API_VERSION);
    response.setHeader(Header.version, VERSION);
    response.setHeader(Header.build, BUILD);
    response.setHeader(Header.instance, this.home.instanceId);
    response.setHeader('cache-control', 'no-store');
    response.setHeader('x-content-type-options', 'nosniff');
  }

  /** Whatever its declared type, so that a plain `curl -d` works. No body at all reads as `{}`. */
  #readBodiesAsJson(): void {
    const parseJson = this.app.getDefaultJsonParser('error', 'error');
    this.app.removeAllContentTypeParsers();
    this.app.addContentTypeParser<string>('*', { parseAs: 'string' }, (request, body, done) => {
      if (body === '') return done(null, {});
      parseJson(request, body, (error, value) => {
        const fix = 'Send one JSON object.';
        done(error && new TabholdError('usage', "The request's body is not valid JSON.", { fix }), value);
      });
    });
    this.app.addHook('preValidation', (request, _reply, next) => {
      if (request.body === undefined) request.body = {};
      next();
    });
  }

  #answerFailures(): void {
    this.app.setNotFoundHandler((request, reply) => {
      const message = `The daemon (tabhold ${VERSION}) has no such ${request.method} route.`;
      const fix = 'GET /v1/openapi.json lists its routes. After an upgrade, run `tabhold daemon restart`.';
      this.#fail(reply, new TabholdError('unsupported', message, { fix }), 404);
    });
    this.app.setErrorHandler((thrown, { routeOptions }, reply) => {
      const error = explain(thrown, routeOptions.bodyLimit);
      const callerLeft = reply.raw.destroyed && thrown instanceof Error && thrown.name === 'AbortError';
      if (HTTP_STATUS[error.code] === 500 && !callerLeft) {
        this.log.error({ err: thrown, route: routeOptions.url }, 'request failed');
      }
      this.#fail(reply, error);
    });
  }

  #fail(reply: FastifyReply, error: TabholdError, status: number = HTTP_STATUS[error.code]): void {
    this.#identify(reply.raw);
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    reply.code(status).type('application/json').send(JSON.stringify({ error }));
  }

  async #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    // Node takes its own listener off at an upgrade, and an error that nobody hears ends the process.
    socket.on('error', () => socket.destroy());
    const [prefix, route] = [...this.#upgradesByPrefix].find(([prefix]) => request.url?.startsWith(prefix)) ?? [];
    const foreign = checkHost(request, this.#hostNames) ?? checkOrigin(request, route?.origin);
    if (foreign) return refuseUpgrade(socket, foreign, FORBIDDEN);
    if (!route) {
      const fix = 'Connect to the URL that `tabhold session url` prints.';
      return refuseUpgrade(socket, new TabholdError('usage', 'There is no websocket at this path.', { fix }), 404);
    }
    const closed = this.#checkOpen();
    if (closed) return refuseUpgrade(socket, closed);
    try {
      await this.#ready;
      await route.handler(request, socket, head);
    } catch (thrown) {
      if (!(thrown instanceof TabholdError)) this.log.error({ err: thrown, route: prefix }, 'upgrade failed');
      refuseUpgrade(socket, TabholdError.from(thrown));
    }
  }
}
