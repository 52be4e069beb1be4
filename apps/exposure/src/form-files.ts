/**
 * Chromium sends a form's file straight from the disk, and leaves it out of an intercepted request. A `File` that only
 * wraps that one has no path, so its bytes are shown.
 */
export function detachFormFiles(): void {
  const detached = (value: unknown): unknown => {
    if (!(value instanceof File)) return value;
    // A form posts a folder's files under their relative paths.
    const { webkitRelativePath, name, type, lastModified } = value;
    return new File([value], webkitRelativePath || name, { type, lastModified });
  };
  const rebuild = (form: FormData): void => {
    const entries = [...form];
    if (entries.every(([, value]) => typeof value === 'string')) return;
    for (const [name] of entries) form.delete(name);
    for (const [name, value] of entries) form.append(name, value);
  };
  for (const method of ['append', 'set'] as const) {
    FormData.prototype[method] = new Proxy(FormData.prototype[method], {
      apply: (native, form, args) => Reflect.apply(native, form, args.map(detached)),
    });
  }
  globalThis.addEventListener('formdata', (event) => rebuild((event as FormDataEvent).formData), true);
}
