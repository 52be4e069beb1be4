// Other tools that run browser scripts from a shell. They are measured if they are installed, and never installed.

import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { scratchFolder } from '../support/cleanup.ts';
import { freePort } from '../support/ports.ts';
import { type Environment, Program } from '../support/program.ts';
import { until } from '../support/until.ts';
import type { Job } from './job.ts';
import { options } from './options.ts';

/** Each call is one whole process, and gives what it printed. */
export interface Driver {
  evaluate(expression: string): Promise<string>;
  runJob(job: Job): Promise<string>;
  /** Any command of agent-browser's. */
  run?(...args: string[]): Promise<string>;
}

export interface Peer {
  name: string;
  attach(wsUrl: string): Promise<Driver>;
}

type Attach = (program: string, wsUrl: string) => Promise<Driver>;

/** Keeps a peer's state in a scratch folder, and stops it from looking for updates. */
function sandbox(program: string, more: Environment = {}) {
  const folder = scratchFolder();
  const folders = ['HOME', 'TMPDIR', 'XDG_CACHE_HOME', 'XDG_RUNTIME_DIR'].map((name) => [name, folder]);
  const env = { ...Object.fromEntries(folders), NO_UPDATE_NOTIFIER: '1', DO_NOT_TRACK: '1', ...more };
  const spawn = (...args: string[]) => new Program([program, ...args], { cwd: folder, env });
  async function run(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await spawn(...args).done;
    if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  }
  return { spawn, run };
}

const playwriter: Attach = async (program, wsUrl) => {
  // A relay that it started for itself would take its usual port, and end whatever listens there.
  const port = await freePort();
  const { spawn, run } = sandbox(program, { PLAYWRITER_PORT: String(port) });
  spawn('serve', '--host', '127.0.0.1');
  await until("playwriter's relay", () => fetch(`http://127.0.0.1:${port}/version`));
  const [, session] = (await run('session', 'new', '--direct', wsUrl)).match(/Session (\d+)/i);
  const execute = (code: string) => run('-s', session, '--timeout', '60000', '-e', code);
  return {
    evaluate: (expression) => execute(`return await page.evaluate('${expression}')`),
    runJob: ({ script }) => execute(script),
  };
};

const playwrightCli: Attach = async (program, wsUrl) => {
  const { run } = sandbox(program);
  await run('attach', `--cdp=${wsUrl}`, '--session=bench');
  return {
    evaluate: (expression) => run('--session=bench', 'eval', expression),
    runJob: ({ script }) => run('--session=bench', 'run-code', `async (page) => { ${script} }`),
  };
};

const agentBrowser: Attach = async (program, wsUrl) => {
  const { run } = sandbox(program);
  await run('connect', wsUrl);
  return {
    run,
    evaluate: (expression) => run('eval', expression),
    runJob: ({ url }) =>
      run('batch', '--bail', `open ${url}`, 'fill #first Ada', 'fill #last Byron', 'click button', 'get text output'),
  };
};

export function findPeers(): Peer[] {
  const folders = [
    ...(options.peers ? [resolve(options.peers, 'node_modules/.bin')] : []),
    ...process.env.PATH.split(delimiter),
  ];
  const peers: Peer[] = [];
  for (const [command, attach] of Object.entries({
    playwriter,
    'playwright-cli': playwrightCli,
    'agent-browser': agentBrowser,
  })) {
    const found = folders.map((folder) => join(folder, command)).find(existsSync);
    if (!found) continue;
    const program = realpathSync(found);
    const name = `${command} ${versionOf(program)}`.trim();
    peers.push({ name, attach: (wsUrl) => attach(program, wsUrl) });
    const native = join(dirname(program), `${command}-${process.platform}-${process.arch}`);
    if (existsSync(native)) peers.push({ name: `${name}, native`, attach: (wsUrl) => attach(native, wsUrl) });
  }
  return peers;
}

function versionOf(program: string): string {
  const manifest = ['..', '../..'].map((up) => join(program, up, 'package.json')).find(existsSync);
  return manifest ? JSON.parse(readFileSync(manifest, 'utf8')).version : '';
}
