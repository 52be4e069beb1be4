import type { Check } from '@tabhold/protocol/api/doctor';
import { TabholdError } from '@tabhold/protocol/errors';

export function ok(name: string, message: string): Check {
  return { name, status: 'ok', message, fix: null };
}

export function warn(name: string, message: string, fix: string | null): Check {
  return { name, status: 'warn', message, fix };
}

export function fail(name: string, message: string, fix: string | null): Check {
  return { name, status: 'fail', message, fix };
}

export function skipped(name: string, message: string): Check {
  return { name, status: 'skipped', message, fix: null };
}

export function failedWith(name: string, thrown: unknown): Check {
  const { message, fix } = TabholdError.from(thrown);
  return fail(name, message, fix);
}
