import type { Address } from 'viem'
import { addTo, max, min, sum } from '../base/index.ts'
import { withinBlock } from '../chain/index.ts'
import {
  type Arrival,
  claimOf,
  type Declaration,
  type Measured,
  type Outcome,
  outcomeOf,
  type PricedCall,
  unloggedLosses,
  worstCase,
} from '../effects/index.ts'
import { type Bound, type Call, type Claim, countedUnder, NATIVE, type Plan } from '../model/index.ts'
import { type Ruling, takenBy } from '../policy/index.ts'

/** What an authorization costs, and running the new delegate's receive function. */
const DELEGATION_GAS = 60_000n

/** A verified forecast, and all that it was verified against. `done` are the action's steps that have landed. */
export type Verified = {
  epoch: number
  ruling: Ruling
  measured: Measured
  declarations: Declaration[][]
  done: Plan[]
  absent: readonly Address[]
  /** For each call, the decisions whose live signatures it submits. */
  submitted: string[][]
  /** For each call, the most that its swaps can take of each token. */
  sold: Map<Address, bigint>[]
  /** The transaction that was last authorized for these calls. `isHandedOver` if a remote executor may still send it. */
  replaces?: { call: Call; isHandedOver: boolean }
}

/** The calls from `start` up to `end`, as one transaction. `worst` is what their declarations let leave. */
export type CallRange = {
  start: number
  end: number
  step: PricedCall
  outcome: Outcome
  worst: Map<Address, bigint>
}

/** One plan for each call, sent one after another. */
export function planSteps(verified: Verified): Plan[] {
  const { measured, ruling, sold } = verified
  const extra = ruling.intent.kind === 'delegation' ? DELEGATION_GAS : 0n
  const parts = measured.steps.map(({ terms, fee, ...rest }, index) => {
    const gas = withinBlock(measured.head, terms.gas + extra)
    const step = { ...rest, terms: { ...terms, gas }, fee: fee + (gas - terms.gas) * terms.maxFeePerGas }
    const part = partOf(verified, index, index + 1, step)
    for (const [token, most] of sold[index] ?? [])
      part.worst.set(token, max(most, part.worst.get(token) ?? 0n))
    return part
  })
  return toPlans(verified, parts)
}

/** The calls from `start` up to `end` as one transaction, with the worst that their declarations allow. */
export function partOf(
  { measured, declarations, ruling }: Verified,
  start: number,
  end: number,
  step: PricedCall,
): CallRange {
  const worst = new Map<Address, bigint>()
  for (const own of ruling.declared ? [] : declarations.slice(start, end)) {
    for (const [token, most] of tightest(own)) addTo(worst, token, most)
  }
  return { start, end, step, outcome: outcomeOf(measured, start, end), worst }
}

/** The tightest worst case of a call's closed declarations, each of which has held. */
function tightest(declarations: readonly Declaration[]): Map<Address, bigint> {
  const [first = new Map<Address, bigint>(), ...rest] = declarations
    .filter(({ closed }) => closed)
    .map(({ bounds }) => worstCase(bounds))
  return new Map(
    [...first].map(([token, most]) => [token, min(most, ...rest.map((other) => other.get(token) ?? 0n))]),
  )
}

/** The plan of each transaction, with the claim that the ledger reserves for it. */
export function toPlans(
  { epoch, ruling, measured, declarations, done, submitted }: Verified,
  parts: readonly CallRange[],
): Plan[] {
  const { policy, intent, matches, declared } = ruling
  const { names } = policy
  const claimFor = ({ start, end, step, outcome, worst }: CallRange): Claim => {
    const rules = countedUnder(
      matches.slice(start, end).flatMap((match) => match.rules),
      ruling.agent,
    )
    const claim = claimOf(names, { ...step, call: intent.calls[end - 1] ?? step.call }, outcome, worst, rules)
    const submits = submitted.slice(start, end).flat()
    return submits.length > 0 ? { ...claim, submits } : claim
  }
  // What the caller's worst case adds to the trace goes to the last step that spends the token.
  const spentBy = (claim: Claim, token: Address): bigint => takenBy([{ ...claim, fee: 0n }], token)
  for (const [token, most] of worstCase(declared ?? [])) {
    const spent = parts.map((part) => spentBy(claimFor(part), token))
    const slack = most - sum(spent) - sum(done.map(({ claim }) => spentBy(claim, token)))
    const index = Math.max(
      0,
      spent.findLastIndex((amount) => amount > 0n),
    )
    parts[index]?.worst.set(token, (spent[index] ?? 0n) + max(0n, slack))
  }
  return parts.map((part): Plan => {
    const { start, end, step, outcome } = part
    const [claim, calls] = [claimFor(part), intent.calls.slice(start, end)]
    const abi = step.call.data === calls[0]?.data ? matches[start]?.abi : undefined
    const delegate = intent.kind === 'delegation' ? intent.delegate : undefined
    return {
      calls,
      order: {
        chainId: intent.chainId,
        from: intent.from,
        call: step.call,
        abi,
        terms: step.terms,
        block: measured.head.number,
        delegate,
      },
      claim,
      effects: outcome.effects,
      arrivals: arrivalsOf(outcome, declared),
      bounds: declarations.slice(start, end).flatMap((own) => own.flatMap(({ bounds }) => bounds)),
      unlogged: unloggedLosses(names.wallet, outcome, claim),
      getsEther: outcome.transfers.some(({ asset, to }) => asset.address === NATIVE && to === names.wallet),
      epoch,
      digest: policy.digest,
    }
  })
}

function arrivalsOf(outcome: Outcome, declared: readonly Bound[] = []): Arrival[] {
  const arrivals = new Map<string, Arrival>()
  for (const bound of declared) {
    if (bound.kind !== 'send' || !bound.to) continue
    const { token, id, to } = bound
    arrivals.set(`${token}#${id}@${to}`, { token, id, to, amount: outcome.arrived(token, id, to) })
  }
  return [...arrivals.values()]
}
