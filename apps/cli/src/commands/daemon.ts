import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { TabholdError } from '@tabhold/protocol/errors';
import type { DaemonModule } from '@tabhold/protocol/handshake';
import type { Command } from 'commander';
import type { Api } from '../api/client.ts';
import { connect } from '../daemon/connect.ts';
import { startDaemon, stopDaemon } from '../daemon/control.ts';
import { home } from '../daemon/home.ts';
import { Service } from '../daemon/service.ts';
import { DAEMON_BUNDLE, type Started } from '../daemon/spawn.ts';
import { print, warn } from '../terminal/output.ts';
import { action, command, type Invocation } from './define.ts';

/** The variables that are the CLI's own, or that a service is given. */
const NOT_SETTINGS = /^TABHOLD_(HOME|SESSION|DAEMON|TOKEN)$/;

export function addDaemonCommands(program: Command): void {
  const daemon = command(program, 'daemon', 'start, stop and install the daemon', ['daemon restart', 'daemon install']);
  command(daemon, 'start', 'start it in the background, as any command that needs it would', ['daemon start']).action(
    action(start),
  );
  command(daemon, 'run', 'run it in the foreground; it never exits for being idle', ['daemon run']).action(action(run));
  command(daemon, 'stop', 'stop it; sessions and their browsers are kept', [
    'daemon stop',
    'daemon stop --end-sessions',
  ])
    .option('--end-sessions', 'end every session, and close the browsers that it launched')
    .action(action(stop));
  command(daemon, 'restart', 'restart it; sessions and their browsers are kept', ['daemon restart']).action(
    action(restart),
  );
  command(daemon, 'install', 'keep it running, as a systemd user unit or a LaunchAgent', [
    'daemon install',
    'daemon install --print',
  ])
    .option('--print', 'only print the file')
    .action(action(install));
  command(daemon, 'uninstall', 'stop and remove that service; sessions are kept', ['daemon uninstall']).action(
    action(uninstall),
  );
}

async function start(call: Invocation): Promise<void> {
  localOnly(call);
  await showStarted(call, await startDaemon(), 'Started');
}

async function run(call: Invocation): Promise<void> {
  localOnly(call);
  const { runInForeground }: DaemonModule = createRequire(__filename)(DAEMON_BUNDLE);
  const report = await runInForeground();
  if (report.outcome === 'failed') throw TabholdError.fromBody(report.error);
  if (report.outcome === 'already_running') {
    throw new TabholdError(
      'conflict',
      `A daemon is already running for this state folder (pid ${report.daemon.pid}).`,
      {
        fix: 'Stop it first with `tabhold daemon stop`. Sessions are kept.',
      },
    );
  }
  await showStarted(call, report, 'Running');
}

async function stop(call: Invocation<{ endSessions?: boolean }>): Promise<void> {
  const { endSessions = false } = call.options;
  // Sessions outlive a daemon, so ending them may take starting one.
  const api = connect(call.options, endSessions && existsSync(home().database) ? 'start' : 'fail');
  const stopped = await stopDaemon(api, { endSessions });
  await call.show({ stopped: stopped !== undefined, pid: stopped?.pid ?? null }, () => {
    const sessions = endSessions ? 'Its sessions were ended.' : 'Its sessions are kept.';
    print(stopped ? `Stopped the daemon (pid ${stopped.pid}). ${sessions}` : 'The daemon is not running.');
  });
}

async function restart(call: Invocation): Promise<void> {
  const stopped = await stopDaemon(localOnly(call), { restarting: true });
  const started = await startDaemon();
  if (stopped?.foreground && !started.daemon.foreground)
    warn('The last daemon ran in the foreground. This one does not.');
  await showStarted(call, { ...started, outcome: 'started' }, stopped ? 'Restarted' : 'Started');
}

async function install(call: Invocation<{ print?: boolean }>): Promise<void> {
  const api = localOnly(call);
  const service = Service.forThisMachine();
  const { path, text } = service;
  if (call.options.print) return call.show({ path, text }, () => print(text.trimEnd()));
  if (existsSync(path)) {
    refuseForeign(service);
    service.ask('disable');
  }
  service.write();
  const left = Object.keys(process.env).filter((name) => name.startsWith('TABHOLD_') && !NOT_SETTINGS.test(name));
  if (left.length > 0) warn(`The service will not see ${left.join(', ')}. Put such settings in ${home().config}.`);
  const complaint = service.ask('enable');
  if (complaint) {
    warn(`${complaint}\nThe file is in place. Run this command again where the service manager runs.`);
  } else {
    await stopDaemon(api, { restarting: true });
    await startDaemon();
  }
  await call.show({ path, enabled: !complaint }, () =>
    print(`${complaint ? 'Wrote' : 'Installed and started'} ${path}`),
  );
}

async function uninstall(call: Invocation): Promise<void> {
  localOnly(call);
  const service = Service.forThisMachine();
  const { path } = service;
  const removed = existsSync(path);
  if (removed) {
    refuseForeign(service);
    const complaint = service.ask('disable');
    if (complaint) warn(complaint);
    service.remove();
  }
  await call.show({ path, removed }, () => print(removed ? `Removed ${path}` : 'No service is installed.'));
}

function refuseForeign({ path }: Service): void {
  if (Service.installed()) return;
  throw new TabholdError('conflict', `${path} is not for the state folder ${home().dir}, and was left alone.`, {
    fix: 'Run `tabhold daemon uninstall` with the TABHOLD_HOME that the file names.',
  });
}

function localOnly(call: Invocation): Api {
  const api = connect(call.options, 'fail');
  if (api.local) return api;
  throw new TabholdError('usage', 'A daemon can be started or installed only on its own machine.', {
    fix: 'Run this there, or leave out --daemon and TABHOLD_DAEMON.',
  });
}

function showStarted(call: Invocation, { outcome, daemon }: Started, verb: string): Promise<void> {
  const { pid, version, url } = daemon;
  const started = outcome === 'started';
  return call.show({ started, pid, version, url }, () =>
    print(`${started ? `${verb} the daemon` : 'The daemon is already running'} at ${url} (pid ${pid}).`),
  );
}
