import { expect, it } from 'vitest'
import { createTrail } from '../../../console/browser/trail.ts'
import { chained, type Draft } from '../audit/rig.ts'

function fold(drafts: Draft[]) {
  const trail = createTrail()
  for (const line of chained(drafts)) trail.add(line)
  return trail
}

it('the chart counts a renewed x402 payment once, and at what it really took', () => {
  const claim = { outflows: [{ token: 'usdc', amount: '50' }] }
  const issued = (id: string) => ({
    type: 'signature',
    payload: { event: 'issued', id, claim, uses: [{ deadline: '9' }] },
  })
  const { outflow, actions } = fold([
    issued('old'),
    { type: 'signature', payload: { event: 'expired', id: 'old' } },
    { type: 'decision', payload: { id: 'old', status: 'blocked', code: 'RENEWED' } },
    issued('new'),
    { type: 'signature', payload: { event: 'used', id: 'new', taken: '20' } },
  ])
  const flows = outflow.byToken.get('usdc')?.filter(({ amount }) => amount > 0n)
  expect(flows).toMatchObject([
    { series: 'authorized', amount: 50n },
    { series: 'actual', amount: 20n },
  ])
  expect(actions.open.size).toBe(0)
})

it('a repeated entry turns no action back', () => {
  const lines = chained(
    ['held', 'executed'].map((status) => ({ type: 'decision', payload: { id: 'a', status } })),
  )
  const trail = createTrail()
  for (const line of [...lines, ...lines.slice(0, 1)]) trail.add(line)
  expect([trail.firstBroken?.index, trail.actions.byId.get('a')?.phase]).toEqual([2, 'ended'])
})

it.each([
  ['problem', 'recovered', 'duty'],
  ['problem', 'recovered', 'destination'],
  ['budget-low', 'budget-restored', 'key'],
  ['health-low', 'health-restored', 'at'],
  ['revoke-failed', 'revoked', 'token'],
  ['code-changed', 'cleared', 'spender'],
])('a %s alert stands until its own %s', (begins, ends, key) => {
  const watch = (event: string, level: string, about: string) => ({
    type: 'watch',
    payload: { event, level, details: { [key]: about } },
  })
  const before = [
    watch(begins, 'alert', 'one'),
    watch(ends, 'info', 'other'),
    { type: 'freeze', payload: { event: 'cleared' } },
  ]
  expect([before, [...before, watch(ends, 'info', 'one')]].map((all) => fold(all).alerts.open.size)).toEqual([
    1, 0,
  ])
})
