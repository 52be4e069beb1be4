import { decodeCaller, type Variables } from '@tabhold/protocol/caller';
import { Header } from '@tabhold/protocol/handshake';
import type { FastifyReply, HTTPMethods } from 'fastify';
import { z } from 'zod';
import type { App } from '../server/server.ts';
import { abortOnDisconnect, JSON_LINES } from '../server/streaming.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';

const PARAMS = {
  session: z.string().describe('An id, a name, or - for the only session'),
  run: z.string(),
  id: z.string(),
  index: z.coerce.number().int().min(0),
};

/** What is checked and described. An answer is JSON, JSON `lines`, either of those, or `raw` by media type. */
interface Shapes<Body, Query, Answer> {
  body?: z.ZodType<Body>;
  query?: z.ZodType<Query>;
  answer?: z.ZodType<unknown, Answer>;
  lines?: z.ZodType;
  raw?: Record<string, object>;
  description?: string;
  bodyLimit?: number;
}

export interface Call<Body = unknown, Query = unknown> {
  body: Body;
  query: Query;
  /** Those that the path names. */
  params: z.infer<z.ZodObject<typeof PARAMS>>;
  reply: FastifyReply;
  /** What a client on this machine has told of its environment. */
  caller: Variables | undefined;
  /** The one that the path names. Throws if there is none. */
  readonly session: Session;
  /** Aborts when the caller goes away before it has its answer. */
  readonly signal: AbortSignal;
}

/** Adds a route to the API and to its OpenAPI description. Generated clients name a method by `id`, so it never changes. */
export type AddOperation = <Body, Query, Answer = unknown>(
  id: string,
  route: `${HTTPMethods} /${string}`,
  summary: string,
  shapes: Shapes<Body, Query, Answer>,
  handler: (call: Call<Body, Query>) => NoInfer<Answer> | Promise<NoInfer<Answer>> | undefined,
) => void;

export function operationsOf(app: App, sessions: Sessions): AddOperation {
  return (operationId, route, summary, { body, query, answer, lines, raw, description, bodyLimit }, handler) => {
    const [method = '', url = ''] = route.split(' ');
    const named = Object.entries(PARAMS).filter(([name]) => url.includes(`:${name}`));
    const params = named.length > 0 ? z.object(Object.fromEntries(named)) : undefined;
    const content = { [JSON_LINES]: { schema: lines }, ...(answer && { 'application/json': { schema: answer } }) };
    const success = lines ? { description: 'One JSON object a line', content } : answer;
    const parts = { params, body, querystring: query, response: success && { 200: success }, description };
    const schema = { operationId, summary, ...Object.fromEntries(Object.entries(parts).filter(([, part]) => part)) };
    app.route({
      method,
      url,
      schema,
      bodyLimit,
      config: { raw },
      handler(request, reply) {
        const { body, query, params }: Call<never, never> = request as never;
        const told = request.headers[Header.caller];
        const caller = typeof told === 'string' ? decodeCaller(told) : undefined;
        if (caller && params.session) sessionIfAny(sessions, params.session)?.browser.calledBy(caller);
        return handler({
          body,
          query,
          params,
          reply,
          caller,
          get session(): Session {
            return sessions.find(params.session);
          },
          get signal(): AbortSignal {
            return abortOnDisconnect(reply);
          },
        });
      },
    });
  };
}

/** The call's session, for a call that counts as a use of it, and so puts off its `--ttl`. */
export function inUse({ session }: Call): Session {
  session.touch();
  return session;
}

/** Some routes also answer for a session that has ended. */
function sessionIfAny(sessions: Sessions, name: string): Session | undefined {
  try {
    return sessions.find(name);
  } catch {
    return undefined;
  }
}
