import type { Address } from 'viem'
import { addTo, sum } from '../base/index.ts'
import { type Asset, assetKey, grantKey } from '../model/index.ts'
import type { Effect, Outcome } from './effect.ts'

/** What a declared recipient gained in a step. */
export type Arrival = { token: Address; id?: bigint; to: Address; amount: bigint }

/** The outcome of a whole bundle, from the steps that have landed and a fresh forecast of the rest. */
export function joinOutcome(
  done: readonly { effects: Effect[]; arrivals: Arrival[] }[],
  rest: Outcome,
): Outcome {
  if (done.length === 0) return rest
  const arrivals = done.flatMap((step) => step.arrivals)
  return {
    ...rest,
    effects: joinEffects([...done.flatMap(({ effects }) => effects), ...rest.effects]),
    arrived: (token, id, holder) =>
      rest.arrived(token, id, holder) +
      sum(
        arrivals
          .filter((one) => one.token === token && one.id === id && one.to === holder)
          .map(({ amount }) => amount),
      ),
  }
}

/** The net of effects that come one after another. */
export function joinEffects(inOrder: readonly Effect[]): Effect[] {
  const assets = new Map<string, Asset>()
  const nets = new Map<string, bigint>()
  const recipients = new Map<string, Address | undefined>()
  const others = new Map<string, Effect>()
  for (const effect of inOrder) {
    if (effect.kind === 'send' || effect.kind === 'receive') {
      const key = assetKey(effect.asset)
      const to = effect.kind === 'send' ? effect.to : undefined
      recipients.set(key, !assets.has(key) || recipients.get(key) === to ? to : undefined)
      assets.set(key, effect.asset)
      addTo(nets, key, effect.kind === 'send' ? -effect.amount : effect.amount)
    } else if (effect.kind !== 'approve') {
      others.set(effect.kind, effect)
    } else {
      const first = others.get(grantKey(effect.grant))
      const before = first?.kind === 'approve' ? first.before : effect.before
      const isNew = first ? effect.after > before : effect.isNew
      others.set(grantKey(effect.grant), { ...effect, before, isNew })
    }
  }
  const moves = [...assets].flatMap(([key, asset]): Effect[] => {
    const net = nets.get(key) ?? 0n
    if (net < 0n) return [{ kind: 'send', asset, amount: -net, to: recipients.get(key) }]
    return net > 0n ? [{ kind: 'receive', asset, amount: net }] : []
  })
  const lasting = [...others.values()].filter(
    (effect) => effect.kind !== 'approve' || effect.isNew || effect.after !== effect.before,
  )
  return [...moves, ...lasting]
}
