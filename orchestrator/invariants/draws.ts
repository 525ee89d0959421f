import { max, sum } from '../base/math.ts'
import { type Grant, PERMIT2 } from '../intent/assets.ts'
import type { Charge } from './claim.ts'

/** An allowance seen below what the ledger left, with the rules that granted it. */
export type Fall = { grant: Grant; amount: bigint; rules: string[] }

/** The outflow that some fallen allowances stand for. */
export function chargesForDraws(falls: readonly Fall[]): Charge[] {
  return falls
    .map(({ grant, amount, rules }): Charge => {
      // A draw through Permit2 lowers both of its layers, and is one outflow.
      const behind = falls.filter(
        (other) => other.grant.via === 'permit2' && other.grant.token === grant.token,
      )
      const counted = grant.spender === PERMIT2 ? sum(behind.map((other) => other.amount)) : 0n
      return { token: grant.token, to: grant.spender, amount: max(0n, amount - counted), rules }
    })
    .filter(({ amount }) => amount > 0n)
}
