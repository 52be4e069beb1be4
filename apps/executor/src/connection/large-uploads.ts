import { AsyncLocalStorage } from 'node:async_hooks';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const byPath = new AsyncLocalStorage<boolean>();

/** Whether the calling code is an upload that names its files, where any other sends their bytes to the engine. */
export function uploadsByPath(): boolean {
  return byPath.getStore() === true;
}

/** Has a new frame or element name what is too large to send. The daemon checks that the browser sees the same files. */
export function adaptUploads(type: string, object: object, mostSentBytes: number): void {
  if (type !== 'Frame' && type !== 'ElementHandle') return;
  const upload = Reflect.get(object, 'setInputFiles');
  const value = (...args: unknown[]): unknown => {
    const paths = [args[type === 'Frame' ? 1 : 0]].flat().filter((file) => typeof file === 'string');
    return byPath.run(bytesOf(paths) > mostSentBytes, () => upload.apply(object, args));
  };
  Object.defineProperty(object, 'setInputFiles', { value, writable: true, configurable: true });
}

function bytesOf(paths: string[]): number {
  const within = (path: string): string[] =>
    statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true, encoding: 'utf8' }).map((name) => join(path, name))
      : [path];
  try {
    return paths.flatMap(within).reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);
  } catch {
    // Playwright says what is wrong with the path.
    return 0;
  }
}
