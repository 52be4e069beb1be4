/** Whether a timeline's entry says that a client's work went wrong. A page's own errors are too common to count. */
export function isFailure({ type, level }: { type: string; level?: string }): boolean {
  return level === 'error' && !/^(console|exception|request)/.test(type);
}
