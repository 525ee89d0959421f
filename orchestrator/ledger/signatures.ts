import { max, min, sum } from '../base/index.ts'
import {
  ACTION_METER,
  type Charge,
  type Grant,
  isGrant,
  isPermit2Transfer,
  meterCharges,
  meterWorth,
  NEVER_FALLS,
  PERMIT2,
  saleMeter,
  type Use,
} from '../model/index.ts'
import type { Tx } from './ledger.ts'
import { readAllowance, saveAllowance } from './rows/allowances.ts'
import { countBooked, noteEmptied } from './rows/looks.ts'
import { chargeMeters } from './rows/meters.ts'
import {
  type Followed,
  liveSignatures,
  moveSignature,
  type SignatureRow,
  type SignatureState,
} from './rows/signatures.ts'
import { isUndecided, openSteps, type Step } from './rows/steps.ts'
import { append } from './trail.ts'

/** The allowance that a signed grant sets once it is submitted. */
export function grantOf({ kind, token, party }: Use): Grant {
  return { via: kind === 'permit' ? 'token' : 'permit2', token, spender: party }
}

/** Ends the signatures that a landed step submitted. The step's own figures say what they took and what they left. */
export async function settleSubmitted(
  tx: Tx,
  step: Step,
  paid: readonly Charge[],
  block: bigint,
  now: number,
): Promise<void> {
  const { submits = [] } = step.plan.claim
  for (const row of submits.length > 0 ? await liveSignatures(tx) : []) {
    if (!submits.includes(row.actionId)) continue
    // Someone else may have submitted a payment first, and the step have gone on without it.
    if (row.claim.outflows.some(({ token }) => !paid.some((charge) => charge.token === token))) continue
    await moveSignature(tx, row, row.uses.some(isGrant) ? 'newly-used' : 'used', block)
    await append(tx, 'signature', { event: 'used', id: row.actionId, block, by: step.actionId })
    // A cancelled order no longer shows whether it was filled first.
    if (row.claim.worth?.isOrder) await chargeWorth(tx, row, now)
    await chargeMeters(tx, new Map([[ACTION_METER, 1n]]), now)
  }
}

/** It may be found long after it was used, which was by its deadline. */
async function chargeWorth(tx: Tx, { claim: { worth }, uses }: SignatureRow, now: number): Promise<void> {
  if (!worth) return
  await chargeMeters(tx, meterWorth(worth), Math.min(now, ...uses.map(({ deadline }) => Number(deadline))))
  // This one is dated now, as the draw that it explains may be.
  for (const { token, amount, to } of worth.stakes)
    await chargeMeters(tx, new Map([[saleMeter(token, to), amount]]), now)
}

/** The allowance went with the reorg, which must not look like a draw. */
async function revive(tx: Tx, { actionId: id, uses }: SignatureRow, block: bigint): Promise<void> {
  for (const use of uses) {
    const tracked = await readAllowance(tx, grantOf(use))
    await saveAllowance(tx, { ...tracked, amount: max(0n, tracked.amount - use.amount), loggedAt: block })
  }
  await append(tx, 'signature', { event: 'reorged', id, block, uses })
}

/** A permit whose nonce went to another granted nothing. A reorg may yet let it win, so its allowance is still read. */
async function bookLoser(tx: Tx, { uses, claim: { rules } }: SignatureRow): Promise<void> {
  for (const grant of uses.map(grantOf)) {
    const tracked = await readAllowance(tx, grant)
    if (tracked.amount === 0n && !tracked.loggedAt && !tracked.replaced)
      await saveAllowance(tx, { ...tracked, rules })
    await noteEmptied(tx, grant)
  }
}

async function bookUses(tx: Tx, rows: readonly SignatureRow[], block: bigint, now: number): Promise<void> {
  // Of several signatures over one nonce only one was used, and no event has said which.
  const rivals = new Map<string, { use: Use; least: bigint; rules: string[] }>()
  for (const { uses, claim } of rows) {
    for (const [index, use] of uses.entries()) {
      // A token and Permit2 each keep nonces of their own.
      const key = [use.kind, isPermit2Transfer(use), use.token, use.party, use.nonce, index].join()
      const rival = rivals.get(key)
      const largest = rival && rival.use.amount > use.amount ? rival : { use, rules: claim.rules }
      rivals.set(key, { ...largest, least: min(use.amount, rival?.least ?? use.amount) })
    }
  }
  const charges: Charge[] = []
  const inOrder = [...rivals.values()].sort((a, b) => (a.use.nonce < b.use.nonce ? -1 : 1))
  for (const { use, least, rules } of inOrder) {
    if (isGrant(use)) {
      const tracked = await readAllowance(tx, grantOf(use))
      // No getter shows whether the old allowance was drawn before the permit replaced it. The next look finds out.
      const replaced = sum(
        [tracked.amount, tracked.replaced ?? 0n, use.amount - least].filter((one) => one < NEVER_FALLS),
      )
      await saveAllowance(tx, {
        ...tracked,
        amount: least,
        replaced: replaced > 0n ? replaced : undefined,
        expiresAt: undefined,
        block: max(tracked.block, block),
        loggedAt: tracked.amount >= NEVER_FALLS ? block : tracked.loggedAt,
        rules,
        since: now,
        sinceBlock: block,
      })
      continue
    }
    const charge = { token: use.token, amount: use.amount, to: use.party, rules }
    charges.push(charge)
    // It may be found long after it was used, which was by its deadline.
    await chargeMeters(tx, meterCharges([charge]), Math.min(now, Number(use.deadline)))
    if (!isPermit2Transfer(use)) continue
    // The token's allowance to Permit2 falls by the same outflow.
    const tracked = await readAllowance(tx, { via: 'token', token: use.token, spender: PERMIT2 })
    await saveAllowance(tx, {
      ...tracked,
      amount: max(0n, tracked.amount - use.amount),
      block: max(tracked.block, block),
    })
  }
  await countBooked(tx, 'other', charges, block)
}

/** A payment as if it had been signed for just what was taken. */
function settledTo(row: Followed, taken: bigint): Followed {
  const { uses, claim } = row
  const most = uses[0]?.amount ?? 0n
  if (taken >= most) return row
  const worth = claim.worth && { ...claim.worth, loss: (claim.worth.loss * taken + most - 1n) / most }
  return { ...row, uses: uses.map((use) => ({ ...use, amount: taken })), claim: { ...claim, worth } }
}

/** Changes the state of signatures as a block shows them, and books what the newly used ones paid or granted. */
export async function moveSignatures(
  tx: Tx,
  moves: readonly { row: Followed; state: SignatureState; taken?: bigint; hasLost?: boolean }[],
  block: bigint,
  now: number,
): Promise<void> {
  const used: SignatureRow[] = []
  const submitting = (await openSteps(tx)).filter(isUndecided).flatMap(({ plan }) => plan.claim.submits ?? [])
  for (const { row: signed, state, taken, hasLost } of moves) {
    const row = taken === undefined ? signed : settledTo(signed, taken)
    if (state !== 'expired' && state !== 'live' && submitting.includes(row.actionId)) continue
    if (!(await moveSignature(tx, row, state, block))) continue
    if (state === 'live') await revive(tx, row, block)
    if (row.usedAt !== undefined) continue
    const event = state === 'expired' ? state : 'used'
    await append(tx, 'signature', { event, id: row.actionId, block, taken })
    await chargeMeters(tx, new Map([[ACTION_METER, 1n]]), now)
    if (event === 'used' || row.uses.some(({ order }) => order?.isPartial)) await chargeWorth(tx, row, now)
    if (hasLost) await bookLoser(tx, row)
    else if (event === 'used' && !row.claim.worth?.isOrder) used.push(row)
  }
  await bookUses(tx, used, block, now)
}
