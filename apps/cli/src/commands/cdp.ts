import { sessionPath } from '@tabhold/client/api';
import { sessionWait } from '@tabhold/client/sessions';
import type { RawCommand, RawReply } from '@tabhold/protocol/api/cdp';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Command } from 'commander';
import { timeout } from '../option-values.ts';
import { readScript } from '../script-source.ts';
import { jsonFix } from '../shell-quotes.ts';
import { printJson, warn } from '../terminal/output.ts';
import { action, command, type Invocation, sessionOption } from './define.ts';

export function addCdpCommand(program: Command): void {
  command(program, 'cdp <method> [params]', 'send one raw CDP command, and print its result', [
    `cdp Runtime.evaluate '{"expression": "document.title"}'`,
    'cdp --browser Browser.getVersion',
    'tabhold cdp Network.setCookies - < cookies.json',
  ])
    .addOption(sessionOption())
    .option('--browser', 'at browser level, instead of on the current tab')
    .option('--timeout <duration>', 'its clock stops while the link is down (default: 60s)', timeout)
    .action(action(cdp));
}

async function cdp(call: Invocation<{ browser?: boolean; timeout?: number }>): Promise<void> {
  const [method = '', text = '{}'] = call.args;
  const params = paramsOf(text === '-' ? (await readScript({ file: '-' })).code : text);
  const body: RawCommand = { method, params, browser: call.options.browser, timeoutMs: call.options.timeout };
  const path = sessionPath(call.session(), '/cdp');
  const wait = sessionWait(call.api, call.session(), `Waiting for the answer to ${method}`);
  const { result, warnings } = await call.api.call<RawReply>({ method: 'POST', path, body }, wait);
  warnings.forEach(warn);
  printJson(result);
}

function paramsOf(text: string): Record<string, unknown> {
  let where = '';
  try {
    const params = JSON.parse(text);
    if (params instanceof Object && !Array.isArray(params)) return params;
  } catch (error) {
    // The parser's own message quotes the text, which may hold a cookie.
    where = / at position \d+/.exec((error as Error).message)?.[0] ?? '';
  }
  throw new TabholdError('usage', `The parameters are not a JSON object${where}.`, {
    fix: jsonFix(),
  });
}
