import { append } from '../audit/trail.ts'
import { max } from '../base/math.ts'
import { type Head, timeAt } from '../chain/head.ts'
import { viewAt } from '../chain/reader.ts'
import { readNoncesSpent } from '../chain/signature-nonces.ts'
import { type Grant, PERMIT2, UNLIMITED } from '../intent/assets.ts'
import { isGrant, type Use } from '../intent/typed-data.ts'
import { ACTION_METER, type Charge, meterCharges } from '../invariants/claim.ts'
import { readAllowance, saveAllowance } from '../store/allowances.ts'
import { chargeMeters } from '../store/meters.ts'
import {
  type Followed,
  followedSignatures,
  moveSignature,
  type SignatureRow,
  type SignatureState,
} from '../store/signatures.ts'
import type { Tx } from '../store/store.ts'
import type { Gate } from './gate.ts'

/** How deep a grant's use must lie before it is no longer read again. */
const REORG_DEPTH = 64n

/** The allowance that a signed grant sets once it is submitted. */
export function grantOf({ kind, token, party }: Use): Grant {
  return { via: kind === 'permit' ? 'token' : 'permit2', token, spender: party }
}

/**
 * Ends the signatures whose nonce is spent at a block, or whose deadline the chain has passed with it unspent, and
 * revives the grants whose use a reorg undid. Run it before allowances read at that block are taken in, since it explains them.
 */
export async function settleSignatures(gate: Gate, head: Head): Promise<void> {
  const followed = await gate.store.read(followedSignatures)
  const spent = await readNoncesSpent(
    viewAt(gate.rpc, head.number),
    gate.wallet,
    followed.flatMap(({ uses }) => uses),
  )
  const moves = followed.flatMap((row) => {
    const state = nextState(row, spent.splice(0, row.uses.length), head)
    return state ? [{ row, state }] : []
  })
  if (moves.length === 0) return
  await gate.store.write(async (tx) => {
    const [used, now]: [SignatureRow[], number] = [[], timeAt(head.timestamp)]
    for (const { row, state } of moves) {
      if (!(await moveSignature(tx, row, state, head.number))) continue
      if (state === 'live') await revive(tx, row, head.number)
      if (row.usedAt !== undefined) continue
      const event = state === 'expired' ? state : 'used'
      await append(tx, 'signature', { event, id: row.actionId, block: head.number })
      await chargeMeters(tx, new Map([[ACTION_METER, 1n]]), now)
      if (event === 'used') used.push(row)
    }
    await bookUses(tx, used, head.number, now)
  })
}

/** A payment stays charged whatever a reorg does, so only grants are followed past their use. */
function nextState(
  { uses, usedAt }: Followed,
  spent: readonly (boolean | undefined)[],
  head: Head,
): SignatureState | undefined {
  const isUnspent = spent.every((one) => one === false)
  if (usedAt !== undefined) {
    if (isUnspent) return head.number >= usedAt ? 'live' : undefined
    return spent.includes(true) && head.number >= usedAt + REORG_DEPTH ? 'used' : undefined
  }
  if (spent.includes(true)) return uses.some(isGrant) ? 'newly-used' : 'used'
  return isUnspent && uses.every(({ deadline }) => deadline < head.timestamp) ? 'expired' : undefined
}

/** The allowance went with the reorg, which must not look like a draw. */
async function revive(tx: Tx, { actionId: id, uses }: SignatureRow, block: bigint): Promise<void> {
  for (const use of uses) {
    const tracked = await readAllowance(tx, grantOf(use))
    await saveAllowance(tx, { ...tracked, amount: max(0n, tracked.amount - use.amount), loggedAt: block })
  }
  await append(tx, 'signature', { event: 'reorged', id, block, uses })
}

async function bookUses(tx: Tx, rows: readonly SignatureRow[], block: bigint, now: number): Promise<void> {
  // Of several signatures over one nonce only one can have been used, so the largest is booked.
  const largest = new Map<string, { use: Use; rules: string[] }>()
  for (const { uses, claim } of rows) {
    for (const [index, use] of uses.entries()) {
      const key = [use.kind, use.token, use.party, use.nonce, index].join()
      if (use.amount >= (largest.get(key)?.use.amount ?? 0n)) largest.set(key, { use, rules: claim.rules })
    }
  }
  const charges: Charge[] = []
  for (const { use, rules } of largest.values()) {
    if (isGrant(use)) {
      // The old allowance may have been drawn before the permit replaced it, so the ledger leaves both.
      const tracked = await readAllowance(tx, grantOf(use))
      const amount =
        use.amount === UNLIMITED || tracked.amount === UNLIMITED ? use.amount : tracked.amount + use.amount
      await saveAllowance(tx, {
        ...tracked,
        amount,
        block: max(tracked.block, block),
        rules,
        since: now,
        sinceBlock: block,
      })
      continue
    }
    charges.push({ token: use.token, amount: use.amount, to: use.party, rules })
    if (use.kind !== 'permit2-transfer') continue
    // The token's allowance to Permit2 falls by the same outflow.
    const tracked = await readAllowance(tx, { via: 'token', token: use.token, spender: PERMIT2 })
    await saveAllowance(tx, {
      ...tracked,
      amount: max(0n, tracked.amount - use.amount),
      block: max(tracked.block, block),
    })
  }
  await chargeMeters(tx, meterCharges(charges), now)
}
