// A test process that is killed runs no clean-up. Its end closes our stdin, however it came.

import { sweep } from './sweep.js';

process.stdin.on('close', () => sweep(process.argv[2])).resume();
