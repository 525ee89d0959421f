import { safeModuleAbi } from '../../../generated/contracts.ts'
import { describeRevert, type Tracer } from '../../chain/index.ts'
import { balanceKey, chooseProbes, describeGrant, measure, outcomeOf } from '../../effects/index.ts'
import { assetKey, NATIVE, nameOf, type Order, Refusal } from '../../model/index.ts'
import { guardBounds } from '../guarded/bounds.ts'
import type { Verified } from '../plans.ts'
import type { Carried } from './envelope.ts'

/**
 * The effect stage traced the calls as if the Safe had sent them, which a contract can tell from the real thing.
 * So the operator's own transaction is traced too, and held to the same bounds. A token's transfer is spared that,
 * since the policy vouches for its token.
 */
export async function rehearse(
  { tracer, mayBeSponsored }: { tracer: Tracer; mayBeSponsored: boolean },
  { ruling, measured, declarations, absent }: Verified,
  carried: readonly Carried[],
  { from, call, terms }: Order,
): Promise<void> {
  if (carried.every(({ leaf }) => leaf.kind.startsWith('Transfer') || leaf.maxSize === 0n)) return
  const { names } = ruling.policy
  const { calls } = ruling.intent
  const paid = mayBeSponsored ? { ...terms, maxFeePerGas: 0n, maxPriorityFeePerGas: 0n } : terms
  const trace = await tracer({ from, head: measured.head, steps: [{ call, terms: paid }] })
  const revert = trace.steps[0]?.revert
  if (revert)
    throw new Refusal(
      'WOULD_REVERT',
      `the Safe's module would revert: ${describeRevert(revert.data, revert.error, safeModuleAbi)}`,
    )

  const whole = outcomeOf(measured, 0, calls.length)
  const steps = calls.map((_, index) => outcomeOf(measured, index, index + 1))
  const bounds = guardBounds({ names, calls, declared: ruling.declared, declarations, whole, steps, absent })
  const found = chooseProbes(names, trace.steps, [], [])
  const probes = {
    balances: new Map([...found.balances, ...measured.probes.balances]),
    grants: new Map([...found.grants, ...measured.probes.grants]),
  }
  const { readings } = await measure(names, trace.views, probes)
  const change = (key: string): bigint =>
    (readings[1]?.balances.get(key) ?? 0n) - (readings[0]?.balances.get(key) ?? 0n)
  const differs = (what: string): Refusal =>
    new Refusal('EFFECT_MISMATCH', `when the operator sends it, ${what} ends worse than was verified`, {
      hint: 'A contract here behaves differently when it is not simulated. Do not use it.',
    })

  // A debt that is repaid, or the NFT of an emptied position, is no loss.
  const burned = [...(measured.spent ?? [])].map((key) => key.split('#')[0])
  for (const [key, { asset, holder }] of probes.balances) {
    const isCount = asset.id === undefined && burned.includes(asset.address)
    if (measured.debtTokens?.has(asset.address) || measured.spent?.has(assetKey(asset)) || isCount) continue
    const isOwn = holder === names.wallet
    const bound = bounds.find((one) => one.kind === 'balance' && balanceKey(one.asset, one.holder) === key)
    const traced = whole.effects.find(
      (effect) => effect.kind === 'send' && assetKey(effect.asset) === assetKey(asset),
    )
    // The Safe's ETH has no bound where nothing but the calls' own value can take it.
    if (bound?.kind !== 'balance' && (!isOwn || asset.address === NATIVE)) continue
    const least =
      bound?.kind === 'balance' ? bound.leastChange : traced?.kind === 'send' ? -traced.amount : 0n
    if (change(key) < least)
      throw differs(`${isOwn ? "the Safe's" : `${nameOf(names, holder)}'s`} ${nameOf(names, asset.address)}`)
  }
  for (const [key, { grant, amount }] of readings[1]?.allowances ?? [])
    if (amount > (readings[0]?.allowances.get(key)?.amount ?? 0n) && amount > whole.allowanceAfter(grant))
      throw differs(describeGrant(names, grant))
}
