import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { home } from '@tabhold/client/daemon/home';
import { fileError } from '@tabhold/client/file-error';
import { thisSystem } from '@tabhold/client/system';
import { TabholdError } from '@tabhold/protocol/errors';
import {
  LAUNCHD_LABEL,
  launchAgent,
  type ServiceSpec,
  SYSTEMD_UNIT,
  systemdQuoted,
  systemdUnit,
  xml,
} from './service-files.ts';

type Step = 'enable' | 'start' | 'disable';

interface Platform {
  path: string;
  render(spec: ServiceSpec): string;
  /** What the file says if it is for this state folder. */
  mark(dir: string): string;
  commands: Record<Step, string[][]>;
}

/** The daemon as a service of the user's login: a systemd user unit, or a LaunchAgent. */
export class Service {
  private constructor(private readonly platform: Platform) {}

  static forThisMachine(): Service {
    const platform = currentPlatform();
    if (platform) return new Service(platform);
    throw new TabholdError('unsupported', 'A service can be installed only with systemd or launchd.', {
      fix: 'The daemon starts by itself on first use. To keep it up, have your own supervisor run `tabhold daemon run`.',
    });
  }

  /** The service, if one is installed for this state folder. */
  static installed(): Service | undefined {
    const platform = currentPlatform();
    const isOurs =
      platform && existsSync(platform.path) && readFileSync(platform.path, 'utf8').includes(platform.mark(home().dir));
    return isOurs ? new Service(platform) : undefined;
  }

  get path(): string {
    return this.platform.path;
  }

  get text(): string {
    return this.platform.render({
      command: [process.execPath, process.argv[1] ?? '', 'daemon', 'run'],
      environment: { TABHOLD_HOME: home().dir, PATH: process.env.PATH ?? '' },
      errorLog: join(home().logs, 'service.log'),
    });
  }

  write(): void {
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      mkdirSync(home().logs, { recursive: true, mode: 0o700 });
      writeFileSync(this.path, this.text, { mode: 0o644 });
    } catch (error) {
      throw fileError('write', this.path, error);
    }
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }

  /** Asks the service manager. Returns its complaint, or undefined if it obeyed. */
  ask(step: Step): string | undefined {
    for (const [program = '', ...args] of this.platform.commands[step]) {
      const { status, stderr, error } = spawnSync(program, args, { encoding: 'utf8', timeout: 60_000 });
      if (status !== 0) return `\`${[program, ...args].join(' ')}\` failed: ${error?.message ?? stderr.trim()}`;
    }
    return undefined;
  }
}

function currentPlatform(): Platform | undefined {
  const { serviceManager } = thisSystem();
  if (serviceManager === 'systemd') {
    const systemctl = (...args: string[]): string[] => ['systemctl', '--user', ...args];
    return {
      path: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user', SYSTEMD_UNIT),
      render: systemdUnit,
      mark: (dir) => systemdQuoted(`TABHOLD_HOME=${dir}`),
      commands: {
        enable: [systemctl('daemon-reload'), systemctl('enable', SYSTEMD_UNIT)],
        // Not `start`, which does nothing while the last daemon's process is still on its way out.
        start: [systemctl('restart', SYSTEMD_UNIT)],
        disable: [systemctl('disable', '--now', SYSTEMD_UNIT)],
      },
    };
  }
  if (serviceManager === 'launchd') {
    const path = join(homedir(), 'Library', 'LaunchAgents', `${LAUNCHD_LABEL}.plist`);
    const target = `gui/${process.getuid?.()}/${LAUNCHD_LABEL}`;
    return {
      path,
      render: launchAgent,
      mark: (dir) => `<string>${xml(dir)}</string>`,
      commands: {
        enable: [['launchctl', 'bootstrap', dirname(target), path]],
        start: [['launchctl', 'kickstart', '-k', target]],
        disable: [['launchctl', 'bootout', target]],
      },
    };
  }
  return undefined;
}
