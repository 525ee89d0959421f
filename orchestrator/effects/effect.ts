import type { Address } from 'viem'
import { max, min, sum } from '../base/index.ts'
import { type CallTrace, type Trace, timeAt } from '../chain/index.ts'
import {
  type Allowance,
  type Asset,
  assetKey,
  ETHER,
  type Grant,
  grantKey,
  NATIVE,
  usableAmount,
} from '../model/index.ts'
import { grantIn, type Transfer } from '../protocols/index.ts'
import type { Forecast, PricedCall } from './forecast.ts'
import type { Reading } from './measure.ts'
import { balanceKey, type Probes, walletTransfers } from './probes.ts'

/** One thing that calls do to the wallet. Amounts are net, as the getters give them. */
export type Effect =
  /** `to` is set when the whole amount arrives at one address. */
  | { kind: 'send'; asset: Asset; amount: bigint; to?: Address }
  | { kind: 'receive'; asset: Asset; amount: bigint }
  /** `isNew` when it is larger than before, or lasts longer. */
  | { kind: 'approve'; grant: Grant; before: bigint; after: bigint; isNew: boolean }
  | { kind: 'walletStorage' }
  | { kind: 'walletCode' }

/** The effect of a run of steps, with the figures that a declaration may ask about. */
export type Outcome = {
  effects: Effect[]
  /** Movements that frames and events claim, gross. */
  transfers: Transfer[]
  /** What a holder gained of a token; of all its ids, if none is given. */
  arrived(token: Address, id: bigint | undefined, holder: Address): bigint
  allowanceAfter(grant: Grant): bigint
  /** Allowances set to the size that they already have. Such a call would restore one that falls before it lands. */
  restated?: Allowance[]
  /** The change in each token that is a debt. Those are no assets, and are left out of all the rest. */
  debts?: ReadonlyMap<Address, bigint>
  /** The tokens that bear interest, whose balances round. */
  accruing?: ReadonlySet<Address>
}

/** A forecast, with the getters read in each of its states. */
export type Measured = Forecast & {
  wallet: Address
  trace: Trace
  probes: Probes
  readings: Reading[]
  accruing?: ReadonlySet<Address>
  /** The tokens that are debts, each with the token that is owed. */
  debtTokens?: ReadonlyMap<Address, Address>
  /** The NFTs of emptied positions that the calls burn, by `assetKey`. */
  spent?: ReadonlySet<string>
}

/** States are read a second after the calls, in which interest stays below this share of a balance. */
const NOISE_SHARE = 10_000_000n
/** By how many base units an interest-bearing balance may round. */
export const ROUNDING = 2n

/** How far an interest-bearing figure can seem to move when nothing has moved it. */
export function noiseIn(figure: bigint): bigint {
  return figure / NOISE_SHARE + ROUNDING
}

/** What some transfers add to a holder's balance of a token. */
export function netOf(transfers: readonly Transfer[], token: Address, holder: Address): bigint {
  const own = transfers.filter(({ asset }) => asset.address === token)
  return sum(
    own.map(({ from, to, amount }) => (to === holder ? amount : 0n) - (from === holder ? amount : 0n)),
  )
}

/** Computes the effect of the steps from `start` up to, but not including, `end`. */
export function outcomeOf(measured: Measured, start: number, end: number): Outcome {
  const { wallet, probes, accruing, debtTokens = new Map<Address, Address>(), spent } = measured
  const steps = measured.trace.steps.slice(start, end)
  const [before, after] = [measured.readings[start], measured.readings[end]] as [Reading, Reading]
  const logged = steps.flatMap((step) => walletTransfers(wallet, step))
  const isAsset = (asset: Asset): boolean => !debtTokens.has(asset.address) && !spent?.has(assetKey(asset))
  const transfers = logged.filter(({ asset }) => isAsset(asset))
  const probed = [...probes.balances.values()]
  const change = (asset: Asset, holder: Address): bigint => {
    const key = balanceKey(asset, holder)
    const [was, is] = [before.balances.get(key) ?? 0n, after.balances.get(key) ?? 0n]
    if (!accruing?.has(asset.address)) return is - was
    // The events' exact figure stands where the getters bear it out.
    const told = netOf(logged, asset.address, holder)
    return max(is - was - told, told - (is - was)) <= noiseIn(max(was, is)) ? told : is - was
  }
  const changeOfIds = (token: Address, holder: Address): bigint => {
    const ids = probed.filter(
      (probe) => probe.holder === holder && probe.asset.address === token && probe.asset.id !== undefined,
    )
    return sum(ids.map(({ asset }) => change(asset, holder)))
  }
  const arrived: Outcome['arrived'] = (token, id, holder) => {
    // Value paid to the target has arrived, even if the target passes it on.
    const paid = measured.steps.slice(start, end).filter(({ call }) => token === NATIVE && call.to === holder)
    const value = sum(paid.map(({ call }) => call.value))
    const asset: Asset = { standard: 'erc20', address: token, id }
    if (value > 0n) return value
    const isRead = id !== undefined || after.balances.has(balanceKey(asset, holder))
    return isRead ? change(asset, holder) : changeOfIds(token, holder)
  }

  const effects: Effect[] = []
  for (const { asset, holder } of probed) {
    if (holder !== wallet || !isAsset(asset)) continue
    // NFTs that are probed by id are left out of their collection's count, or they would count twice.
    const byId = asset.id === undefined ? changeOfIds(asset.address, wallet) : 0n
    const net =
      asset.standard === 'native'
        ? sum(steps.map((_, index) => nativeChange(measured, start + index)))
        : change(asset, wallet) - byId
    if (net > 0n) effects.push({ kind: 'receive', asset, amount: net })
    if (net >= 0n) continue
    const others = probed.filter(
      (probe) =>
        probe.holder !== wallet && probe.asset.address === asset.address && probe.asset.id === asset.id,
    )
    const to = others.find((probe) => arrived(asset.address, asset.id, probe.holder) === -net)?.holder
    effects.push({ kind: 'send', asset, amount: -net, to })
  }
  effects.push(...allowanceChanges(before, after, BigInt(timeAt(measured.head.timestamp))))
  if (steps.some(({ walletChange }) => walletChange === 'code')) effects.push({ kind: 'walletCode' })
  if (steps.some(({ walletChange }) => walletChange === 'storage')) effects.push({ kind: 'walletStorage' })
  return {
    effects,
    transfers,
    arrived,
    accruing,
    debts: new Map(
      [...debtTokens.keys()].map((address) => [address, change({ standard: 'erc20', address }, wallet)]),
    ),
    restated: allowancesSet(measured, start, end).filter(
      ({ grant }) =>
        !effects.some((one) => one.kind === 'approve' && grantKey(one.grant) === grantKey(grant)),
    ),
    allowanceAfter: (grant) => after.allowances.get(grantKey(grant))?.amount ?? 0n,
  }
}

/** The standing allowances that the steps' own targets say they set. */
function allowancesSet(
  { wallet, trace, steps, readings }: Measured,
  start: number,
  end: number,
): Allowance[] {
  const logs = trace.steps
    .slice(start, end)
    .flatMap((step, index) => step.logs.filter(({ address }) => address === steps[start + index]?.call.to))
  const keys = new Set(logs.flatMap((log) => grantIn(log, wallet) ?? []).map(({ grant }) => grantKey(grant)))
  return [...keys]
    .flatMap((key) => readings[end]?.allowances.get(key) ?? [])
    .filter(({ amount }) => amount > 0n)
}

/** One step's change to the wallet's native balance, fees apart. */
function nativeChange({ wallet, trace, steps, readings, head }: Measured, index: number): bigint {
  const { moves, gasUsed } = trace.steps[index] as CallTrace
  const claimed = netOf(moves, NATIVE, wallet)
  const isPaid = moves.some(({ from, to }) => to === wallet && from !== wallet)
  if (trace.source === 'debug_traceCall' || !isPaid) return claimed
  // Some nodes keep the transfer logs of reverted inner calls, so a payment counts only if the balance shows it.
  const { terms, rollupFee } = steps[index] as PricedCall
  const balanceAt = (state: number): bigint => readings[state]?.balances.get(balanceKey(ETHER, wallet)) ?? 0n
  const gasCost = gasUsed * min(terms.maxFeePerGas, head.baseFeePerGas + terms.maxPriorityFeePerGas)
  const shown = balanceAt(index + 1) - balanceAt(index) + gasCost
  return shown + rollupFee >= claimed ? claimed : shown
}

function allowanceChanges(before: Reading, after: Reading, time: bigint): Effect[] {
  return [...after.allowances].flatMap(([key, now]): Effect[] => {
    const earlier = before.allowances.get(key)
    const lastsLonger = now.amount > 0n && (now.expiresAt ?? 0n) > (earlier?.expiresAt ?? 0n)
    if (now.amount === (earlier?.amount ?? 0n) && !lastsLonger) return []
    // An expired allowance that comes back to life is all new.
    const was = lastsLonger ? usableAmount(earlier, time) : (earlier?.amount ?? 0n)
    return [
      {
        kind: 'approve',
        grant: now.grant,
        before: was,
        after: now.amount,
        isNew: now.amount > was || lastsLonger,
      },
    ]
  })
}

/** Whether effects lower allowances, and do nothing else. */
export function isRevoke(effects: readonly Effect[]): boolean {
  return effects.length > 0 && effects.every((effect) => effect.kind === 'approve' && !effect.isNew)
}
