import { linux } from './linux.ts';
import { macos } from './macos.ts';
import type { Machine, System } from './system.ts';
import { windows } from './windows.ts';

export function systemOf(machine: Machine): System {
  if (machine.platform === 'win32') return windows(machine);
  if (machine.platform === 'darwin') return macos(machine);
  if (machine.platform === 'linux') return linux(machine);
  return { ...linux(machine), processTable: 'ps', serviceManager: null };
}
