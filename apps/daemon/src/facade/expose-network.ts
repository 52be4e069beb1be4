import { TabholdError } from '@tabhold/protocol/errors';
import { ANY_PORT } from '@tabhold/protocol/exposure';
import { MAX_GRANTS } from '../settings/values.ts';

const RULE = /^(?:<loopback>|localhost|127\.0\.0\.1|\[::1\]|::1)(?::(\d+))?$/i;

/** The ports that Playwright's `exposeNetwork` asks for. A port is exposed under all of loopback's names, or none. */
export function portsOfExposeNetwork(option: string): number[] {
  const rules = option.split(',').flatMap((rule) => rule.trim() || []);
  if (rules.length > MAX_GRANTS)
    throw new TabholdError('too_large', `exposeNetwork takes at most ${MAX_GRANTS} rules.`);
  return rules.map((rule) => {
    const [isLoopback, port] = RULE.exec(rule) ?? [];
    if (isLoopback && port === undefined) return ANY_PORT;
    if (Number(port) >= 1 && Number(port) <= 65_535) return Number(port);
    const message = `tabhold exposes only ports of localhost, and exposeNetwork asks for ${JSON.stringify(rule.slice(0, 100))}.`;
    throw new TabholdError('unsupported', message, {
      fix: "Give '<loopback>', or one port as in 'localhost:3000'. The browser reaches other hosts by its own network, or by `session new --proxy`.",
    });
  });
}
