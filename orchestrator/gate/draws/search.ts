import type { Address } from 'viem'
import { min } from '../../base/index.ts'
import type { Head, Snapshot } from '../../chain/index.ts'
import { type Db, readSearch, type Search } from '../../ledger/index.ts'
import { NATIVE, type Names, PERMIT2 } from '../../model/index.ts'
import type { Gate } from '../wallet/index.ts'

/** What progress reports call the search. */
export const TASK = 'Searching for approvals'

/** One step of the search, up to `head`. */
export type Scan = {
  names: Names
  head: Head
  /** The wallet at the head. Without it, no block's logs can be left unread. */
  snapshot?: Snapshot | Promise<Snapshot>
  /** It stops after the first page that ends later, and can be resumed. */
  budgetMs: number
  /** The most log queries to spend on blocks that the ledger already explains. If they need more, they go unread. */
  mostPages: number
}

/** A step that has begun. */
export type Job = Scan & { gate: Gate; deadline: number }

/** The contracts whose events speak of a policy's tokens and rights. */
export function contractsOf(names: Names): Address[] {
  return [
    PERMIT2,
    ...[...new Set([...names.tokens.keys(), ...names.rights.keys()])].filter((token) => token !== NATIVE),
  ]
}

/** The contracts whose blocks before `from` are still to be accounted for. */
export function owedBy({ from, whole = [] }: Search, names: Names): Address[] {
  return from === 0n ? [] : contractsOf(names).filter((address) => !whole.includes(address))
}

/**
 * What has been searched of what a policy needs. With `scanFromBlock`, a new token or another start begins the
 * search again. Without it the search goes on from where it is, and the blocks behind it are the wallet's past.
 */
export async function searchFor(db: Db, { gate, names, head }: Job): Promise<Search & { isNew?: true }> {
  const saved = await readSearch(db)
  const { scanFromBlock: start } = gate.settings
  const needed = contractsOf(names)
  if (saved && needed.every((address) => saved.contracts.includes(address))) {
    const startsTooLate = start !== undefined && start < saved.from && owedBy(saved, names).length > 0
    if (!startsTooLate && (start ?? 0n) <= saved.to + 1n) return saved
  }
  if (start !== undefined) return { from: start, to: start - 1n, contracts: needed, isNew: true }
  const to = min(saved?.to ?? head.number, head.number)
  const contracts = [...new Set([...(saved?.contracts ?? []), ...needed])]
  const whole = saved?.from === 0n ? saved.contracts : saved?.whole
  return { from: to + 1n, to, contracts, whole, permits: saved?.permits, isNew: true }
}
