import { createRequire } from 'node:module';
import { endpointFor } from '@tabhold/client/paths';
import { readStateFile } from '@tabhold/client/state-file';
import { TabholdError } from '@tabhold/protocol/errors';
import { type Command, Option } from 'commander';
import { timeout } from '../option-values.ts';
import { action, command, type Invocation, sessionOption } from './define.ts';
import { type SettingFlags, withSettingOptions, withSettings } from './setting-options.ts';

interface McpFlags extends SettingFlags {
  attach?: string;
  headed?: boolean;
  backend?: 'cdp' | 'extension';
  state?: string;
  answerWithin?: number;
}

/** The MCP SDK's clients give a call 60 s. */
const ANSWER_WITHIN_MS = 50_000;

export function addAgentCommands(program: Command): void {
  const serving = command(program, 'mcp', 'serve a session to an agent, as an MCP server on stdio', [
    'mcp',
    'mcp -s shop',
    'mcp --attach 9222',
    'mcp --attach http://gpu-box:9222 --expose 5173 --block-domain ads.example.com',
  ])
    .addOption(sessionOption('use this one (default: TABHOLD_SESSION, or make one and end it on exit)'))
    .option('--attach <endpoint>', 'make the session on a running browser')
    .option('--headed', 'make it in a Chromium with a window')
    .addOption(new Option('--backend <backend>', 'how to reach the browser').choices(['cdp', 'extension']))
    .option('--state <file>', 'start it with the logins in this file')
    .option('--answer-within <duration>', "less than the client's timeout for a call (default: 50s)", timeout);
  withSettingOptions(serving).action(action(mcp));
}

async function mcp(call: Invocation<McpFlags>): Promise<void> {
  const { api } = call;
  const { json, daemon, session, answerWithin = ANSWER_WITHIN_MS, ...making } = call.options;
  const given = call.session();
  const [flag] = Object.keys(making).map((name) => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`);
  if (given !== undefined && flag !== undefined) {
    throw new TabholdError('usage', `${flag} is for a session that mcp makes, but ${given} was given.`, {
      fix: `Leave it out, or leave out -s and TABHOLD_SESSION. \`tabhold session set ${given}\` changes that session's settings.`,
    });
  }
  const { attach, state: file, ...wanted } = withSettings(api, making);
  const state = file === undefined ? undefined : await readStateFile(file);
  const { serveMcp }: typeof import('../mcp/main.ts') = createRequire(__filename)('./mcp.js');
  await serveMcp({
    daemon,
    answerWithinMs: answerWithin,
    session: given ?? { ...wanted, attach: attach && endpointFor(api, attach), state },
  });
}
