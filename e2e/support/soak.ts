/** Whether tests run in their long form, as under `scripts/soak`. */
export const SOAK = process.env.TABHOLD_SOAK === '1';
