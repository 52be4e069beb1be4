let loading = true;

export function notInEngine(what: string): Error {
  return new Error(
    `This needs ${what}, which tabhold's engine does not have. Use connectOverCDP with \`tabhold session url\`.`,
  );
}

/**
 * Stands in for what Playwright loads for other jobs, such as launching browsers. While Playwright loads, anything may
 * be done with it. Afterwards a call throws, so that a feature that is missing says so and does not hang.
 */
export function absent(name: string): object {
  const use = (): object => {
    if (loading) return absent(name);
    throw notInEngine(name);
  };
  // An arrow function could not be extended or constructed.
  function standIn(): void {}
  return new Proxy(partly(name, standIn), { apply: use, construct: use });
}

/** A module of which we have only some parts. */
export function partly<Parts extends object>(name: string, parts: Parts): Parts {
  return new Proxy(parts, {
    get(_, key): unknown {
      const isProbe = typeof key === 'symbol' || key === '__esModule' || key === 'then';
      return isProbe || key in parts ? Reflect.get(parts, key) : absent(`${name}.${key}`);
    },
  });
}

export function finishLoading(): void {
  loading = false;
}
