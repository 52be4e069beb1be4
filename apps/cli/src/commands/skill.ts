import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { absolutePath } from '@tabhold/client/paths';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Command } from 'commander';
import { SKILL } from '../skill.ts';
import { hint, print } from '../terminal/output.ts';
import { action, command, type Invocation } from './define.ts';

interface Installed {
  path: string;
  /** Where the text that was there before is kept, as its user may have edited it. */
  backup: string | null;
}

export function addSkillCommands(program: Command): void {
  const skill = command(program, 'skill', 'print or install a one-page guide for agents', ['skill', 'skill install']);
  skill.action(action((call) => call.show({ skill: SKILL }, () => print(SKILL))));
  command(skill, 'install [folder]', 'put it in a folder of skills (default: ~/.claude/skills and ~/.agents/skills)', [
    'skill install',
    'skill install .claude/skills',
  ]).action(action(install));
}

async function install(call: Invocation): Promise<void> {
  const [given] = call.args;
  if (given === '') throw new TabholdError('usage', 'The folder is an empty string. Nothing was written.');
  // Claude Code reads only its own folder. Most other agents share the second.
  const usual = [process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), join(homedir(), '.agents')];
  const folders = given ? [absolutePath(given)] : usual.map((folder) => join(folder, 'skills'));
  const installed = folders.map((folder) => writeSkill(join(folder, 'tabhold', 'SKILL.md')));
  await call.show(installed, () => {
    for (const { path, backup } of installed) {
      print(path);
      if (backup) hint(`What was there is kept in ${backup}`);
    }
  });
}

function writeSkill(path: string): Installed {
  const text = `${SKILL}\n`;
  try {
    const before = existsSync(path) ? readFileSync(path, 'utf8') : text;
    const backup = before === text ? null : `${path}.bak`;
    mkdirSync(dirname(path), { recursive: true });
    if (backup) writeFileSync(backup, before);
    writeFileSync(path, text);
    return { path, backup };
  } catch (error) {
    throw new TabholdError('usage', `Cannot write ${path}: ${(error as Error).message}`, {
      fix: 'Name another folder, as in `tabhold skill install .claude/skills`.',
    });
  }
}
