import { type Fields, fields, items, records, text, units } from './values.ts'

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

  return {
    byToken,
    take(type, payload, time) {
      if (!Number.isFinite(time)) return
      const claimed = ({ claim }: Fields): unknown[] => items(fields(claim).outflows)
      if (type === 'authorization')
        for (const step of records(payload.steps))
          restate(time, 'authorized', { id: payload.id, position: step.position }, claimed(step))
      if (type === 'signature') add(time, 'authorized', claimed(payload))
      if (type === 'settlement')
        restate(time, 'actual', payload, payload.state === 'landed' && payload.outflows)
      if (type === 'draw' || type === 'reconciliation') add(time, 'outside', payload.charges)
    },
  }
}
