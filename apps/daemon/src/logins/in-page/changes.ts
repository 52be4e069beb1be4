// This runs in a page, so it must stand alone.

import type { PageCalls } from '../page-calls.ts';

declare class FileSystemObserver {
  constructor(changed: () => void);
  observe(folder: FileSystemDirectoryHandle, options: { recursive: boolean }): Promise<void>;
}

export const watchChanges: PageCalls['watchChanges'] = async ({ binding, everyMs }) => {
  const world = globalThis as unknown as Record<string, (text: string) => void> & { observer?: unknown };
  if ('observer' in world) return;
  world.observer = undefined;
  let last = document.cookie;
  setInterval(() => {
    if (last === document.cookie) return;
    last = document.cookie;
    world[binding]?.('');
  }, everyMs);
  if (typeof FileSystemObserver === 'undefined') return;
  const observer = new FileSystemObserver(() => world[binding]?.(location.origin));
  world.observer = observer;
  await observer.observe(await navigator.storage.getDirectory(), { recursive: true });
};
