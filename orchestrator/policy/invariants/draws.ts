import { type Address, zeroAddress } from 'viem'
import { max, min, sum } from '../../base/index.ts'
import {
  type Charge,
  type Grant,
  isRight,
  isSecondLayerOf,
  isToPermit2,
  NEVER_FALLS,
} from '../../model/index.ts'
import type { Drawable } from './promises.ts'

/**
 * An allowance seen below what the ledger left, with the rules that granted it. `unsure` of that amount
 * may have gone with no draw, since a permit or a transaction from outside the gate set the allowance anew.
 */
export type Fall = { grant: Grant; amount: bigint; rules: string[]; unsure?: bigint }

/** What the chain shows of one token since the ledger last looked. */
export type Evidence = {
  falls: readonly Fall[]
  /** The allowances that can be drawn without falling. */
  bottomless: readonly Drawable[]
  /** What is shown to have left outside the gate, beyond what has been booked. It may be negative. */
  unbooked: bigint
  /** Whether the token's events were read, so that nothing more than `unbooked` can have left. */
  isComplete: boolean
}

const totalOf = (charges: readonly Charge[]): bigint => sum(charges.map(({ amount }) => amount))

/** Whether a spender can draw on a grant without lowering it. Permit2 draws only through its own allowances. */
export function isBottomless({ grant, amount }: Drawable): boolean {
  return amount >= NEVER_FALLS && !isToPermit2(grant) && !isRight(grant)
}

/** The outflow that some fallen allowances stand for. */
export function chargesForFalls(falls: readonly Fall[]): Charge[] {
  return falls
    .map(({ grant, amount, rules }): Charge => {
      const secondLayer = falls.filter((other) => isSecondLayerOf(grant, other.grant))
      const counted = sum(secondLayer.map((other) => other.amount))
      return { token: grant.token, to: grant.spender, amount: max(0n, amount - counted), rules }
    })
    .filter(({ amount }) => amount > 0n)
}

/** What spenders drew of a token by lowering their allowances. Without events, whatever is unsure counts as drawn. */
export function chargesForDraws({ falls, unbooked, isComplete }: Evidence): Charge[] {
  const most = chargesForFalls(falls)
  if (!isComplete) return most
  const sure = chargesForFalls(falls.map((fall) => ({ ...fall, amount: fall.amount - (fall.unsure ?? 0n) })))
  let undrawn = max(0n, totalOf(most) - max(totalOf(sure), unbooked))
  return most.flatMap((charge) => {
    const own = falls.filter(({ grant }) => grant.spender === charge.to)
    const cut = min(undrawn, charge.amount, sum(own.map(({ unsure = 0n }) => unsure)))
    undrawn -= cut
    return cut < charge.amount ? [{ ...charge, amount: charge.amount - cut }] : []
  })
}

/** What left beyond those draws. It goes to the spender that alone could have taken it, if there is one. */
export function chargeForRest(token: Address, evidence: Evidence, draws: readonly Charge[]): Charge[] {
  const amount = evidence.unbooked - totalOf(draws)
  const [only] = evidence.bottomless.length === 1 ? evidence.bottomless : []
  const rules = [...new Set(evidence.bottomless.flatMap((one) => one.rules))]
  return amount > 0n ? [{ token, amount, to: only?.grant.spender ?? zeroAddress, rules }] : []
}
