import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './cleanup.ts';
import { freePort } from './ports.ts';
import { Program } from './program.ts';
import { repoPath } from './repo.ts';

const PAGE = `<!doctype html><title>Vite app</title>
<h1></h1><button>Count</button><output>0</output>
<script type="module" src="/main.ts"></script>`;

const MAIN = `import { heading } from './heading.ts';
const show = (selector: string, text: unknown) => { document.querySelector(selector)!.textContent = String(text); };
let clicks: number = 0;
document.querySelector('button')!.onclick = () => show('output', ++clicks);
show('h1', heading);
import.meta.hot.accept('./heading.ts', (updated) => show('h1', updated.heading));`;

export async function startViteApp(): Promise<ViteApp> {
  const app = new ViteApp(await freePort());
  await app.start();
  return app;
}

/** Vite's dev server, with a page whose `h1` is hot-reloaded and whose `output` counts the clicks on its `button`. */
export class ViteApp {
  readonly #folder = scratchFolder();
  #program!: Program;

  constructor(readonly port: number) {
    writeFileSync(join(this.#folder, 'index.html'), PAGE);
    writeFileSync(join(this.#folder, 'main.ts'), MAIN);
    this.setHeading('first');
  }

  get url(): string {
    return `http://localhost:${this.port}/`;
  }

  /** Edits a source file. A hot update keeps the count of clicks, and a reload does not. */
  setHeading(text: string): void {
    writeFileSync(join(this.#folder, 'heading.ts'), `export const heading: string = ${JSON.stringify(text)};`);
  }

  /** Has the page import this many more modules. Their text is that of this repository's sources, so it packs as code does. */
  addModules(count: number): void {
    const sources = repoPath('apps/daemon/src');
    const paths = readdirSync(sources, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.ts'));
    const imports = paths.slice(0, count).map((path, at) => {
      const text = readFileSync(join(sources, path), 'utf8').replaceAll('import', 'take');
      writeFileSync(join(this.#folder, `part${at}.ts`), `export const text: string = ${JSON.stringify(text)};`);
      return `import './part${at}.ts';`;
    });
    writeFileSync(join(this.#folder, 'main.ts'), [...imports, MAIN].join('\n'));
  }

  async start(): Promise<void> {
    const vite = repoPath('e2e/node_modules/vite/bin/vite.js');
    this.#program = new Program([process.execPath, vite, '--port', String(this.port), '--strictPort'], {
      cwd: this.#folder,
      env: { NO_COLOR: '1' },
      // Vite exits when its input ends.
      input: null,
    });
    await this.#program.printed(/Local:/);
  }

  async stop(): Promise<void> {
    this.#program.kill();
    await this.#program.done;
  }
}
