// What ssh's exit means, in words. Only its log tells one failure from another. No I/O.

import { formatDuration } from '@tabhold/protocol/duration';
import type { SshEndpoint } from '@tabhold/protocol/endpoint';
import type { ErrorCode } from '@tabhold/protocol/errors';
import { safeUrl } from '@tabhold/protocol/redact';
import { DialError, type DialStep } from '../attach/dial-error.ts';

/** ssh's exit code for any failure of its own. */
export const SSH_FAILED = 255;

export interface SshExit {
  /** The exit code, the signal, or the system's error if it never ran. */
  status: number | string;
  log: string;
  /** Set if it was ended for taking too long to log in. */
  timedOutAfterMs: number | null;
}

/** What ssh says when its `ProxyJump` or `ProxyCommand` has ended, after that one's own reasons. */
const PROXY_ENDED = /^Connection closed by UNKNOWN port 65535/m;
const NO_GREETING = /^Connection timed out during banner exchange/m;
const NO_NEWS =
  /^(Connection (closed by|to) UNKNOWN|kex_exchange_identification|Transferred:|Bytes per|Authenticated to)/;

export function sshFailure(
  endpoint: SshEndpoint,
  { status, log, timedOutAfterMs }: SshExit,
  { hasProxyCommand } = { hasProxyCommand: false },
): DialError {
  const { host, target } = endpoint;
  const byHand = `\`${loginCommand(endpoint)}\``;
  const atProxy = PROXY_ENDED.test(log);
  const where = atProxy ? `the jump host before ${host}` : host;
  const said = (pattern: RegExp): string | undefined => pattern.exec(log)?.[1];
  const error = (step: DialStep, code: ErrorCode, message: string, fix: string): DialError =>
    new DialError(step, code, message, { fix });

  if (typeof status === 'string' && !status.startsWith('SIG')) {
    const fix = "Install OpenSSH's client, or add its folder to PATH.";
    const code = status === 'ENOENT' || status === 'EACCES' ? 'bad_config' : 'endpoint_unreachable';
    return error('ssh', code, `The daemon cannot run ssh (${status}).`, fix);
  }
  const badConfig = said(/^(.*(?: line \d+: .*|Bad owner or permissions on .*))$/m);
  if (badConfig && /bad configuration options|Bad owner/.test(log)) {
    const message = `ssh refuses its configuration: ${quotable(badConfig)}`;
    return error('ssh', 'bad_config', message, `Correct that file, until ${byHand} works.`);
  }
  const unknownName = said(/^ssh: Could not resolve hostname (\S+):/m);
  if (unknownName) {
    const fix = 'Check its spelling, ~/.ssh/config, and that this machine is on the network or VPN that knows it.';
    return error('lookup', 'endpoint_unreachable', `ssh found no address for the name ${unknownName}.`, fix);
  }
  const unreached = said(/^ssh: connect to host (\S+ port \d+: .*)$/m);
  if (unreached) {
    const fix =
      "Check that the machine is up and runs sshd on that port. The browser's port goes after a slash: /9222.";
    return error('tcp', 'endpoint_unreachable', `ssh cannot connect to ${quotable(unreached)}.`, fix);
  }
  if (/^Host key verification failed/m.test(log)) {
    if (/HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/.test(log)) {
      const fix = `Find out why before you trust it. ${byHand} shows the new key, and how to forget the old one.`;
      return error('host-key', 'endpoint_forbidden', `The host key of ${where} has changed, or is revoked.`, fix);
    }
    const fix = `Run ${byHand} once in a terminal, check the fingerprint and accept it.`;
    return error('host-key', 'endpoint_forbidden', `The host key of ${where} is not known.`, fix);
  }
  const methods = said(/Permission denied \(([\w,@.-]*)\)/);
  if (methods !== undefined && /password|keyboard-interactive/.test(methods)) {
    const message = `${where} accepted no key and asks for a password or a code, which tabhold cannot type.`;
    const fix = `Install your key there with ssh-copy-id, or keep ${byHand} open as a ControlMaster. ${AGENT}`;
    return error('login', 'endpoint_forbidden', message, fix);
  }
  if (methods !== undefined || /Too many authentication failures/.test(log)) {
    const fix = `Check the user and the key, until ${byHand} logs in without asking. ${AGENT}`;
    return error('login', 'endpoint_forbidden', `${where} refused every key that ssh offered.`, fix);
  }
  if (/open failed: administratively prohibited/.test(log)) {
    const message = `The sshd of ${where} does not allow forwarding${atProxy ? '' : ` to ${target}`}.`;
    const fix =
      "Allow it there: see AllowTcpForwarding and PermitOpen in sshd_config, and the key's authorized_keys line.";
    return error('forwarding', 'endpoint_forbidden', message, fix);
  }
  // Through a shared connection, ssh is not told the reason.
  const closed = said(/open failed: connect failed: (.*)|Stdio forwarding request failed: Session open refused/);
  if (!atProxy && (closed || /Session open refused/.test(log))) {
    const message = `Nothing answers at ${target} on ${host} (${quotable(closed ?? 'refused, or forwarding is off')}).`;
    const flag = `--remote-debugging-port=${target.split(':').at(-1)}`;
    const fix = `Start the browser there with ${flag} and a --user-data-dir, or pass --launch to \`session new\`.`;
    return error('port', 'endpoint_unreachable', message, fix);
  }
  const reasons = log.split(/[\r\n]+/).filter((line) => line.trim() && !NO_NEWS.test(line));
  const last = reasons.findLast((line) => line !== 'stdio forwarding failed');
  if (hasProxyCommand && (timedOutAfterMs !== null || NO_GREETING.test(log))) {
    const words = reasons.findLast((line) => !NO_GREETING.test(line));
    const limit = timedOutAfterMs === null ? 'its ConnectTimeout' : formatDuration(timedOutAfterMs);
    const message = `ssh had not reached ${host} through its ProxyCommand after ${limit}${words ? `, which said: ${quotable(words)}` : '.'}`;
    const fix = `See what ${byHand} waits for. If it is only slow, set a longer ConnectTimeout for ${host} in ~/.ssh/config.`;
    return error('tcp', 'endpoint_unreachable', message, fix);
  }
  if (timedOutAfterMs !== null) {
    const message = `ssh had not logged in to ${host} after ${formatDuration(timedOutAfterMs)}.`;
    const fix = `See what ${byHand} waits for. If it is only slow, raise the deadAfter setting.`;
    return error('tcp', 'endpoint_unreachable', message, fix);
  }
  const how = last && typeof status === 'number' ? `, saying: ${quotable(last)}` : ` with ${status}.`;
  return error('tcp', 'endpoint_unreachable', `ssh to ${host} ended${how}`, `Check that ${byHand} works.`);
}

const AGENT = 'A key with a passphrase must be in your agent: run ssh-add, and pass SSH_AUTH_SOCK on to tabhold.';

export function loginCommand({ user, host, port }: SshEndpoint): string {
  return `ssh ${port === null ? '' : `-p ${port} `}${user === null ? '' : `${user}@`}${host}`;
}

/** A server or a `ProxyCommand` may print anything, such as a link that logs in. */
export function quotable(line: string): string {
  return line
    .replace(/\p{Cc}/gu, '')
    .replace(/\w+:\/\/\S+/g, safeUrl)
    .trim()
    .slice(0, 300);
}
