import { type Trace, timeAt } from '../../chain/index.ts'
import { type Measured, type Positions, readPositions } from '../../effects/index.ts'
import { liveSignatures } from '../../ledger/index.ts'
import { assetKey, type Call, nameOf, Refusal } from '../../model/index.ts'
import { distinct, type Policy, type Ruling } from '../../policy/index.ts'
import { lendingOf, orderOf, venuesIn, venuesOf } from '../../protocols/index.ts'
import type { Context } from './context.ts'

/** Starts reading prices, and the positions that the policy names or the calls touch. Most policies need neither. */
export function readTracedPositions({ ruling, standing }: Context, trace: Trace): Promise<Positions> {
  const { policy, intent } = ruling
  const { names, places } = policy
  const logs = trace.steps.flatMap((step) => step.logs)
  const touched = [...intent.calls.flatMap((call) => venuesOf(names, call)), ...venuesIn(logs, names.wallet)]
  return readPositions(
    policy,
    trace.views,
    distinct([...places.venues, ...touched]),
    timeAt(standing.snapshot.head.timestamp),
  )
}

/** What is no asset among the tokens that some calls move: debts, and the NFTs of emptied positions. */
export function nonAssets(
  { policy, intent }: Ruling,
  trace: Trace,
  { venues }: Positions,
): Pick<Measured, 'debtTokens' | 'spent'> {
  const { names, places } = policy
  const debtTokens = new Map(
    [...names.tokens.values()].flatMap(({ address, debtOf }) => (debtOf ? [[address, debtOf]] : [])),
  )
  for (const [index, call] of intent.calls.entries()) {
    const lending = places.hosts.has(call.to)
      ? lendingOf(names, call, trace.steps[index]?.logs ?? [])
      : undefined
    if (lending?.debtToken && !names.tokens.has(lending.debtToken))
      debtTokens.set(lending.debtToken, lending.token)
  }
  const spent = venues
    .filter(({ venue }) => places.hosts.has(venue.at) && !names.tokens.has(venue.at))
    .flatMap(({ states }) => states.flatMap((holdings) => holdings?.spent ?? []))
  return { debtTokens, spent: new Set(spent.map(assetKey)) }
}

/** Whether a call cancels an order at an exchange that the policy lets the wallet sign for. */
export function cancelsOrder({ names, rules }: Policy, call: Call): boolean {
  const isExchange = rules.some(({ sign }) => sign?.kind === 'order' && sign.parties?.has(call.to))
  return isExchange && orderOf(names, call)?.confirms === false
}

/** An order's id shows none of its terms, so only one that the gate has judged and recorded may be pre-signed. */
export async function assertOrdersSeen({ gate, ruling }: Context): Promise<void> {
  const { names } = ruling.policy
  for (const call of ruling.intent.calls) {
    const order = orderOf(names, call)
    if (!order?.confirms) continue
    const live = (await gate.ledger.read(liveSignatures)).flatMap(({ uses }) => uses)
    const isSeen = live.some(
      ({ kind, party, nonce, deadline }) =>
        kind === 'order' && party === call.to && nonce === order.hash && deadline === order.deadline,
    )
    if (!isSeen)
      throw new Refusal(
        'ORDER_NOT_SEEN',
        `it would pre-sign an order at ${nameOf(names, call.to)} whose terms the gate has not seen`,
        {
          hint: 'Send the order as "typedData" first.',
        },
      )
  }
}
