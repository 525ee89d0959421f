import type { Address } from 'viem'
import { max, min, sum } from '../base/math.ts'
import { claimOf, unloggedLosses, worstCase } from '../effects/claim.ts'
import type { Declaration } from '../effects/compare.ts'
import { type Measured, type Outcome, outcomeOf } from '../effects/effect.ts'
import type { PricedCall } from '../effects/forecast.ts'
import type { Arrival } from '../effects/resumed.ts'
import { NATIVE } from '../intent/assets.ts'
import type { Bound } from '../intent/declaration.ts'
import { takenBy } from '../invariants/balances.ts'
import type { Claim } from '../invariants/claim.ts'
import type { Plan } from '../store/records.ts'
import type { Standing } from './observe.ts'
import type { Permit } from './stages/policy.ts'

/** A verified forecast, and all that it was verified against. `done` are the action's steps that have landed. */
export type Verified = {
  standing: Standing
  permit: Permit
  measured: Measured
  declarations: Declaration[][]
  done: Plan[]
}

/** The tightest worst case of a step's closed declarations, each of which has held. */
function tightest(declarations: readonly Declaration[]): Map<Address, bigint> {
  const [first = new Map<Address, bigint>(), ...rest] = declarations
    .filter(({ closed }) => closed)
    .map(({ bounds }) => worstCase(bounds))
  return new Map(
    [...first].map(([token, most]) => [token, min(most, ...rest.map((other) => other.get(token) ?? 0n))]),
  )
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

/** Turns a verified forecast into one plan for each transaction, reserving the declared worst case among them. */
export function planSteps({ standing, permit, measured, declarations, done }: Verified): Plan[] {
  const { policy, intent, matches, declared } = permit
  const { names } = policy
  const outcomes = measured.steps.map((_, index) => outcomeOf(measured, index, index + 1))
  const worst = declarations.map((own) => (declared ? new Map<Address, bigint>() : tightest(own)))
  const claimAt = (index: number): Claim => {
    const rules = [...new Set(matches[index]?.rules.map(({ name }) => name))]
    return claimOf(
      names,
      measured.steps[index] as PricedCall,
      outcomes[index] as Outcome,
      worst[index] ?? new Map(),
      rules,
    )
  }
  // What the caller's worst case adds to the trace goes to the last step that spends the token.
  const traced = outcomes.map((_, index) => ({ ...claimAt(index), fee: 0n }))
  for (const [token, most] of worstCase(declared ?? [])) {
    const spent = traced.map((claim) => takenBy([claim], token))
    const slack =
      most -
      sum(spent) -
      takenBy(
        done.map(({ claim }) => ({ ...claim, fee: 0n })),
        token,
      )
    const index = Math.max(
      0,
      spent.findLastIndex((amount) => amount > 0n),
    )
    worst[index]?.set(token, (spent[index] ?? 0n) + max(0n, slack))
  }
  return measured.steps.map(({ call, terms }, index): Plan => {
    const [outcome, claim] = [outcomes[index] as Outcome, claimAt(index)]
    return {
      calls: [call],
      order: {
        chainId: intent.chainId,
        from: intent.from,
        call,
        abi: matches[index]?.abi,
        terms,
        block: measured.head.number,
      },
      claim,
      effects: outcome.effects,
      arrivals: arrivalsOf(outcome, declared),
      bounds: declarations[index]?.flatMap(({ bounds }) => bounds) ?? [],
      unlogged: unloggedLosses(names.wallet, outcome, claim),
      getsEther: outcome.transfers.some(({ asset, to }) => asset.address === NATIVE && to === names.wallet),
      epoch: standing.snapshot.epoch,
      digest: policy.digest,
    }
  })
}
