import { min } from '../../orchestrator/base/math.ts'
import { type ByType, type Fields, fields, handle, records, text, units } from './values.ts'

/** What the gate allowed at worst, what its transactions then spent, and what left without one of them. */
export type Series = 'authorized' | 'actual' | 'outside'

/** An amount at a time in milliseconds. */
export type Flow = { time: number; series: Series; amount: bigint }

/** What has left the wallet, as the trail tells it. */
export type Outflow = {
  byToken: Map<string, Flow[]>
  take(type: string, payload: Fields, time: number): void
}

/** Starts with no entries. */
export function createOutflow(): Outflow {
  const byToken = new Map<string, Flow[]>()
  const byStep = new Map<string, Flow[]>()

  /** What each signed payment would pay. */
  const signed = new Map<string, unknown>()

  function add(time: number, series: Series, charges: unknown): Flow[] {
    return records(charges).map(({ token, amount }) => {
      const flow = { time, series, amount: units(amount) }
      byToken.get(text(token))?.push(flow) ?? byToken.set(text(token), [flow])
      return flow
    })
  }

  /** A step that is authorized again, or undone by a reorg, replaces what was counted for it. */
  function restate(time: number, series: Series, { id, position }: Fields, charges: unknown): void {
    const step = `${series} ${text(id)} ${text(position)}`
    for (const flow of byStep.get(step) ?? []) flow.amount = 0n
    byStep.set(step, add(time, series, charges))
  }

  /** A reorg undid the newest draws of a token. */
  function takeBack(token: string, amount: bigint): void {
    let left = amount
    for (const flow of byToken.get(token)?.toReversed() ?? []) {
      const taken = flow.series === 'outside' ? min(left, flow.amount) : 0n
      flow.amount -= taken
      left -= taken
    }
  }

  const claimed = (claim: unknown): unknown => fields(claim).outflows
  const takers: ByType<number, unknown> = {
    authorization({ id, steps }, time) {
      for (const { position, claim } of records(steps))
        restate(time, 'authorized', { id, position }, claimed(claim))
    },
    signature({ event, id, claim, taken, by }, time) {
      if (event === 'issued') {
        signed.set(text(id), claimed(claim))
        restate(time, 'authorized', { id }, claimed(claim))
      }
      // What the gate's own transaction submits is in that step's settlement.
      if (event !== 'used' || by) return
      const paid = records(signed.get(text(id))).map((one) => ({ ...one, amount: taken ?? one.amount }))
      restate(time, 'actual', { id }, paid)
    },
    // A later try took its place, and nobody was given its signature.
    decision: ({ id, code }, time) => code === 'RENEWED' && restate(time, 'authorized', { id }, []),
    settlement: ({ id, position, state, outflows }, time) =>
      restate(time, 'actual', { id, position }, state === 'landed' && outflows),
    draw({ charges, undone }, time) {
      add(time, 'outside', charges)
      for (const { token, amount } of records(undone)) takeBack(text(token), units(amount))
    },
    reconciliation: ({ charges }, time) => add(time, 'outside', charges),
  }

  return {
    byToken,
    take(type, payload, time) {
      if (Number.isFinite(time)) handle(takers, type, payload, time)
    },
  }
}
