import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { complete } from './completion.ts';
import { createProgram } from './program.ts';

function below(command, words = []) {
  const shown = command.commands.filter((each) => each.description() !== '');
  return shown.flatMap((each) => [[[...words, each.name()].join(' '), each], ...below(each, [...words, each.name()])]);
}

function examplesOf(command) {
  let help = '';
  command.configureOutput({
    writeOut: (text) => {
      help += text;
    },
  });
  command.outputHelp();
  return [...(help.split('Examples:')[1] ?? '').matchAll(/\btabhold ((?:'[^']*'|"[^"]*"|[^'"\n|)<>])+)/g)].map(
    ([, line]) => line,
  );
}

/** Reads a line as the program would, and acts on nothing. */
function parse(line) {
  const program = createProgram();
  for (const [, command] of below(program)) if (command.commands.length === 0) command.action(() => {});
  const words = line.match(/'[^']*'|"[^"]*"|\S+/g).map((word) => word.replace(/^(['"])(.*)\1$/, '$2'));
  return program.parse(words, { from: 'user' });
}

test('every command has examples, and each of them parses, also with --json', () => {
  vi.stubEnv('PASSWORD', 'what one example reads from the environment');
  for (const [name, command] of below(createProgram())) {
    const examples = examplesOf(command);
    expect(examples, name).not.toEqual([]);
    for (const example of examples) expect(() => parse(`${example} --json`), example).not.toThrow();
  }
});

test('the manual names every command and option', () => {
  const manual = readFileSync(new URL('../../../docs/cli.md', import.meta.url), 'utf8');
  const names = below(createProgram()).flatMap(([name, { options }]) => [
    `\`${name}`,
    ...options.map(({ long }) => long),
  ]);
  expect(names.filter((name) => !manual.includes(name))).toEqual([]);
});

test("a script that looks like one of the program's own options is still the script", () => {
  const exec = parse("exec -e '-Value'").commands.find((command) => command.name() === 'exec');
  expect(exec.opts().eval).toBe('-Value');
});

test.each([
  ['tab s', ['select']],
  ['exec -s ', ['k3f9', 'shop']],
  ['session end s', ['shop']],
  ['session end shop ', []],
  ['--daemon run ses', ['session']],
  ['session new --link = k', ['keeper']],
  ['exec -f ', []],
])('`%s` completes to %j', async (line, expected) => {
  const sessions = async () => [{ word: 'k3f9' }, { word: 'shop' }];
  expect((await complete(createProgram(), line.split(' '), sessions)).map(({ word }) => word)).toEqual(expected);
});
