// The parts of `crypto` that Playwright's server half uses. It needs them to be synchronous, which WebCrypto is not.

import { p256 } from '@noble/curves/nist.js';
import { sha1 } from '@noble/hashes/legacy.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { notInEngine, partly } from './absent.ts';

// The keys are those of virtual passkeys. In DER, a P-256 key is its bytes behind a fixed head.
const ALGORITHM = '301306072a8648ce3d020106082a8648ce3d030107';
const SPKI_HEAD = `3059${ALGORITHM}034200`;
const PKCS8_HEAD = `308187020100${ALGORITHM}046d306b0201010420`;
/** Between the secret and the public point. */
const PKCS8_MIDDLE = 'a144034200';
/** With any lengths, since a key may lack its public part. */
const PKCS8 = new RegExp(`^30(?:81)?..020100${ALGORITHM}04(?:81)?..30(?:81)?..0201010420(.{64})`);

function createHash(algorithm: string): object {
  const state = { sha1, sha256 }[algorithm]?.create();
  if (!state) throw notInEngine(`the hash ${algorithm}`);
  const hash = {
    update(data: string | Uint8Array): object {
      state.update(typeof data === 'string' ? new TextEncoder().encode(data) : data);
      return hash;
    },
    digest(encoding?: BufferEncoding): Buffer | string {
      const bytes = Buffer.from(state.digest());
      return encoding ? bytes.toString(encoding) : bytes;
    },
  };
  return hash;
}

function generateKeyPairSync(): object {
  const secret = p256.utils.randomSecretKey();
  const point = Buffer.from(p256.getPublicKey(secret, false));
  const der = (head: string, bytes: Uint8Array): Buffer =>
    Buffer.concat([Buffer.from(head, 'hex'), Buffer.from(bytes)]);
  const jwk = { x: point.toString('base64', 1, 33), y: point.toString('base64', 33) };
  return {
    privateKey: { export: () => Buffer.concat([der(PKCS8_HEAD, secret), der(PKCS8_MIDDLE, point)]) },
    publicKey: { export: ({ format }: { format: string }) => (format === 'jwk' ? jwk : der(SPKI_HEAD, point)) },
  };
}

function createPrivateKey({ key }: { key: Buffer }): Uint8Array {
  const secret = PKCS8.exec(key.toString('hex'))?.[1];
  if (!secret) throw new Error("The passkey's private key is not a P-256 key in PKCS #8.");
  return Buffer.from(secret, 'hex');
}

export const nodeCrypto = partly('crypto', {
  createHash,
  createPrivateKey,
  generateKeyPairSync,
  randomBytes: (size: number) => Buffer.from(crypto.getRandomValues(new Uint8Array(size))),
  sign: (_: 'sha256', data: Buffer, secret: Uint8Array) => Buffer.from(p256.sign(data, secret, { format: 'der' })),
});
