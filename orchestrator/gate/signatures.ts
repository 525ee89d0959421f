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
import { endSignature, liveSignatures, type SignatureRow } from '../store/signatures.ts'
import type { Tx } from '../store/store.ts'
import type { Gate } from './gate.ts'

/** The allowance that a signed grant sets once it is submitted. */
export function grantOf({ kind, token, party }: Use): Grant {
  return { via: kind === 'permit' ? 'token' : 'permit2', token, spender: party }
}

/**
 * Ends the signatures whose nonce is spent at a block, or whose deadline the chain has passed with it unspent.
 * Run it before allowances read at that block are taken in, since a used grant explains them.
 */
export async function settleSignatures(gate: Gate, head: Head): Promise<void> {
  const live = await gate.store.read(liveSignatures)
  const spent = await readNoncesSpent(
    viewAt(gate.rpc, head.number),
    gate.wallet,
    live.flatMap(({ uses }) => uses),
  )
  const ended = live.flatMap((row): { row: SignatureRow; state: 'used' | 'expired' }[] => {
    const own = spent.splice(0, row.uses.length)
    if (own.includes(true)) return [{ row, state: 'used' }]
    const hasExpired = !own.includes(undefined) && row.uses.every(({ deadline }) => deadline < head.timestamp)
    return hasExpired ? [{ row, state: 'expired' }] : []
  })
  if (ended.length === 0) return
  await gate.store.write(async (tx) => {
    const [used, now]: [SignatureRow[], number] = [[], timeAt(head.timestamp)]
    for (const { row, state } of ended) {
      if (!(await endSignature(tx, row.actionId, state, head.number))) continue
      await append(tx, 'signature', { event: state, id: row.actionId, block: head.number })
      await chargeMeters(tx, new Map([[ACTION_METER, 1n]]), now)
      if (state === 'used') used.push(row)
    }
    await bookUses(tx, used, head.number, now)
  })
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
