import { createHash, randomBytes } from 'node:crypto';
import { unescape as unescapeUrl } from 'node:querystring';
import { Recent } from '@tabhold/protocol/recent';
import type { Answer, Outgoing } from './upstream.ts';

const MAX_ORIGINS = 1000;
/** A client may give a wrong password each time that it is asked. */
const MAX_ATTEMPTS = 5;
const HASHES_BY_ALGORITHM = new Map([
  ['md5', 'md5'],
  ['sha-256', 'sha256'],
]);

export interface Identity {
  username: string;
  password: string;
}

export interface Challenge {
  scheme: 'basic' | 'digest';
  params: Record<string, string | undefined>;
}

interface SignIn {
  identity: Identity;
  challenge: Challenge;
  /** Requests below it are signed unasked. */
  folder: string;
  uses: number;
}

/** HTTP authentication. A browser keeps what has worked for each context and origin, and so does this. */
export class Passwords {
  readonly #signIns = new Recent<SignIn>(MAX_ORIGINS);

  /** Sends the request, and again with each password that there is for the server's challenge. */
  async send(
    contextId: string | undefined,
    request: Outgoing,
    send: (request: Outgoing) => Promise<Answer>,
    ask: (challenge: Challenge) => Promise<Identity | undefined>,
  ): Promise<Answer> {
    const { url } = request;
    const key = keyOf(contextId, url);
    const known = this.#signIns.get(key);
    let signIn = request.headers.authorization === undefined ? this.#covering(contextId, url) : undefined;
    const inUrl = identityIn(url);
    const refused = new Set<Identity>();
    for (let attempt = 0; ; attempt++) {
      const signed = signIn && { authorization: authorization(signIn, request.method, url) };
      const answer = await send({ ...request, headers: { ...request.headers, ...signed } });
      if (answer.status !== 401) {
        if (signIn) this.#signIns.set(key, signIn);
        return answer;
      }
      const challenge = attempt < MAX_ATTEMPTS ? challengeOf(answer) : undefined;
      if (!challenge) return answer;
      // A Digest that was sent unasked may only have had an old nonce.
      if (signIn && (attempt > 0 || challenge.scheme === 'basic')) refused.add(signIn.identity);
      const ofRealm = known?.challenge.params.realm === challenge.params.realm ? known?.identity : undefined;
      // Its body may fail while a client is asked, and nobody reads it yet.
      answer.body.on('error', () => {});
      const identity = [inUrl, ofRealm].find((one) => one && !refused.has(one)) ?? (await ask(challenge));
      if (!identity) return answer;
      answer.body.destroy();
      signIn = { identity, challenge, folder: url.pathname.replace(/[^/]*$/, ''), uses: 0 };
    }
  }

  /** For a request that cannot be sent twice. */
  headersFor(contextId: string | undefined, url: URL): Record<string, string> {
    const signIn = this.#covering(contextId, url);
    return signIn ? { authorization: authorization(signIn, 'GET', url) } : {};
  }

  forget(contextId: string | undefined, url: URL): void {
    this.#signIns.delete(keyOf(contextId, url));
  }

  #covering(contextId: string | undefined, url: URL): SignIn | undefined {
    const signIn = this.#signIns.get(keyOf(contextId, url));
    return signIn && url.pathname.startsWith(signIn.folder) ? signIn : undefined;
  }
}

function keyOf(contextId: string | undefined, { origin }: URL): string {
  return `${contextId} ${origin}`;
}

function identityIn({ username, password }: URL): Identity | undefined {
  return username || password ? { username: unescapeUrl(username), password: unescapeUrl(password) } : undefined;
}

/** The strongest that can be answered. */
function challengeOf({ headers }: Answer): Challenge | undefined {
  const offers: { scheme: string; params: Challenge['params'] }[] = [];
  const parts = (headers['www-authenticate'] ?? '').matchAll(/([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g);
  for (const [, name = '', quoted, bare] of parts) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value === undefined) offers.push({ scheme: name.toLowerCase(), params: {} });
    else Object.assign(offers.at(-1)?.params ?? {}, { [name.toLowerCase()]: value });
  }
  const digest = offers.find(({ scheme, params }) => scheme === 'digest' && hashOf(params));
  return (digest ?? offers.find(({ scheme }) => scheme === 'basic')) as Challenge | undefined;
}

function hashOf({ algorithm = 'md5' }: Challenge['params']): string | undefined {
  return HASHES_BY_ALGORITHM.get(algorithm.toLowerCase().replace(/-sess$/, ''));
}

/** By RFC 7617 or RFC 7616. Each character of a header is one byte. */
function authorization(signIn: SignIn, method: string, url: URL): string {
  const { identity, challenge } = signIn;
  const username = Buffer.from(identity.username).toString('latin1');
  const password = Buffer.from(identity.password).toString('latin1');
  if (challenge.scheme === 'basic') return `Basic ${btoa(`${username}:${password}`)}`;

  const { realm = '', nonce = '', opaque, algorithm, qop } = challenge.params;
  const hash = (...parts: string[]): string =>
    createHash(hashOf(challenge.params) ?? 'md5')
      .update(parts.join(':'), 'latin1')
      .digest('hex');
  const uri = url.pathname + url.search;
  const cnonce = randomBytes(8).toString('hex');
  const nc = (++signIn.uses).toString(16).padStart(8, '0');
  const user = hash(username, realm, password);
  const secret = /-sess$/i.test(algorithm ?? '') ? hash(user, nonce, cnonce) : user;
  const response = hash(secret, nonce, ...(qop ? [nc, cnonce, 'auth'] : []), hash(method, uri));
  const quoted = Object.entries({ username, realm, nonce, uri, response, opaque, cnonce: qop && cnonce }).flatMap(
    ([name, value]) => (value === undefined ? [] : `${name}="${value.replace(/["\\]/g, '\\$&')}"`),
  );
  const bare = [algorithm && `algorithm=${algorithm}`, qop && `qop=auth, nc=${nc}`].filter(Boolean);
  return `Digest ${[...quoted, ...bare].join(', ')}`;
}
