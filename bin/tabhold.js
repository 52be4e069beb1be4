#!/usr/bin/env node
// Every command starts here, so this loads nothing that it can do without.

const { existsSync, readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { Script } = require('node:vm');

const built = join(__dirname, '../dist');
const dist = existsSync(join(built, 'cli.image')) ? built : require('./first-run.js').build();

// The image is the source of cli.js, a zero byte, and V8's bytecode for it. Another version of Node ignores the bytecode.
const image = readFileSync(join(dist, 'cli.image'));
const end = image.indexOf(0);
const filename = join(dist, 'cli.js');
const script = new Script(image.toString('utf8', 0, end), { filename, cachedData: image.subarray(end + 1) });
script.runInThisContext()(createRequire(filename), filename, dist);
