import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { chromiumPath, FLAGS } from '../support/chromium.ts';
import { scratchFolder } from '../support/cleanup.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { freePort } from '../support/ports.ts';
import { type Environment, Program } from '../support/program.ts';
import { processesUsing } from '../support/sweep.js';

const SYSTEM_PATH = `${process.env.PATH}:/usr/sbin:/usr/local/sbin`;

function programPath(name: string): string {
  const found = SYSTEM_PATH.split(':')
    .map((folder) => join(folder, name))
    .find(existsSync);
  if (!found) throw new Error(`${name} is not installed. Run scripts/setup.`);
  return found;
}

function writeProgram(path: string, body: string): void {
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

/**
 * A real sshd on loopback behind a faulty link, and an `ssh` that reads only this folder's configuration, keys and known
 * hosts. The host `box` works; the others in `#configureClient` are each wrong in one way.
 */
export async function startSshd(): Promise<Sshd> {
  const ports = { plain: await freePort(), password: await freePort() };
  const sshd = new Sshd(ports, await startLink({ port: ports.plain }), await freePort());
  await sshd.server.printed(/Server listening.*Server listening/s);
  return sshd;
}

export class Sshd {
  /** The client's side. */
  readonly folder = scratchFolder();
  /** The `HOME` and `TMPDIR` of what is run there. */
  readonly remote = scratchFolder();
  /** For a daemon that is to use this `ssh`. */
  readonly env: Environment = { PATH: `${join(this.folder, 'bin')}:${process.env.PATH}`, SSH_AUTH_SOCK: undefined };
  readonly ssh = join(this.folder, 'bin/ssh');
  readonly link: FaultyLink;
  readonly server: Program;

  constructor(ports: { plain: number; password: number }, link: FaultyLink, closedPort: number) {
    this.link = link;
    const [host, user, restricted, noShell, stranger] = ['host', 'user', 'restricted', 'no-shell', 'stranger'].map(
      (name) => this.#createKey(name),
    );
    this.#write('authorized_keys', `${user}\nno-port-forwarding ${restricted}\ncommand="true" ${noShell}`);
    this.#write('known_hosts', `known ${host}\nchanged ${stranger}`);
    this.#configureClient(ports.password, closedPort);
    this.#configureServer(ports);
    this.setChromium(`exec '${chromiumPath()}' ${FLAGS.map((flag) => `'${flag}'`).join(' ')} "$@"`);
    // Run by root, sshd wants the empty folder that its service would have made.
    if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });
    this.server = new Program([programPath('sshd'), '-D', '-e', '-f', this.#path('sshd_config')], {
      env: { TMPDIR: this.remote },
    });
  }

  /** The script that `chromium` is on that host. */
  setChromium(body: string): void {
    writeProgram(join(this.remote, 'chromium'), body);
  }

  /** Starts the agent of the host `asking`, whose user takes a second to allow each use of the key. */
  async startAskingAgent(): Promise<void> {
    writeProgram(this.#path('allow'), 'sleep 1');
    const env = { SSH_ASKPASS: this.#path('allow'), SSH_ASKPASS_REQUIRE: 'force', SSH_AUTH_SOCK: this.#path('agent') };
    await new Program(['ssh-agent', '-D', '-a', env.SSH_AUTH_SOCK], { env }).printed(/Agent pid/);
    await new Program(['ssh-add', '-c', this.#path('user')], { env }).printed(/must confirm/);
  }

  /** Starts an agent that has the key for the host `by-agent`. */
  async startAgent(name: string): Promise<{ env: Environment; program: Program }> {
    const env = { SSH_AUTH_SOCK: this.#path(name) };
    const program = new Program(['ssh-agent', '-D', '-a', env.SSH_AUTH_SOCK]);
    await program.printed(/Agent pid/);
    await new Program(['ssh-add', this.#path('user')], { env }).printed(/Identity added/);
    return { env, program };
  }

  get logins(): number {
    return this.server.stderr.match(/Accepted publickey/g)?.length ?? 0;
  }

  /** The ssh processes that are running with this configuration, and have `flag`. */
  clients(flag = ''): number[] {
    return processesUsing(this.#path('ssh_config'))
      .filter(({ command }) => /^\S*ssh /.test(command) && command.includes(flag))
      .map(({ pid }) => pid);
  }

  /** The processes of browsers that were launched there. */
  browsers(): number[] {
    return processesUsing(`--user-data-dir=${this.remote}`).map(({ pid }) => pid);
  }

  #configureClient(passwordPort: number, closedPort: number): void {
    this.#write(
      'ssh_config',
      `Host unknown-key
        HostKeyAlias unknown
      Host changed-key
        HostKeyAlias changed
      Host password
        Port ${passwordPort}
      Host closed
        Port ${closedPort}
      Host refused-key password
        IdentityFile ${this.#path('stranger')}
      Host restricted no-shell
        IdentityFile ${this.#path('%n')}
      Host !refused-key !password !restricted !no-shell !by-agent *
        IdentityFile ${this.#path('user')}
      Host behind-box
        ProxyJump box
      Host behind-password
        ProxyJump password
      Host behind-unknown-key
        ProxyJump unknown-key
      Host closed-behind-box
        ProxyJump box
        Port ${closedPort}
      Host shared
        ControlMaster auto
        ControlPath ${this.#path('master')}
        ControlPersist yes
      Host asking
        IdentityAgent ${this.#path('agent')}
      Host busy
        LogLevel QUIET
        RequestTTY force
        RemoteCommand exit 1
        ForkAfterAuthentication yes
        StdinNull yes
        SessionType none
        PermitLocalCommand yes
        LocalCommand touch ${this.#path('local-command')}; echo noise
        ControlMaster auto
        ControlPath ${this.#path('busy-master')}
        ControlPersist yes
        ExitOnForwardFailure yes
        LocalForward 127.0.0.1:${this.link.port} 127.0.0.1:${closedPort}
      Host slow patient impatient
        ProxyCommand ${this.#path('slow')} %h %p
      Host patient
        ConnectTimeout 30
      Host impatient
        ConnectTimeout 1
      Host by-agent
        IdentityFile ${this.#path('only-in-agent')}
        IdentitiesOnly no
        IdentityAgent SSH_AUTH_SOCK
      Host *
        HostName 127.0.0.1
        Port ${this.link.port}
        HostKeyAlias known
        UserKnownHostsFile ${this.#path('known_hosts')}
        GlobalKnownHostsFile /dev/null
        IdentitiesOnly yes
        IdentityAgent none
        KexAlgorithms curve25519-sha256`,
    );
    // ssh finds ~/.ssh by the password file, whatever HOME says.
    mkdirSync(this.#path('bin'));
    const relay = `const far = net.connect(process.argv[2], process.argv[1]); process.stdin.pipe(far).pipe(process.stdout)`;
    writeProgram(
      this.#path('slow'),
      `echo 'Waking the machine' >&2; sleep "$WAKING_SECONDS"; exec '${process.execPath}' -e '${relay}' "$@"`,
    );
    writeProgram(this.ssh, `exec '${programPath('ssh')}' -F '${this.#path('ssh_config')}' "$@"`);
  }

  #configureServer(ports: { plain: number; password: number }): void {
    this.#write(
      'sshd_config',
      `ListenAddress 127.0.0.1:${ports.plain}
      ListenAddress 127.0.0.1:${ports.password}
      HostKey ${this.#path('host')}
      AuthorizedKeysFile ${this.#path('authorized_keys')}
      AllowUsers ${userInfo().username}
      PidFile none
      LogLevel VERBOSE
      StrictModes no
      UsePAM no
      PermitUserRC no
      PasswordAuthentication no
      KbdInteractiveAuthentication no
      SetEnv HOME=${this.remote} TMPDIR=${this.remote} TABHOLD_CHROMIUM=${join(this.remote, 'chromium')}
      Match LocalPort ${ports.password}
        PasswordAuthentication yes`,
    );
  }

  /** Returns the public half. */
  #createKey(name: string): string {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', name, '-f', this.#path(name)]);
    return readFileSync(this.#path(`${name}.pub`), 'utf8').trim();
  }

  #write(name: string, text: string): void {
    writeFileSync(this.#path(name), `${text}\n`, { mode: 0o600 });
  }

  #path(name: string): string {
    return join(this.folder, name);
  }
}
