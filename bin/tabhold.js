#!/usr/bin/env node
// Every command starts here, so this loads nothing that it can do without.

const built = `${__dirname}/../dist/cli.js`;
require(require('node:fs').existsSync(built) ? built : require('./first-run.js').buildCli());
