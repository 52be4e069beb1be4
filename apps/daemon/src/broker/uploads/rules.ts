import type { Rules } from '../call.ts';

export const uploadRules: Rules = {};
