import { size } from 'viem'
import { max, min, sum } from '../../base/index.ts'
import { type Head, readNoncesSpent, type StateView, timeAt, viewAt } from '../../chain/index.ts'
import {
  append,
  chargeMeters,
  countBooked,
  type Followed,
  followedSignatures,
  isUndecided,
  liveSignatures,
  moveSignature,
  openSteps,
  readAllowance,
  type SignatureRow,
  type SignatureState,
  type Step,
  saveAllowance,
  type Tx,
} from '../../ledger/index.ts'
import {
  ACTION_METER,
  type Call,
  type Charge,
  type Grant,
  isGrant,
  meterCharges,
  NEVER_FALLS,
  PERMIT2,
  type Use,
} from '../../model/index.ts'
import type { Gate } from '../wallet/index.ts'

/** How deep a grant's use must lie before it is no longer read again. */
const REORG_DEPTH = 64n
/** The shortest form of a signature. */
const SIGNATURE_BYTES = 64

/** The allowance that a signed grant sets once it is submitted. */
export function grantOf({ kind, token, party }: Use): Grant {
  return { via: kind === 'permit' ? 'token' : 'permit2', token, spender: party }
}

/** For each traced call, the decisions whose live signatures it submits. `views[n]` is the state after `n` calls. */
export async function findSubmitted(
  gate: Gate,
  calls: readonly Call[],
  views: readonly StateView[],
): Promise<string[][]> {
  const mayCarry = ({ data }: Call): boolean => size(data) > SIGNATURE_BYTES + 32
  const live = calls.some(mayCarry) ? await gate.ledger.read(liveSignatures) : []
  const uses = live.flatMap((row) => row.uses)
  const owners = live.flatMap(({ actionId, uses }) => uses.map(() => actionId))
  const spent = await Promise.all(
    calls.map((call, index) =>
      mayCarry(call) ? readNoncesSpent(views[index + 1] as StateView, gate.wallet, uses) : [],
    ),
  )
  const isFirst = (call: number, use: number): boolean => spent.findIndex((after) => after[use]) === call
  return calls.map((_, call) => [...new Set(owners.filter((_, use) => isFirst(call, use)))])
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
    await chargeMeters(tx, new Map([[ACTION_METER, 1n]]), now)
  }
}

/**
 * Ends the signatures whose nonce is spent at a block, or whose deadline the chain has passed with it unspent, and
 * revives the grants whose use a reorg undid. Run it before allowances read at that block are taken in, since it explains them.
 */
export async function settleSignatures(gate: Gate, head: Head): Promise<void> {
  const followed = await gate.ledger.read(followedSignatures)
  const spent = await readNoncesSpent(
    viewAt(gate.rpc, head),
    gate.wallet,
    followed.flatMap(({ uses }) => uses),
  )
  const moves = followed.flatMap((row) => {
    const state = nextState(row, spent.splice(0, row.uses.length), head)
    return state ? [{ row, state }] : []
  })
  if (moves.length === 0) return
  await gate.ledger.write(async (tx) => {
    const [used, now]: [SignatureRow[], number] = [[], timeAt(head.timestamp)]
    const submitting = (await openSteps(tx))
      .filter(isUndecided)
      .flatMap(({ plan }) => plan.claim.submits ?? [])
    for (const { row, state } of moves) {
      if (state !== 'expired' && state !== 'live' && submitting.includes(row.actionId)) continue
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
  // Of several signatures over one nonce only one was used, and the chain does not say which.
  const rivals = new Map<string, { use: Use; least: bigint; rules: string[] }>()
  for (const { uses, claim } of rows) {
    for (const [index, use] of uses.entries()) {
      const key = [use.kind, use.token, use.party, use.nonce, index].join()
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
    if (use.kind !== 'permit2-transfer') continue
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
