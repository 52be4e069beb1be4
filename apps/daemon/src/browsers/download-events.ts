const PREFIX = 'Browser.download';
/** JSON's only other way to write a letter or a dot. */
const ESCAPE = '\\u00';
const OF_LETTER_OR_DOT = Buffer.from('24567');

export interface DownloadEvent {
  method: string;
  params: unknown;
  sessionId: string;
}

/**
 * Clients make paths on their own disk of what a download's events say, so they may hear only those that the daemon
 * writes. The broker reads just the ends of a message, and a client all of it. So this finds any message that a client
 * could take for such an event, however it is written, and parses next to none.
 */
export function readDownloadEvent({ buffer, byteOffset, length }: Uint8Array): DownloadEvent | undefined {
  const data = Buffer.from(buffer, byteOffset, length);
  if (!data.includes(PREFIX) && !escapesLetter(data)) return undefined;
  try {
    const { method, params, sessionId = '' } = JSON.parse(data.toString());
    return String(method).startsWith(PREFIX) ? { method, params, sessionId } : undefined;
  } catch {
    return undefined;
  }
}

function escapesLetter(data: Buffer): boolean {
  for (let at = data.indexOf(ESCAPE); at >= 0; at = data.indexOf(ESCAPE, at + 1)) {
    if (OF_LETTER_OR_DOT.includes(data[at + ESCAPE.length] ?? 0)) return true;
  }
  return false;
}
