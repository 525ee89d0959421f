import type { Address } from 'viem'
import { addTo, max, min, sum } from '../../base/index.ts'
import {
  type AllowanceChange,
  type Charge,
  type Claim,
  type Grant,
  grantKey,
  isSecondLayerOf,
  isToPermit2,
  meterCharges,
  namesOtherAgent,
  type Part,
  partsOf,
} from '../../model/index.ts'
import type { Limits } from '../limits.ts'

// An allowance that the gate granted is a promise: its spender can turn it into outflow at any time,
// so it holds that much budget until it is drawn, revoked or expired.

/** What a spender may still draw. With no `rules` it is from before Interlock, and holds no budget. */
export type Drawable = { grant: Grant; amount: bigint; rules: string[] }

/** All that may yet leave the wallet with no further verdict. */
export type Commitments = {
  allowances: readonly Drawable[]
  /** The signatures that can still be submitted. */
  signatures: readonly { actionId: string; claim: Claim }[]
  /** The claims of the steps that the chain has yet to decide, each action's in order. */
  inFlight: readonly Claim[]
}

/** A forecast of the promises, which claims are played through one after another. */
export type Promises = {
  /** Plays a claim that may or may not land, so what it would revoke stays promised. */
  play(claim: Claim): void
  /** Takes a played claim as landed, which frees what it revokes. */
  land(claim: Claim): void
  /** What allowances and permits hold of each meter. */
  promised(): Map<string, bigint>
  /** What each meter has reserved twice: for a signed payment, and for the call that submits it. */
  doubled(): Map<string, bigint>
}

/** Whether an allowance is small enough for the gate to have granted it under these limits. */
export function isGrantable(limits: Limits, token: Address, amount: bigint): boolean {
  const totals = limits.outflows.filter((cap) => cap.token === token && !cap.to && !cap.rule && !cap.agent)
  return (
    amount <= (limits.allowances.get(token)?.perSpender ?? 0n) && totals.every((cap) => amount <= cap.max)
  )
}

/** The allowances that fall because the call's own payment draws on them. */
function drawnBy({ approvals, outflows, isRevoke }: Part): AllowanceChange[] {
  const isPaid = (token: Address): boolean => outflows.some((charge) => charge.token === token)
  return isRevoke ? [] : approvals.filter(({ grant, before, after }) => after < before && isPaid(grant.token))
}

/** Starts a forecast from what stands and what is in flight. */
export function forecastPromises({ allowances, signatures, inFlight }: Commitments): Promises {
  const state = new Map(allowances.map((one) => [grantKey(one.grant), { ...one }]))
  const unsubmitted = new Map(signatures.map(({ actionId, claim }) => [actionId, claim]))
  const doubled: Charge[] = []

  function raise({ grant, after }: AllowanceChange, rules: string[]): void {
    const earlier = state.get(grantKey(grant))
    const amount = max(after, earlier?.rules.length ? earlier.amount : 0n)
    // The spender may yet draw on the earlier grant, so its agent's budget stays held.
    const kept = earlier?.amount && namesOtherAgent(earlier.rules, rules) ? earlier.rules : []
    state.set(grantKey(grant), { grant, amount, rules: [...new Set([...kept, ...rules])] })
  }

  function playPart(part: Part): void {
    // A call that draws on an allowance frees only as much of that promise as the call itself reserves,
    // because the promise stands again if the call reverts.
    const reserves = new Map<Address, bigint>()
    const take = (token: Address, wanted: bigint): bigint => {
      const amount = min(wanted, reserves.get(token) ?? 0n)
      addTo(reserves, token, -amount)
      return amount
    }
    const useUp = (grant: Grant, wanted: bigint): void => {
      const entry = state.get(grantKey(grant))
      const amount = take(grant.token, min(wanted, entry?.amount ?? 0n))
      if (entry) entry.amount -= amount
    }
    for (const { token, amount } of part.outflows) addTo(reserves, token, amount)
    for (const change of part.approvals.filter(({ before, after }) => after > before)) {
      raise(change, change.rules ?? part.rules)
      addTo(reserves, change.grant.token, change.after - change.before)
    }
    const drawn = drawnBy(part).filter(({ grant }) => !isToPermit2(grant))
    for (const { grant, before, after } of drawn) useUp(grant, before - after)
    for (const id of part.submits ?? []) {
      const { approvals = [], outflows = [] } = unsubmitted.get(id) ?? {}
      unsubmitted.delete(id)
      for (const { grant, after } of approvals) useUp(grant, after)
      for (const charge of outflows) doubled.push({ ...charge, amount: take(charge.token, charge.amount) })
    }
    // A declared worst case above the trace would be drawn from the same allowance.
    for (const { grant, after } of drawn) useUp(grant, after)
    // The token's allowance to Permit2 falls with the one behind it, by the same payment.
    for (const { grant, before, after } of drawnBy(part).filter((change) => !drawn.includes(change))) {
      const entry = state.get(grantKey(grant))
      if (entry) entry.amount = max(0n, entry.amount - (before - after))
    }
  }

  function play(claim: Claim): void {
    for (const part of partsOf(claim)) playPart(part)
  }

  for (const { claim } of signatures) for (const change of claim.approvals) raise(change, claim.rules)
  for (const claim of inFlight) play(claim)

  return {
    play,
    land({ approvals }) {
      for (const { grant, after } of approvals) {
        const entry = state.get(grantKey(grant))
        if (entry) entry.amount = min(entry.amount, after)
      }
    },
    promised: () => meterCharges(promisedBy([...state.values()])),
    doubled: () => meterCharges(doubled),
  }
}

function promisedBy(all: readonly Drawable[]): Charge[] {
  return all
    .filter(({ rules }) => rules.length > 0)
    .map(({ grant, amount, rules }): Charge => {
      const { token, spender } = grant
      if (!isToPermit2(grant)) return { token, to: spender, amount, rules }
      // The second-layer allowances that the gate granted hold budget already, so only the older ones count here.
      const older = all.filter((one) => isSecondLayerOf(grant, one.grant) && one.rules.length === 0)
      return { token, to: spender, amount: min(amount, sum(older.map((one) => one.amount))), rules }
    })
}
