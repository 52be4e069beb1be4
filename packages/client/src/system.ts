import { homedir } from 'node:os';
import path from 'node:path';
import type { System } from '@tabhold/protocol/systems/system';
import { systemOf } from '@tabhold/protocol/systems/system-of';

export function thisSystem(): System {
  return systemOf({ platform: process.platform, env: process.env, homeDir: homedir(), path });
}
