import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: 'boolean' },
    profile: { type: 'boolean' },
    peers: { type: 'string' },
    help: { type: 'boolean', short: 'h' },
  },
});

export const options = { ...values, rows: positionals };

/** A count of repetitions, which `--quick` cuts to a fifth. */
export function times(count: number): number {
  return options.quick ? Math.ceil(count / 5) : count;
}
