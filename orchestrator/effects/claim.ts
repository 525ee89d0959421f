import type { Address } from 'viem'
import { addTo, max, min, sum } from '../base/index.ts'
import type { Bound, Charge, Claim, Names } from '../model/index.ts'
import type { Transfer } from '../protocols/index.ts'
import { isRevoke, netOf, type Outcome } from './effect.ts'
import type { PricedCall } from './forecast.ts'
import { isVouchedFor } from './probes.ts'

/** The most that some bounds let the wallet send of each token. */
export function worstCase(bounds: readonly Bound[]): Map<Address, bigint> {
  const worst = new Map<Address, bigint>()
  for (const bound of bounds) if (bound.kind === 'send') addTo(worst, bound.token, bound.most)
  return worst
}

/** The wallet's net loss of each token, over all its ids. */
export function lossesOf({ effects }: Outcome): Map<Address, bigint> {
  const losses = new Map<Address, bigint>()
  for (const effect of effects) if (effect.kind === 'send') addTo(losses, effect.asset.address, effect.amount)
  return losses
}

/** Shares an outflow among the recipients that transfers name. What they do not explain goes to `otherwise`. */
export function shareOut(
  outflow: Omit<Charge, 'to'>,
  sent: readonly Transfer[],
  otherwise: Address,
): Charge[] {
  const shares = new Map<Address, bigint>()
  let left = outflow.amount
  for (const { to, amount } of sent) {
    addTo(shares, to, min(amount, left))
    left -= min(amount, left)
  }
  addTo(shares, otherwise, left)
  return [...shares].filter(([, amount]) => amount > 0n).map(([to, amount]) => ({ ...outflow, to, amount }))
}

/** The transfers that take a token out of the wallet. */
export function sentOf(transfers: readonly Transfer[], token: Address, wallet: Address): Transfer[] {
  return transfers.filter(({ asset, from }) => asset.address === token && from === wallet)
}

/** What one step reserves: of each token the most of what is declared, what leaves net and what leaves gross. */
export function claimOf(
  names: Names,
  step: PricedCall,
  outcome: Outcome,
  declared: ReadonlyMap<Address, bigint>,
  rules: string[],
): Claim {
  const losses = lossesOf(outcome)
  const moved = outcome.transfers.map(({ asset }) => asset.address).filter((token) => names.tokens.has(token))
  const outflows = [...new Set([...losses.keys(), ...declared.keys(), ...moved])].flatMap((token) => {
    if (outcome.debts?.has(token)) return []
    const sent = sentOf(outcome.transfers, token, names.wallet)
    const amount = max(
      losses.get(token) ?? 0n,
      declared.get(token) ?? 0n,
      sum(sent.map((transfer) => transfer.amount)),
    )
    const send = outcome.effects.find((effect) => effect.kind === 'send' && effect.asset.address === token)
    const to = send?.kind === 'send' ? send.to : undefined
    return shareOut({ token, amount, rules }, sent, to ?? sent[0]?.to ?? step.call.to)
  })
  const approvals = outcome.effects.flatMap((effect) =>
    effect.kind === 'approve' ? [{ grant: effect.grant, before: effect.before, after: effect.after }] : [],
  )
  for (const { grant, amount } of outcome.restated ?? [])
    approvals.push({ grant, before: amount, after: amount })
  // Any contract can pose as a token, so only a revoke at one that the policy names is spared the budgets.
  const isKnown = approvals.every(({ grant }) => isVouchedFor(names, grant))
  return { outflows, approvals, fee: step.fee, rules, isRevoke: isKnown && isRevoke(outcome.effects) }
}

/** The wallet's loss of a token as transfers tell it. NFTs that come in do not offset others that go out. */
export function loggedLoss(transfers: readonly Transfer[], token: Address, wallet: Address): bigint {
  const counted = transfers.filter(({ asset, from }) => asset.id === undefined || from === wallet)
  return -netOf(counted, token, wallet)
}

/** By how much each token's getters showed a greater loss than its events. Settlement adds this to the receipt's. */
export function unloggedLosses(
  wallet: Address,
  outcome: Outcome,
  claim: Claim,
): { token: Address; amount: bigint }[] {
  const losses = lossesOf(outcome)
  return [...new Set(claim.outflows.map(({ token }) => token))]
    .map((token) => ({
      token,
      amount: (losses.get(token) ?? 0n) - max(0n, loggedLoss(outcome.transfers, token, wallet)),
    }))
    .filter(({ amount }) => amount !== 0n)
}
