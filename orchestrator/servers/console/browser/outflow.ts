import { formatUnits } from 'viem'
import { NATIVE } from '../../../intent/assets.ts'
import type { ShowAmount } from './summary.ts'
import { type Fields, fields, items, parseLoosely, records, text, units } from './values.ts'

/** What the gate allowed at worst, what its transactions then spent, and what left without one of them. */
export type Series = 'authorized' | 'actual' | 'outside'

/** An amount at a time in milliseconds. */
export type Flow = { time: number; series: Series; amount: bigint }

/** What has left the wallet, as the trail tells it. */
export type Outflow = {
  byToken: Map<string, Flow[]>
  show: ShowAmount
  nameOf(token: string): string
  take(type: string, payload: Fields, time: number): void
}

/** Starts with no entries. Names and decimals come from the policy texts in the trail, never from a token. */
export function createOutflow(): Outflow {
  const byToken = new Map<string, Flow[]>()
  const tokens = new Map<string, { name: string; decimals: number }>([
    [NATIVE, { name: 'ETH', decimals: 18 }],
  ])
  const byStep = new Map<string, Flow[]>()

  function learnTokens(policyText: string): void {
    const listed = fields(fields(fields(parseLoosely(policyText)).policy).tokens)
    for (const [name, token] of Object.entries(listed)) {
      const { address, decimals = 0 } = fields(token)
      if (/^\d\d?$/.test(text(decimals))) tokens.set(text(address), { name, decimals: Number(decimals) })
    }
  }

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
    nameOf: (token) => tokens.get(token)?.name ?? token,
    show(token, amount) {
      const known = tokens.get(text(token))
      if (!known) return `${units(amount)} base units of ${text(token)}`
      return `${formatUnits(units(amount), known.decimals)} ${known.name}`
    },
    take(type, payload, time) {
      if (type === 'policy') learnTokens(text(payload.text))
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
