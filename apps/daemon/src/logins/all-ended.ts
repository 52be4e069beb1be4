/** Like `Promise.all`, but fails only once all have ended. What is made after a failure would not be cleared away. */
export async function allEnded<const List extends readonly unknown[]>(
  list: List,
): Promise<{ -readonly [At in keyof List]: Awaited<List[At]> }> {
  await Promise.allSettled(list);
  return Promise.all(list);
}
