import type { System } from './systems/system.ts';

export interface HomePaths {
  dir: string;
  config: string;
  /** The API's bearer token, on one line. */
  token: string;
  /** A `DaemonInfo`. A daemon that was killed leaves it behind. */
  daemonInfo: string;
  /** What outlives a daemon: the folder's id and the port that it was given. */
  instance: string;
  database: string;
  lock: string;
  logs: string;
  /** Always the current log. Older ones are `daemon.1.log` and so on. */
  log: string;
}

/** The state folder, as an absolute path, and the files in it. */
export function homePaths({ env, homeDir, path, stateRoot }: System): HomePaths {
  const { join, resolve } = path;
  // No shell expands the tilde in an MCP client's configuration or in a unit file.
  const chosen = env.TABHOLD_HOME?.replace(/^~(?=$|[/\\])/, () => homeDir);
  const dir = resolve(chosen || join(stateRoot, 'tabhold'));
  return {
    dir,
    config: join(dir, 'config.json'),
    token: join(dir, 'token'),
    daemonInfo: join(dir, 'daemon.json'),
    instance: join(dir, 'instance.json'),
    database: join(dir, 'tabhold.db'),
    lock: join(dir, 'daemon.lock'),
    logs: join(dir, 'logs'),
    log: join(dir, 'logs', 'daemon.log'),
  };
}

/** The log that was current `age` rotations ago. */
export function logAt(log: string, age: number): string {
  return age === 0 ? log : log.replace(/\.log$/, `.${age}.log`);
}
