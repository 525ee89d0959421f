import type { Address } from 'viem'

/** The hex digits that a wallet shows at each end of an address, and that a poisoner therefore copies. */
const SHOWN_DIGITS = 4

/** An address that shortens to the same `ends` as its `twin`. */
export type LookAlike = { address: Address; twin: Address; ends: string }

/** Each address that looks like a different one before it. */
export function findLookAlikes(addresses: Iterable<Address>): LookAlike[] {
  const byEnds = new Map<string, Address>()
  return [...new Set(addresses)].flatMap((address) => {
    const ends = `${address.slice(0, 2 + SHOWN_DIGITS)}…${address.slice(-SHOWN_DIGITS)}`
    const twin = byEnds.get(ends)
    if (!twin) byEnds.set(ends, address)
    return twin ? { address, twin, ends } : []
  })
}
