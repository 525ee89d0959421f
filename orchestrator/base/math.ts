/** The total of some amounts. */
export function sum(amounts: Iterable<bigint>): bigint {
  let total = 0n
  for (const amount of amounts) total += amount
  return total
}

/** The greatest of some amounts. */
export function max(first: bigint, ...rest: bigint[]): bigint {
  return rest.reduce((most, amount) => (amount > most ? amount : most), first)
}

/** The least of some amounts. */
export function min(first: bigint, ...rest: bigint[]): bigint {
  return rest.reduce((least, amount) => (amount < least ? amount : least), first)
}

/** Adds an amount to a running total kept under a key. */
export function addTo<Key>(totals: Map<Key, bigint>, key: Key, amount: bigint): void {
  totals.set(key, (totals.get(key) ?? 0n) + amount)
}
