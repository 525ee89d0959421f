import type { Address } from 'viem'
import { max, min, sum } from '../../base/index.ts'
import { type Claim, describeAmount, NATIVE, type Names, Refusal, UNLIMITED } from '../../model/index.ts'
import type { Limits } from '../limits.ts'

/** The most that some claims can take of a token, fees included. */
export function takenBy(claims: readonly Claim[], token: Address): bigint {
  const sent = claims.flatMap(({ outflows }) => outflows).filter((charge) => charge.token === token)
  return sum(sent.map(({ amount }) => amount)) + (token === NATIVE ? sum(claims.map(({ fee }) => fee)) : 0n)
}

/** What `checkMinBalances` judges. */
export type BalanceFigures = {
  claims: readonly Claim[]
  /** Ledger entries that the snapshot does not include. */
  pending: readonly Claim[]
  /** The wallet's balances before each step, as traced, with no fee taken. */
  balances: readonly ReadonlyMap<Address, bigint>[]
}

/** Refuses a step that could take a balance below its floor. A revoke may spend its fee even so. */
export function checkMinBalances(names: Names, limits: Limits, figures: BalanceFigures): void {
  for (const { token, min: floor } of limits.minBalances) {
    let committed = takenBy(figures.pending, token)
    for (const [step, claim] of figures.claims.entries()) {
      const netLoss = claim.netLosses?.find((one) => one.token === token)?.amount
      const takes = min(takenBy([claim], token), (netLoss ?? UNLIMITED) + (token === NATIVE ? claim.fee : 0n))
      const left = (figures.balances[step]?.get(token) ?? 0n) - committed - takes
      committed += token === NATIVE ? claim.fee : 0n
      if (claim.isRevoke || takes === 0n || left >= floor) continue
      const show = (amount: bigint): string => describeAmount(names, token, max(0n, amount))
      const canSpendLess = floor - left < takenBy([{ ...claim, fee: 0n }], token)
      throw new Refusal(
        'MIN_BALANCE',
        `the wallet could be left with ${show(left)}, below the minimum of ${show(floor)}`,
        {
          hint: canSpendLess ? `Spend ${show(floor - left)} less, or fund the wallet.` : 'Fund the wallet.',
          details: { min: String(floor), left: String(left) },
        },
      )
    }
  }
}

/** Refuses a step whose gas limit times its highest fee, with any L1 fee, is above the cap. */
export function checkFees(names: Names, limits: Limits, claims: readonly Claim[]): void {
  const fee = claims.map((claim) => claim.fee).find((amount) => amount > limits.feePerAction)
  if (fee === undefined) return
  const [most, cap] = [fee, limits.feePerAction].map((amount) => describeAmount(names, NATIVE, amount))
  throw new Refusal('FEE_CAP', `the fee could reach ${most}, above the cap of ${cap} per action`, {
    retryable: true,
    hint: 'Wait for fees to fall, or have the owner raise "fees.perAction" in invariants.json.',
    details: { cap: String(limits.feePerAction), fee: String(fee) },
  })
}
