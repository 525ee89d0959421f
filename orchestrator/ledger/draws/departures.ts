import type { Address } from 'viem'
import { max, min, sum } from '../../base/index.ts'
import type { Log, Snapshot } from '../../chain/index.ts'
import { ROUNDING } from '../../effects/index.ts'
import {
  type Allowance,
  grantKey,
  isRight,
  type Names,
  NEVER_FALLS,
  pegOf,
  usableAmount,
} from '../../model/index.ts'
import { type Evidence, type Fall, isBottomless, takenBy } from '../../policy/index.ts'
import { grantIn, transfersIn } from '../../protocols/index.ts'
import type { Db } from '../ledger.ts'
import { liveAllowances, readAllowance, type TrackedAllowance } from '../rows/allowances.ts'
import { bookedSince, type Look } from '../rows/looks.ts'
import { findStepByAnyHash, isUndecided, openSteps, type Step, stepsSettledAfter } from '../rows/steps.ts'

// Compares a reading of the chain with the ledger, to find what left the wallet by no step of the gate's.

/** The wallet as read at a snapshot's block. */
export type Sighting = {
  names: Names
  snapshot: Snapshot
  allowances: readonly Allowance[]
  balances: ReadonlyMap<Address, bigint>
  /** The wallet has owners, so what leaves by no act of the gate's key is their doing, and charges no budget. */
  allowsOutsideActs?: boolean
}

/** A transfer out of the wallet that no step made. */
export type Departure = { token: Address; to: Address; amount: bigint; block: bigint }

/** An allowance that differs from what the ledger left. */
export type Change = { tracked: TrackedAllowance; now: Allowance }

/** How one token's state differs from the ledger's. */
export type Difference = {
  token: Address
  changes: Change[]
  bottomless: Evidence['bottomless']
  /** Whether some spender may have drawn with no allowance of the ledger's falling. */
  isExposed: boolean
  /** How far the balance is below what the ledger's steps explain. Unset if either balance is unknown. */
  shortfall: bigint | undefined
  /** What has been booked since the look. */
  booked: bigint
  /** The steps that the chain has yet to decide, and that move the token or its allowances. */
  moving: Step[]
}

/** Compares each of the policy's tokens, and any other with an allowance that changed, with the ledger. */
export async function findDifferences(db: Db, sighting: Sighting, look: Look): Promise<Difference[]> {
  const { names, snapshot, balances } = sighting
  const { head, nonce } = snapshot
  const undecided = (await openSteps(db)).filter(isUndecided)
  const changes = await findChanges(db, sighting, undecided)
  const settled = (await stepsSettledAfter(db, look.block)).filter(({ block = 0n }) => block <= head.number)
  const paid = settled.flatMap(({ result }) => result?.outflows ?? [])
  const gained = settled.flatMap(({ result }) => result?.gains ?? [])
  const landed = undecided.filter((step) => step.nonce !== undefined && step.nonce < nonce)
  const bottomless: Evidence['bottomless'][number][] = []
  for (const allowance of sighting.allowances) {
    const drawable = { ...allowance, amount: usableAmount(allowance, BigInt(look.time)), rules: [] }
    if (isBottomless(drawable))
      bottomless.push({ ...drawable, rules: (await readAllowance(db, allowance.grant)).rules })
  }

  const tokens = new Set([...names.tokens.keys(), ...changes.map(({ now }) => now.grant.token)])
  return [...tokens].map((token): Difference => {
    const total = (list: readonly { token: Address; amount: bigint }[]): bigint =>
      sum(list.filter((one) => one.token === token).map(({ amount }) => amount))
    const [before, after] = [look.balances[token], balances.get(token)]
    const spent = total(paid) - total(gained) + total(landed.flatMap(({ plan }) => plan.claim.outflows))
    const rounding = pegOf(names, token) === token ? 0n : ROUNDING
    const tolerance = max(names.tokens.get(token)?.tolerance ?? 0n, rounding) * BigInt(settled.length + 1)
    const own = changes.filter(({ now }) => now.grant.token === token)
    const open = bottomless.filter(({ grant }) => grant.token === token)
    const missing = before === undefined || after === undefined ? undefined : before - spent - after
    if (sighting.allowsOutsideActs)
      return {
        token,
        changes: own,
        bottomless: [],
        isExposed: false,
        shortfall: 0n,
        booked: bookedSince(look, token),
        moving: [],
      }
    return {
      token,
      changes: own,
      bottomless: open,
      isExposed:
        open.length > 0 ||
        look.bottomless.includes(token) ||
        own.some(({ tracked }) => tracked.loggedAt !== undefined),
      shortfall: names.tokens.get(token)?.debtOf
        ? 0n
        : missing !== undefined && missing <= tolerance
          ? min(0n, missing)
          : missing,
      booked: bookedSince(look, token),
      moving: undecided.filter(({ plan: { claim } }) =>
        [...claim.outflows, ...claim.approvals.map(({ grant }) => grant)].some((one) => one.token === token),
      ),
    }
  })
}

/** A grant that an undecided step changes is left for that step's settlement. */
async function findChanges(db: Db, { allowances, snapshot }: Sighting, undecided: Step[]): Promise<Change[]> {
  const live = new Map((await liveAllowances(db)).map((record) => [grantKey(record.grant), record]))
  const moving = new Set(
    undecided.flatMap(({ plan }) => plan.claim.approvals).map(({ grant }) => grantKey(grant)),
  )
  const changes: Change[] = []
  for (const now of allowances) {
    const record = live.get(grantKey(now.grant))
    const isSame = record
      ? now.amount === record.amount &&
        now.expiresAt === record.expiresAt &&
        !record.loggedAt &&
        !record.replaced
      : now.amount === 0n
    if (isSame || moving.has(grantKey(now.grant))) continue
    const tracked = record ?? (await readAllowance(db, now.grant))
    if (tracked.block <= snapshot.head.number) changes.push({ tracked, now })
  }
  return changes
}

/** Whether state alone leaves open how much left, or when. */
export function needsEvents({ changes, isExposed, shortfall, booked }: Difference): boolean {
  const hasFallen = changes.some(({ tracked, now }) => now.amount < tracked.amount || tracked.replaced)
  return isExposed || hasFallen || (shortfall ?? 0n) > booked
}

/** The events after a block that come from no transaction that the ledger knows. */
export async function outsideEvents(db: Db, logs: readonly Log[], after: bigint): Promise<Log[]> {
  const later = logs.filter(({ blockNumber }) => blockNumber > after)
  const own = new Set<string>()
  for (const hash of new Set(later.map(({ transactionHash }) => transactionHash)))
    if (await findStepByAnyHash(db, hash)) own.add(hash)
  return later.filter(({ transactionHash }) => !own.has(transactionHash))
}

/** The transfers out of the wallet that some events announce. */
export function departuresIn(wallet: Address, logs: readonly Log[]): Departure[] {
  return logs.flatMap((log) =>
    transfersIn(log)
      .filter(({ from, to, amount }) => from === wallet && to !== wallet && amount > 0n)
      .map(({ asset, to, amount }) => ({ token: asset.address, to, amount, block: log.blockNumber })),
  )
}

/** The falls of a token's allowances. One that an outside event set anew need not have been drawn. */
export function fallsOf(wallet: Address, { changes }: Difference, events: readonly Log[]): Fall[] {
  const setAnew = new Set(
    events.flatMap((log) => grantIn(log, wallet) ?? []).map(({ grant }) => grantKey(grant)),
  )
  return changes.flatMap(({ tracked: { grant, amount, rules, replaced = 0n }, now }): Fall[] => {
    // An unlimited allowance becomes a finite one by being set, never by a draw.
    const fell = amount >= NEVER_FALLS && now.amount < NEVER_FALLS ? 0n : max(0n, amount - now.amount)
    // What still stands was not drawn.
    const gone = max(0n, replaced - (now.amount < NEVER_FALLS ? max(0n, now.amount - amount) : 0n))
    // A delegation is announced at each draw, and what is borrowed on it never passes through the wallet.
    const unsure = gone + (setAnew.has(grantKey(grant)) && !isRight(grant) ? fell : 0n)
    return fell + gone > 0n ? [{ grant, rules, amount: fell + gone, unsure }] : []
  })
}

/**
 * What may yet prove to be the doing of undecided steps: a remote executor's payment, whose transaction the
 * ledger does not know until it settles, and draws on the allowances that steps are changing.
 */
export async function awaitingSettlement(
  db: Db,
  { allowances, snapshot }: Sighting,
  { token, moving }: Difference,
): Promise<{ paid: bigint; falls: Fall[] }> {
  const remote = moving.filter(({ state, nonce }) => state === 'sent' && nonce === undefined)
  const falls = new Map<string, Fall>()
  for (const step of moving) {
    const mayHaveLanded = step.state === 'sent' && (step.nonce ?? -1) < snapshot.nonce
    for (const { grant, before } of step.plan.claim.approvals) {
      if (grant.token !== token || before >= NEVER_FALLS) continue
      const key = grantKey(grant)
      // Once a step has set an allowance, what is left of it no longer shows what was drawn.
      const left = mayHaveLanded ? 0n : (allowances.find((one) => grantKey(one.grant) === key)?.amount ?? 0n)
      const { rules, amount: tracked } = await readAllowance(db, grant)
      const amount = max(
        0n,
        max(before, tracked < NEVER_FALLS ? tracked : 0n) - left,
        falls.get(key)?.amount ?? 0n,
      )
      falls.set(key, { grant, amount, rules })
    }
  }
  return {
    paid: takenBy(
      remote.map(({ plan }) => ({ ...plan.claim, fee: 0n })),
      token,
    ),
    falls: [...falls.values()],
  }
}
