import { describe, expect, test } from 'vitest'
import { afterSend } from '../../../orchestrator/accounts/keeperhub/memo.ts'
import { createPacer } from '../../../orchestrator/accounts/keeperhub/pacer.ts'
import { parseReply } from '../../../orchestrator/accounts/keeperhub/reply.ts'
import { assertSimulated } from '../../../orchestrator/accounts/keeperhub/simulation.ts'

const WALLET = '0x00000000000000000000000000000000000000aa'
const TARGET = '0x00000000000000000000000000000000000000bb'

test.each([
  [
    'API call failed: 400 Bad Request - {"error":"a - b"}\n\nStage: x',
    { status: 400, body: { error: 'a - b' } },
  ],
  ['API call failed: 403 - {"error":"no phrase"}', { status: 403, body: { error: 'no phrase' } }],
  ['API call failed: 429 Too Many Requests (Retry-After: 12s) - {}', { status: 429, retryAfterMs: 12_000 }],
  ['API call failed: 502 Bad Gateway - <html>\n</html>', { status: 502, body: '<html>' }],
  ['{"error":"insufficient_scope"}', { status: 403 }],
  ['MCP error -32602: Input validation error: chain_id', { status: 400 }],
  ['something new', { status: 500 }],
  ['', { status: 500 }],
])('reads the tool error %j', (text, reply) => {
  expect(parseReply(text, true)).toMatchObject(reply)
})

test('keeps a body that nests without end as text', () => {
  const text = `${'['.repeat(50_000)}${']'.repeat(50_000)}`
  expect(parseReply(text, false).body).toBe(text)
})

describe('a simulation', () => {
  const order = { from: WALLET, call: { to: TARGET, value: 5n, data: '0x' } } as const
  const pass = { success: true, wouldRevert: false, from: WALLET.replace('aa', 'AA'), to: TARGET, value: '5' }

  test('passes when it says so of this call', () => {
    expect(() => assertSimulated({ status: 200, body: pass }, order)).not.toThrow()
  })

  test.each([
    [200, { ...pass, success: false }, 'SIMULATOR_UNAVAILABLE'],
    [200, { ...pass, success: 'true' }, 'SIMULATOR_UNAVAILABLE'],
    [200, { result: '1' }, 'SIMULATOR_UNAVAILABLE'],
    [500, pass, 'SIMULATOR_UNAVAILABLE'],
    [200, { ...pass, wouldRevert: true }, 'WOULD_REVERT'],
    [200, { ...pass, from: TARGET }, 'WRONG_WALLET'],
    [200, { ...pass, value: '6' }, 'KEEPERHUB_REFUSED'],
    [200, { ...pass, to: WALLET }, 'KEEPERHUB_REFUSED'],
    [400, { wouldRevert: true, failureKind: 'validation', error: 'bad' }, 'KEEPERHUB_REFUSED'],
    [422, { error: 'no wallet' }, 'KEEPERHUB_REFUSED'],
  ])('is refused on %i %j', (status, body, code) => {
    expect(() => assertSimulated({ status, body }, order)).toThrow(expect.objectContaining({ code }))
  })
})

test.each([
  [200, 'not JSON', { sends: 1, isSpent: true }],
  [409, { code: 'idempotency_conflict' }, { sends: 1, isSpent: true }],
  [409, { code: 'idempotency_in_progress' }, { sends: 1 }],
  [408, '', { sends: 1 }],
  [504, '', { sends: 1 }],
  [429, { error: 'Too many concurrent executions' }, { sends: 0, notBefore: 30_000 }],
])('a write answered %i %j leaves the memo at %j', (status, body, memo) => {
  const unsent = { revision: 0, sends: 0, sentAt: 0 }
  expect(afterSend({ ...unsent, sends: 1 }, { status, body }, 0)).toEqual({ ...unsent, ...memo })
})

test('the pacer keeps to its limit per rolling minute, and to a pause', () => {
  let now = 1_000_000
  const pacer = createPacer(4, () => now)
  const waits = Array.from({ length: 4 }, () => {
    pacer.count()
    now += 1_000
    return [pacer.waitMs(), pacer.waitMs(0.5)]
  })
  expect(waits).toEqual([
    [0, 0],
    [0, 58_000],
    [0, 58_000],
    [56_000, 58_000],
  ])
  now += 56_000
  expect(pacer.waitMs()).toBe(0)
  pacer.pause(7_000)
  expect(pacer.waitMs()).toBe(7_000)
})
