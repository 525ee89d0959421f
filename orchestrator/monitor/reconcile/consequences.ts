import { type Address, zeroAddress } from 'viem'
import { toJson } from '../../base/index.ts'
import { timeAt } from '../../chain/index.ts'
import { freezeWallet, type Gate, newestBlock, observeCurrent } from '../../gate/index.ts'
import { bookExcess, grantsInMotion, liveAllowances, type Tx } from '../../ledger/index.ts'
import type { Charge } from '../../model/index.ts'
import type { Books, Finding } from './books.ts'
import type { Report } from './report.ts'
import type { Session } from './session.ts'

/**
 * Charges the budget with what left unplanned and has not been booked. Both are running totals, and the
 * caller appends these charges to the trail in this transaction, so nothing is ever charged twice.
 * With no recipient and no rule, they count toward the asset's own cap and no narrower one.
 * The books must hold the whole trail, and the gate must have read the allowances at their last block.
 */
export async function chargeExcess(
  tx: Tx,
  { gate, unbooked }: Session,
  books: Books,
): Promise<Report['charges']> {
  // The gate has yet to book what was drawn on these.
  const unread = (await liveAllowances(tx)).filter(({ loggedAt }) => loggedAt !== undefined)
  const waiting = [...(await grantsInMotion(tx)).values(), ...unread.map(({ grant }) => grant)]
  const charges = Object.entries(books.totals).flatMap(([token, { unplanned, booked }]): Charge[] =>
    unplanned > booked &&
    !unbooked.includes(token as Address) &&
    !waiting.some((grant) => grant.token === token)
      ? [{ token: token as Address, amount: unplanned - booked, to: zeroAddress, rules: [] }]
      : [],
  )
  await bookExcess(tx, charges, books.block, timeAt(newestBlock(gate).timestamp))
  return toJson(charges) as Report['charges']
}

/**
 * Freezes the wallet for a bypass since its last affirmation, so affirming again acknowledges it.
 * A change of signing authority freezes even with `always` off.
 */
export async function freezeForBypass(
  gate: Gate,
  findings: readonly Finding[],
  options: { affirmedBlock: bigint; always: boolean },
): Promise<Report['froze']> {
  const since = (block: bigint): Finding | undefined => {
    const later = findings.filter((finding) => finding.block > block)
    const isBypass = (finding: Finding): boolean => ['duplicate', 'unauthorized'].includes(finding.class)
    return later.find(({ delegate }) => delegate) ?? (options.always ? later.find(isBypass) : undefined)
  }
  if (!since(options.affirmedBlock)) return undefined
  // The owner may have affirmed while the blocks were read.
  const { snapshot, state } = await observeCurrent(gate)
  const cause = since(snapshot.affirmedBlock)
  if (!cause || state.freeze) return undefined
  const code = cause.delegate ? 'DELEGATION_CHANGED' : cause.class.toUpperCase()
  const reason = `in block ${cause.block}, ${cause.reason}`
  return { reason, ...(await freezeWallet(gate, { code, reason, epoch: snapshot.epoch })) }
}
