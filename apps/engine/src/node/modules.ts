import * as buffer from 'buffer/';
import events from 'events/';
import * as jpegjs from 'jpeg-js';
import mime from 'mime';
import { PNG } from 'pngjs/browser';
import stream, { PassThrough } from 'readable-stream';
import util from 'util/';
import * as yaml from 'yaml';
import { absent, partly } from './absent.ts';
import { nodeCrypto } from './crypto.ts';
import { spawnFfmpeg } from './ffmpeg.ts';
import { fs, ZipFile } from './fs.ts';
import { http, ProxyAgent, TLSSocket } from './http.ts';
import { path } from './path.ts';

/** Without a runtime's help, a store lasts only until the first `await`. Only the names in error messages suffer. */
class AsyncLocalStorage {
  #store: unknown;

  getStore(): unknown {
    return this.#store;
  }

  run<Result>(store: unknown, work: () => Result): Result {
    const outer = this.#store;
    this.#store = store;
    try {
      return work();
    } finally {
      this.#store = outer;
    }
  }
}

function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

const debug = Object.assign(() => Object.assign(() => {}, { enabled: false }), { enable() {}, enabled: () => false });
/** The daemon has already decompressed a response. */
const unchanged = (): PassThrough => new PassThrough();

const modules: Record<string, object> = {
  async_hooks: { AsyncLocalStorage },
  buffer: { ...buffer, isUtf8 },
  child_process: partly('child_process', { spawn: spawnFfmpeg }),
  crypto: nodeCrypto,
  events,
  fs,
  http,
  https: http,
  os: partly('os', {
    EOL: '\n',
    arch: () => 'x64',
    cpus: () => [],
    homedir: () => '/',
    platform: () => 'linux',
    release: () => '6',
    tmpdir: () => '/tmp',
  }),
  path,
  // Playwright reads a process's output only for its debug log.
  readline: { createInterface: () => new events() },
  stream,
  tls: partly('tls', { TLSSocket }),
  util,
  zlib: { constants: {}, createGunzip: unchanged, createInflate: unchanged, createBrotliDecompress: unchanged },
  // Playwright's own bundle of its libraries is as large again as its core, and the engine needs few of them.
  './utilsBundle': partly('the library', {
    colors: new Proxy({}, { get: () => String }),
    debug,
    gracefulFs: fs,
    HttpsProxyAgent: ProxyAgent,
    SocksProxyAgent: ProxyAgent,
    jpegjs,
    mime,
    PNG,
    yaml,
    yazl: { ZipFile },
  }),
};

export function requireModule(name: string): object {
  return modules[name] ?? absent(name);
}
