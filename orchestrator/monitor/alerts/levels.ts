import { type Address, zeroAddress } from 'viem'
import { wireQuantity } from '../../base/index.ts'
import { atPriority, feesAt, readTip, type Snapshot, timeAt, viewAt } from '../../chain/index.ts'
import { findPolicy, type Gate, hasOperator, newestBlock, observe, perGate } from '../../gate/index.ts'
import { findWalletState } from '../../ledger/index.ts'
import type { Names } from '../../model/index.ts'
import { readBudgets } from '../../owner/index.ts'
import { type BudgetStanding, type Policy, type Prices, readPrices } from '../../policy/index.ts'

/** The gas of a token transfer, with room to spare. */
const TRANSFER_GAS = 100_000n
/** How long one reading of the chain serves the alerts and every scrape. */
export const READING_MS = 60_000
/** A reading takes five calls: the head, two for the registries, the tip and the guardian's balance. */
export const READING_CALLS_PER_DAY: number = (5 * 86_400_000) / READING_MS

/** The ether of a key that pays for gas. `perTransaction` is what one may need at the present fees. */
export type Purse = {
  payer: 'wallet' | 'operator' | 'guardian'
  address: Address
  balance: bigint
  perTransaction: bigint
}

/** What only the node can say of how much is left. `at` is in milliseconds since 1970. */
export type Reading = { at: number; purses: Purse[]; needsGas: boolean; prices?: Prices }

/** Whether the wallet's key must hold ether. A sponsor may pay, and signatures need no gas. */
export function needsGas({ account }: Gate, policies: readonly Policy[]): boolean {
  const rules = policies.flatMap((policy) => policy.rules)
  return !account.gas.mayBeSponsored && rules.some(({ sign, revokes }) => !sign && !revokes)
}

/** The purse of the wallet's key, and of the guardian if there is one. */
export async function readPurses(gate: Gate, { head, balance, guardian }: Snapshot): Promise<Purse[]> {
  const { rpc, sender } = gate
  const [tip, guardians] = await Promise.all([
    readTip(rpc),
    guardian === zeroAddress ? undefined : rpc.request('eth_getBalance', [guardian, 'latest'], wireQuantity),
  ])
  const perTransaction = TRANSFER_GAS * feesAt(head, tip).maxFeePerGas
  const own: Purse = {
    payer: hasOperator(gate) ? 'operator' : 'wallet',
    address: sender,
    balance,
    perTransaction,
  }
  if (guardians === undefined) return [own]
  return [own, { payer: 'guardian', address: guardian, balance: guardians, perTransaction }]
}

async function readChain(gate: Gate): Promise<Reading> {
  // This also latches a freeze that was made on chain, of which a server with no watcher would not hear.
  const { snapshot } = await observe(gate)
  const { head, digest } = snapshot
  const policy = await findPolicy(gate, digest)
  const [purses, prices] = await Promise.all([
    readPurses(gate, snapshot),
    policy?.limits.losses && readPrices(viewAt(gate.rpc, head), policy, timeAt(head.timestamp)),
  ])
  return { at: Date.now(), purses, needsGas: needsGas(gate, policy ? [policy] : []), prices }
}

const readingsOf = perGate((): { last?: Reading; next?: Promise<Reading>; askedAt: number } => ({
  askedAt: 0,
}))

/** The last reading of the chain that this process got. */
export const lastReading = (gate: Gate): Reading | undefined => readingsOf(gate).last

/** Reads the chain, unless this process has asked within `maxAgeMs`. Then it gives that answer, or that failure. */
export function takeReading(gate: Gate, maxAgeMs = READING_MS): Promise<Reading> {
  const kept = readingsOf(gate)
  if (kept.next && performance.now() - kept.askedAt < maxAgeMs) return kept.next
  kept.askedAt = performance.now()
  kept.next = atPriority('reads', () => readChain(gate)).then((reading) => {
    kept.last = reading
    return reading
  })
  return kept.next
}

/** The budgets of the policy that the store last saw in force, at the last reading's prices. It needs no node. */
export async function readStoredBudgets(
  gate: Gate,
): Promise<{ names: Names; budgets: BudgetStanding[]; now: number } | undefined> {
  const { seen, nextNonce = 0, settledBlock = 0n } = (await gate.ledger.read(findWalletState)) ?? {}
  const policy = seen && (await findPolicy(gate, seen.digest))
  if (!policy) return undefined
  const now = timeAt(newestBlock(gate).timestamp)
  const moment = { nonce: nextNonce, head: { number: settledBlock, timestamp: BigInt(now) } }
  const prices = lastReading(gate)?.prices
  const budgets = await gate.ledger.read((db) => readBudgets(db, policy, { moment, now, prices }))
  return { names: policy.names, budgets, now }
}
