// Any local program can listen on the daemon's port or claim the extension's origin, so each side proves to the other
// that it holds the key, which itself never crosses the socket:
//
//   extension  system.hello      who it is, and a nonce
//   daemon     system.challenge  a nonce, and its proof
//   extension  system.answer     its proof, and what browser it is in
//   daemon     system.welcome
//
// The key is the paired secret or, when pairing, the one in the link. Both sides then derive the secret from that.

/** Follows from the `key` in the manifest, wherever the folder is loaded from. */
export const EXTENSION_ID = 'ehcpbdbfmdmfjpjelcgndejidppaepoo';
export const EXTENSION_ORIGIN = `chrome-extension://${EXTENSION_ID}`;
export const EXTENSION_PATH = '/extension';

/** Raised when a daemon and an extension of different releases can no longer work together. */
export const PROTOCOL_VERSION = 1;

export const ExtensionClose = {
  paired: 1000,
  daemonStopping: 1012,
  malformed: 4400,
  unknown: 4401,
  unpaired: 4403,
  silent: 4408,
  replaced: 4409,
  incompatible: 4426,
} as const;

export interface Hello {
  protocol: number;
  installId: string;
  nonce: string;
  invitationId?: string;
}

export interface Challenge {
  nonce: string;
  proof: string;
}

export interface BrowserDescription {
  /** Changes when the browser restarts, and not when the worker does. */
  bootId: string;
  product: string;
  userAgent: string;
  extensionVersion: string;
}

export interface Welcome {
  pairingId: string;
  heartbeatEveryMs: number;
}

export interface Invitation {
  /** The daemon's `host:port`. */
  address: string;
  id: string;
  key: string;
}

export function randomHex(bytes: number): string {
  return toHex(crypto.getRandomValues(new Uint8Array(bytes)));
}

/** A value that only a holder of `key` can give for this one handshake. */
export async function derive(
  purpose: 'daemon' | 'extension' | 'secret',
  key: string,
  handshake: { hello: Hello; nonce: string },
): Promise<string> {
  const text = new TextEncoder();
  const hmac = await crypto.subtle.importKey('raw', text.encode(key), { name: 'HMAC', hash: 'SHA-256' }, false, [
    'sign',
  ]);
  const transcript = JSON.stringify([purpose, handshake.hello.installId, handshake.hello.nonce, handshake.nonce]);
  return toHex(new Uint8Array(await crypto.subtle.sign('HMAC', hmac, text.encode(transcript))));
}

export function pairingUrl({ address, id, key }: Invitation): string {
  return `${EXTENSION_ORIGIN}/pair.html#${address}/${id}/${key}`;
}

/** Only a daemon on loopback is accepted, so that a link from a stranger cannot hand the browser to another machine. */
export function readInvitation(fragment: string): Invitation | null {
  const [, address, id, key] =
    /^#((?:127(?:\.\d{1,3}){3}|\[::1\]|localhost):\d{1,5})\/([0-9a-f]{8})\/([0-9a-f]{32})$/.exec(fragment) ?? [];
  return address && id && key ? { address, id, key } : null;
}

function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
