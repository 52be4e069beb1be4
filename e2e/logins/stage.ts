import type { Frame, Page } from 'playwright-core';
import { type Site, startSite } from '../support/site.ts';

/** A site whose `/app` shows what the first request and the first script were given. */
export async function startShop(): Promise<Site> {
  const site = await startSite();
  site.page('/login', '<title>login</title>', { 'set-cookie': 'sid=s3cret; HttpOnly; Path=/' });
  site.route('/app', (request, response) => {
    const cookie = JSON.stringify(request.headers.cookie ?? '');
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<script>
      window.atStart = { cookie: ${cookie}, token: localStorage.token, step: sessionStorage.step };
      window.heard = [];
      for (const type of ['focus', 'blur', 'visibilitychange', 'storage']) addEventListener(type, () => heard.push(type), true);
    </script>`);
  });
  return site;
}

export function putRecords(page: Page | Frame, records: string): Promise<unknown> {
  return page.evaluate(`new Promise((resolve, reject) => {
    const opening = indexedDB.open('auth', 3);
    opening.onupgradeneeded = () => opening.result.createObjectStore('users').createIndex('byName', 'name');
    opening.onsuccess = () => {
      const transaction = opening.result.transaction('users', 'readwrite');
      for (const [key, value] of Object.entries(${records})) transaction.objectStore('users').put(value, key);
      transaction.oncomplete = () => resolve(opening.result.close());
      transaction.onabort = reject;
    };
  })`);
}

export const RECORDS = `{
  plain: { name: 'ada', roles: ['a', null] },
  rich: (() => {
    const shared = { n: 1n };
    return { at: new Date(5), bytes: new Uint8Array([1, 255]), map: new Map([['k', [shared]]]), shared, none: undefined };
  })(),
}`;

export const RECORDS_AS_READ = {
  version: 3,
  indexes: ['byName'],
  plain: { name: 'ada', roles: ['a', null] },
  rich: [5, [1, 255], '1', true, true],
};

export function readRecords(page: Page): Promise<unknown> {
  return page.evaluate(`new Promise((resolve) => {
    indexedDB.open('auth').onsuccess = ({ target: { result: database } }) => {
      if (database.objectStoreNames.length === 0) return resolve('no store');
      const store = database.transaction('users').objectStore('users');
      store.getAll().onsuccess = ({ target: { result: [plain, rich] } }) => resolve({
        version: database.version,
        indexes: [...store.indexNames],
        plain,
        rich: [+rich.at, [...rich.bytes], String(rich.shared.n), rich.map.get('k')[0] === rich.shared, 'none' in rich],
      });
    };
  })`);
}

export const NEW_KEY = "crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, false, ['encrypt'])";

/** A script that writes a file in the folder `docs` of the origin private file system. */
export function writeFile(name: string, text: string): string {
  return `navigator.storage.getDirectory().then(async (root) => {
    const folder = await root.getDirectoryHandle('docs', { create: true });
    const writable = await (await folder.getFileHandle('${name}', { create: true })).createWritable();
    await writable.write('${text}');
    await writable.close();
  })`;
}

export function readFile(name: string): string {
  return `navigator.storage.getDirectory().then(async (root) =>
    (await (await (await root.getDirectoryHandle('docs')).getFileHandle('${name}')).getFile()).text())`;
}

/** A script that gives a record of `putRecords`. */
export function getRecord(key: string): string {
  return `new Promise((resolve) => {
    indexedDB.open('auth').onsuccess = ({ target: { result: database } }) => {
      database.transaction('users').objectStore('users').get('${key}').onsuccess = ({ target }) => resolve(target.result);
      database.close();
    };
  })`;
}
