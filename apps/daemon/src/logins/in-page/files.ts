// The origin private file system, as Playwright lists it in a storage state. Each function must stand alone.

import type { SavedFile } from '@tabhold/protocol/api/logins';
import type { PageCalls } from '../page-calls.ts';

export const readFiles: PageCalls['readFiles'] = async ({ maxLength }) => {
  // Only a secure origin has one.
  if (!navigator.storage) return [];
  const found: [path: string, file?: File][] = [];
  const list = async (folder: FileSystemDirectoryHandle, prefix: string): Promise<void> => {
    for await (const [name, handle] of folder.entries()) {
      const path = prefix + name;
      try {
        if (handle instanceof FileSystemFileHandle) found.push([path, await handle.getFile()]);
        else {
          found.push([path]);
          await list(handle as FileSystemDirectoryHandle, `${path}/`);
        }
      } catch (error) {
        if ((error as Error).name !== 'NotFoundError') throw error;
      }
    }
  };
  await list(await navigator.storage.getDirectory(), '');
  if (found.reduce((sum, [path, file]) => sum + path.length + 50 + ((file?.size ?? 0) * 4) / 3, 0) > maxLength) {
    return 'too large';
  }
  const read = ([path, file]: (typeof found)[number]): Promise<SavedFile> =>
    new Promise((resolve, reject) => {
      if (!file) return resolve({ path, type: 'directory' });
      const reader = new FileReader();
      reader.onload = () => resolve({ path, type: 'file', base64: String(reader.result).split(',')[1] ?? '' });
      reader.onerror = () => reject(reader.error);
      reader.readAsDataURL(file);
    });
  return Promise.all(found.sort(([one], [other]) => (one < other ? -1 : 1)).map(read));
};

export const writeFiles: PageCalls['writeFiles'] = async ({ files }) => {
  if (!navigator.storage) return files.length;
  const root = await navigator.storage.getDirectory();
  let refused = 0;
  for (const { path, type, base64 = '' } of files) {
    try {
      const folders = path.split('/');
      const name = type === 'file' ? folders.pop() : undefined;
      const bytes = Uint8Array.from(atob(base64), (one) => one.charCodeAt(0));
      let folder = root;
      for (const next of folders) folder = await folder.getDirectoryHandle(next, { create: true });
      if (name === undefined) continue;
      const writable = await (await folder.getFileHandle(name, { create: true })).createWritable();
      await writable.write(bytes);
      await writable.close();
    } catch (error) {
      // Anything else is no fault of the entry, as when the disk is full or a page has the file open.
      if (!['TypeError', 'TypeMismatchError', 'InvalidCharacterError'].includes((error as Error).name)) throw error;
      refused++;
    }
  }
  return refused;
};
