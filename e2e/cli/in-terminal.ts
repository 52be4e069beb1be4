import { Program, type ProgramOptions } from '../support/program.ts';
import type { Tabhold } from '../support/tabhold.ts';

/** Runs a command on a pseudo-terminal. Its stdout is all that the terminal is sent. */
export function inTerminal(tabhold: Tabhold, args: string[], { env }: ProgramOptions = {}): Program {
  const line = `stty cols 80 rows 24; exec ${[...tabhold.command, ...args].map(quoted).join(' ')}`;
  const script = process.platform === 'darwin' ? ['-q', '/dev/null', 'sh', '-c', line] : ['-qec', line, '/dev/null'];
  return new Program(['script', ...script], {
    cwd: tabhold.folder,
    input: null,
    env: { ...tabhold.env, SHELL: '/bin/sh', TERM: 'xterm', ...env },
  });
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
