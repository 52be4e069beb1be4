// These run in a page, so each must stand alone. Values are encoded as Playwright does in a storage state.
// It has no encoding for a blob. Ours is `{ blob }`, which Playwright loads as a plain object.

import type { SavedDatabase } from '@tabhold/protocol/api/logins';
import type { PageCalls } from '../page-calls.ts';

type SavedStore = SavedDatabase['stores'][number];

export const readDatabases: PageCalls['readDatabases'] = async ({ maxLength }) => {
  const BATCH = 200;
  const VIEWS: Record<string, string> = {
    Int8Array: 'i8',
    Uint8Array: 'ui8',
    Uint8ClampedArray: 'ui8c',
    Int16Array: 'i16',
    Uint16Array: 'ui16',
    Int32Array: 'i32',
    Uint32Array: 'ui32',
    Float32Array: 'f32',
    Float64Array: 'f64',
    BigInt64Array: 'bi64',
    BigUint64Array: 'bui64',
  };
  const result = <T>(request: IDBRequest<T>): Promise<T> =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  const base64 = (bytes: Uint8Array): string => {
    let binary = '';
    for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
    return btoa(binary);
  };

  let room = maxLength;
  /** Their bytes are read once the transaction is over, which would not wait for that. */
  const blobs: [Blob, { b: string }][] = [];

  /** Throws the kind of a value that has no encoding, such as a cryptographic key. */
  const field = (name: string, whole: unknown): object => {
    const numbers = new Map<unknown, number>();
    let isJson = true;
    const special = (encoded: unknown): unknown => {
      isJson = false;
      return encoded;
    };
    const encode = (value: unknown): unknown => {
      if (value === null) return { v: 'null' };
      if (Object.is(value, -0)) return special({ v: '-0' });
      if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return value;
      if (typeof value === 'bigint') return special({ bi: String(value) });
      if (typeof value !== 'object') return special({ v: String(value) });
      if (value instanceof Date) return special({ d: value.toJSON() });
      if (value instanceof RegExp) return special({ r: { p: value.source, f: value.flags } });
      if (value instanceof Error) return special({ e: { n: value.name, m: value.message, s: value.stack } });
      if (value instanceof ArrayBuffer) return special({ ab: { b: base64(new Uint8Array(value)) } });
      if (ArrayBuffer.isView(value) && VIEWS[value.constructor.name]) {
        const b = base64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
        return special({ ta: { b, k: VIEWS[value.constructor.name] } });
      }
      if (value instanceof Blob) {
        const blob = { b: '', t: value.type, ...(value instanceof File && { n: value.name, m: value.lastModified }) };
        room -= (value.size * 4) / 3;
        blobs.push([value, blob]);
        return special({ blob });
      }
      if (numbers.has(value)) return special({ ref: numbers.get(value) });
      numbers.set(value, numbers.size + 1);
      if (Array.isArray(value)) return ['a', ...Array.from(value, encode)];
      if (value instanceof Set) return special(['s', ...Array.from(value, encode)]);
      if (value instanceof Map) return special(['m', ...[...value].flat().map(encode)]);
      if (Object.getPrototypeOf(value) !== Object.prototype) throw new TypeError(value.constructor.name);
      return ['o', ...Object.entries(value).flat().map(encode)];
    };
    const encoded = encode(whole);
    return isJson ? { [name]: whole } : { [`${name}Encoded`]: encoded };
  };

  const keyed = ({
    name,
    keyPath,
  }: IDBObjectStore | IDBIndex): Pick<SavedStore, 'name' | 'keyPath' | 'keyPathArray'> =>
    Array.isArray(keyPath) ? { name, keyPathArray: keyPath } : { name, keyPath: keyPath ?? undefined };
  const found = { databases: [] as SavedDatabase[], unsaved: {} as Record<string, number>, tooLarge: 0 };

  const readStore = async (store: IDBObjectStore): Promise<SavedStore> => {
    const indexes = Array.from(store.indexNames, (name) => store.index(name)).map((index) => ({
      ...keyed(index),
      multiEntry: index.multiEntry,
      unique: index.unique,
    }));
    const records: object[] = [];
    for (let rest: IDBKeyRange | null = null; room >= 0; ) {
      const [keys, values]: [IDBValidKey[], unknown[]] = await Promise.all([
        result(store.getAllKeys(rest, BATCH)),
        result(store.getAll(rest, BATCH)),
      ]);
      values.forEach((value, at) => {
        try {
          const record = { ...(store.keyPath === null && field('key', keys[at])), ...field('value', value) };
          room -= JSON.stringify(record).length;
          records.push(record);
        } catch (error) {
          const kind = error instanceof TypeError ? error.message : 'value that is nested too deeply';
          found.unsaved[kind] = (found.unsaved[kind] ?? 0) + 1;
        }
      });
      if (keys.length < BATCH) break;
      rest = IDBKeyRange.lowerBound(keys.at(-1), true);
    }
    return { ...keyed(store), autoIncrement: store.autoIncrement, indexes, records };
  };

  for (const { name = '' } of await indexedDB.databases()) {
    const opening = indexedDB.open(name);
    // The page has deleted it meanwhile, and opening would make it anew.
    opening.onupgradeneeded = () => opening.transaction?.abort();
    const database = await result(opening).catch((error) => {
      if (error?.name !== 'AbortError') throw error;
    });
    if (!database) continue;
    const names = [...database.objectStoreNames];
    const transaction = names.length > 0 ? database.transaction(names) : undefined;
    // It closes when the transaction is over, and so never holds up an upgrade by the page for longer.
    database.close();
    const roomBefore = room;
    const stores = transaction ? await Promise.all(names.map((one) => readStore(transaction.objectStore(one)))) : [];
    for (const [blob, encoded] of blobs.splice(0)) {
      if (room >= 0) encoded.b = base64(new Uint8Array(await blob.arrayBuffer()));
    }
    if (room >= 0) found.databases.push({ name, version: database.version, stores });
    else {
      found.tooLarge++;
      room = roomBefore;
    }
  }
  return found;
};

export const writeDatabases: PageCalls['writeDatabases'] = async ({ databases }) => {
  const VIEWS: Record<string, new (buffer: ArrayBuffer) => unknown> = {
    i8: Int8Array,
    ui8: Uint8Array,
    ui8c: Uint8ClampedArray,
    i16: Int16Array,
    ui16: Uint16Array,
    i32: Int32Array,
    ui32: Uint32Array,
    f32: Float32Array,
    f64: Float64Array,
    bi64: BigInt64Array,
    bui64: BigUint64Array,
  };
  const bufferOf = (base64: string): ArrayBuffer => Uint8Array.from(atob(base64), (one) => one.charCodeAt(0)).buffer;

  // biome-ignore lint/suspicious/noExplicitAny: a malformed value throws, and its record is counted as refused.
  const decode = (value: any, seen: Map<number, unknown>): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    if ('ref' in value) return seen.get(value.ref);
    if ('v' in value) return value.v === 'undefined' ? undefined : value.v === 'null' ? null : Number(value.v);
    if ('d' in value) return new Date(value.d ?? Number.NaN);
    if ('bi' in value) return BigInt(value.bi);
    if ('r' in value) return new RegExp(value.r.p, value.r.f);
    if ('e' in value) return Object.assign(new Error(value.e.m), { name: value.e.n, stack: value.e.s });
    if ('ab' in value) return bufferOf(value.ab.b);
    if ('ta' in value) return new (VIEWS[value.ta.k] as (typeof VIEWS)[string])(bufferOf(value.ta.b));
    if ('blob' in value) {
      const { b, t: type, n: name, m: lastModified } = value.blob;
      return name === undefined
        ? new Blob([bufferOf(b)], { type })
        : new File([bufferOf(b)], name, { type, lastModified });
    }
    // Earlier Playwrights wrote `{ a, id }` and `{ o, id }` where later ones write a tagged array.
    const [tag, ...parts]: unknown[] = Array.isArray(value)
      ? value
      : 'a' in value
        ? ['a', ...value.a]
        : ['o', ...value.o.flatMap(({ k, v }: { k: string; v: unknown }) => [k, v])];
    const made = tag === 'a' ? [] : tag === 's' ? new Set() : tag === 'm' ? new Map() : {};
    seen.set(value.id ?? seen.size + 1, made);
    const items = parts.map((part) => decode(part, seen));
    items.forEach((item, at) => {
      if (Array.isArray(made)) (made as unknown[]).push(item);
      else if (made instanceof Set) made.add(item);
      else if (at % 2 === 0) return;
      else if (made instanceof Map) made.set(items[at - 1], item);
      else Object.defineProperty(made, String(items[at - 1]), { value: item, enumerable: true, configurable: true });
    });
    return made;
  };

  const open = ({ name, version, stores }: SavedDatabase): Promise<IDBDatabase> =>
    new Promise((resolve, reject) => {
      const opening = indexedDB.open(name, version);
      opening.onupgradeneeded = () => {
        for (const { name, keyPath, keyPathArray, autoIncrement, indexes } of stores) {
          const store = opening.result.objectStoreNames.contains(name)
            ? opening.transaction?.objectStore(name)
            : opening.result.createObjectStore(name, { keyPath: keyPathArray ?? keyPath, autoIncrement });
          for (const index of indexes) {
            if (store?.indexNames.contains(index.name)) continue;
            store?.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
          }
        }
      };
      opening.onsuccess = () => resolve(opening.result);
      opening.onerror = () => reject(opening.error);
      opening.onblocked = () => reject(new DOMException('', 'BlockedError'));
    });

  let refused = 0;
  const fill = (database: IDBDatabase, { name, records }: SavedStore): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const transaction = database.transaction(name, 'readwrite');
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
      // Without this, one record that breaks a unique index would take the others with it.
      transaction.onerror = (event) => {
        if ((event.target as IDBRequest).error?.name !== 'ConstraintError') return;
        event.preventDefault();
        refused++;
      };
      for (const record of records) {
        try {
          const value = 'value' in record ? record.value : decode(record.valueEncoded, new Map());
          const key = record.key ?? decode(record.keyEncoded, new Map());
          transaction.objectStore(name).put(value, key as IDBValidKey | undefined);
        } catch {
          refused++;
        }
      }
    });

  for (const saved of databases) {
    try {
      const database = await open(saved);
      await Promise.all(saved.stores.map((store) => fill(database, store))).finally(() => database.close());
    } catch (error) {
      // Anything else is no fault of the entry, as when the disk is full or a page keeps an older version open.
      if (!['AbortError', 'VersionError', 'NotFoundError'].includes((error as Error).name)) throw error;
      refused++;
    }
  }
  return refused;
};
