// A browser gives each download a GUID and a name, and clients make paths of both.

/** Chromium's are UUIDs. All that matters here is that one is a single, plain file name. */
export function isDownloadGuid(guid: unknown): guid is string {
  return typeof guid === 'string' && /^[\w-]{1,64}$/.test(guid);
}

/** Chromium's own names pass unchanged: it suggests none that leads out of a folder, or that hides its file. */
export function plainFileName(name: unknown): string {
  const plain = String(name).replace(/[\p{Cc}"*/:<>?\\|]/gu, '_');
  return plain.replace(/^\.+/, '') || 'download';
}
