import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: 'boolean' },
    profile: { type: 'boolean' },
    rtt: { type: 'string', default: '300' },
    only: { type: 'string' },
    peers: { type: 'string' },
    help: { type: 'boolean', short: 'h' },
  },
});

export const options = { ...values, rows: positionals };

/** Of the slow link, in the rows that count round trips. */
export const RTT_MS = Number(options.rtt);

/** A count of repetitions, which `--quick` cuts to a fifth. */
export function times(count: number): number {
  return options.quick ? Math.ceil(count / 5) : count;
}
