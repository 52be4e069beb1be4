import { createRequire } from 'node:module';
import { endpointFor } from '@tabhold/client/paths';
import { readStateFile } from '@tabhold/client/state-file';
import type { EngineChoice } from '@tabhold/protocol/api/sessions';
import { TabholdError } from '@tabhold/protocol/errors';
import { type Command, Option } from 'commander';
import { timeout } from '../option-values.ts';
import { SKILL } from '../skill.ts';
import { print } from '../terminal/output.ts';
import { action, command, engineOption, type Invocation, sessionOption } from './define.ts';

interface McpFlags {
  attach?: string;
  headed?: boolean;
  backend?: 'cdp' | 'extension';
  state?: string;
  engine?: EngineChoice;
  answerWithin?: number;
}

/** The MCP SDK's clients give a call 60 s. */
const ANSWER_WITHIN_MS = 50_000;

export function addAgentCommands(program: Command): void {
  command(program, 'mcp', 'serve a session to an agent, as an MCP server on stdio', [
    'mcp',
    'mcp -s shop',
    'mcp --attach 9222',
  ])
    .addOption(sessionOption('use this one (default: TABHOLD_SESSION, or make one and end it on exit)'))
    .option('--attach <endpoint>', 'make the session on a running browser')
    .option('--headed', 'make it in a Chromium with a window')
    .addOption(new Option('--backend <backend>', 'how to reach the browser').choices(['cdp', 'extension']))
    .option('--state <file>', 'start it with the logins in this file')
    .addOption(engineOption())
    .option('--answer-within <duration>', "less than the client's timeout for a call (default: 50s)", timeout)
    .action(action(mcp));
  command(program, 'skill', 'print a one-page guide for agents', [
    'skill',
    'tabhold skill > skills/tabhold/SKILL.md',
  ]).action(action((call) => call.show({ skill: SKILL }, () => print(SKILL))));
}

async function mcp(call: Invocation<McpFlags>): Promise<void> {
  const { api, options } = call;
  const { attach, headed, backend, engine, state: file } = options;
  const given = call.session();
  if (given !== undefined && (attach ?? headed ?? backend ?? engine ?? file) !== undefined) {
    throw new TabholdError(
      'usage',
      `--attach, --headed, --backend, --engine and --state make a session, but ${given} was given.`,
      {
        fix: 'Leave them out, or leave out -s and TABHOLD_SESSION.',
      },
    );
  }
  const state = file === undefined ? undefined : await readStateFile(file);
  const { serveMcp }: typeof import('../mcp/main.ts') = createRequire(__filename)('./mcp.js');
  await serveMcp({
    daemon: options.daemon,
    answerWithinMs: options.answerWithin ?? ANSWER_WITHIN_MS,
    session: given ?? { attach: attach && endpointFor(api, attach), headed, backend, engine, state },
  });
}
