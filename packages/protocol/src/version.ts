declare const TABHOLD_VERSION: string | undefined;

/** The root package's version, which the bundler fills in. */
export const VERSION: string = typeof TABHOLD_VERSION === 'string' ? TABHOLD_VERSION : '0.0.0';
