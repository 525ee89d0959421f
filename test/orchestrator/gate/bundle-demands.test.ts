/** @module-tag slow */

import { zeroAddress } from 'viem'
import { describe, expect, it } from 'vitest'
import type { Action } from '../../../orchestrator/index.ts'
import { actionsWithStatus, findAction, flagSpender } from '../../../orchestrator/ledger/index.ts'
import { grantKey } from '../../../orchestrator/model/index.ts'
import { policyWarnings, reject, removeGuard, replayPolicy } from '../../../orchestrator/owner/index.ts'
import { BUY, overtake, ownerKeys, pooled, usdc } from '../../support/trading.ts'
import { approve, openRule, transfer, useChain } from '../../support/workspace.ts'
import { type Shopper, setUpShopper } from './shop.ts'

const chain = await useChain()

const upTo = (max: string) => [{ kind: 'send' as const, asset: 'USDC', max }]
const SHOPPING: Action = { calls: [approve('USDC', 'shop', '3 USDC'), BUY], expect: upTo('3 USDC') }

const OPEN_ENDED: Action = {
  calls: [approve('USDC', 'shop', '99 USDC'), BUY, transfer('USDC', 'payee', '1 USDC')],
  expect: [...upTo('100 USDC'), { kind: 'approve', asset: 'USDC', spender: 'shop', max: '99 USDC' }],
}

/** Sends an action, or approves a held one, and has the shop charge 99 USDC from its first step's block on. */
function repriced(w: Shopper, what: Action | string) {
  const send = () => (typeof what === 'string' ? w.agree(what) : w.send(what))
  return overtake(chain, { ...w, send }, SHOPPING, [w.shop, 'setPrice(uint256)', [usdc(99)]])
}

describe.each([false, true])('each call answers to its own rule, guarded %s', (guarded) => {
  it('an approval that is used up still meets its threshold and a flag', async () => {
    const w = await setUpShopper(chain, { guarded, approve: { above: '2 USDC', window: '24h' } })
    expect(await w.send(SHOPPING)).toMatchObject({
      status: 'held',
      reason: expect.stringMatching(/ 3 USDC$/),
    })
    await w.gate.ledger.write((tx) => flagSpender(tx, w.shop, 'its implementation changed'))
    await w.refuses({ ...SHOPPING, idempotencyKey: 'flagged' }, 'invariants', 'SPENDER_FLAGGED')
  })

  it("an approval that is used up still meets its rule's cap", async () => {
    const outflows = [{ asset: 'USDC', max: '2 USDC', rule: 'approve' }]
    const w = await setUpShopper(chain, { guarded, outflows })
    await w.refuses(SHOPPING, 'invariants', 'OUTFLOW_CAP')
  })

  it("a rule's cap and threshold count no other call's payment or allowance, in a replay too", async () => {
    const outflows = [{ asset: 'USDC', max: '4 USDC', rule: 'buy' }]
    const w = await setUpShopper(chain, { guarded, outflows, buy: { above: '3 USDC' } })
    const calls = [transfer('USDC', 'payee', '50 USDC'), approve('USDC', 'shop', '5 USDC'), BUY]
    const left = { kind: 'approve', asset: 'USDC', spender: 'shop', max: '5 USDC' } as const
    await w.lands({ calls, expect: [...upTo('53 USDC'), left] })
    expect((await replayPolicy(w.gate)).changes).toEqual([])
    const { reason } = await w.refuses(SHOPPING, 'invariants', 'OUTFLOW_CAP')
    expect(reason).toMatch(/^6 USDC under rule "buy"/)
  })
})

it('a guarded bundle counts its declared slack once, under the call that could take it', async () => {
  const w = await setUpShopper(chain, { guarded: true, buy: { above: '10 USDC' } })
  expect(await w.send(OPEN_ENDED)).toMatchObject({
    status: 'held',
    reason: 'rule "buy" needs approval above 10 USDC in 24h, and this makes 99 USDC',
  })
})

describe('a later step of a plain bundle', () => {
  it.each([undefined, {}])(
    'stops it on a demand that was not met, if another rule asks %j',
    async (other) => {
      const w = await setUpShopper(chain, { approve: other, buy: { above: '10 USDC' } })
      const { id } = await repriced(w, other ? (await w.send(OPEN_ENDED)).id : OPEN_ENDED)
      expect(await w.decision(id)).toMatchObject({
        status: 'partial',
        code: 'APPROVAL_VOID',
        reason: expect.stringContaining('rule "buy" needs approval above 10 USDC'),
      })
      expect([await w.spent(), await w.allowance()]).toEqual([0n, 0n])
    },
  )

  it('goes on under a demand that was met, and the decision says what it then did', async () => {
    const w = await setUpShopper(chain, { buy: { above: '1 USDC' } })
    const decision = await repriced(w, (await w.send(OPEN_ENDED)).id)
    expect(decision.status).toBe('executed')
    expect(decision.effect).toEqual([
      { kind: 'receive', asset: 'ETH', amount: '0.001 ETH' },
      { kind: 'send', asset: 'USDC', amount: '100 USDC' },
    ])
    expect(await w.spent()).toBe(usdc(100))
  })

  it('is not pushed over a window by a later action that people approved', async () => {
    const approval = { approvers: ['boss'], above: '1 ETH', window: '24h' }
    const rules = [{ name: 'pay', to: ['payee'], maxValue: '5 ETH', approval }]
    const w = await setUpShopper(chain, { rules, outflows: [{ asset: 'ETH', max: '5 ETH' }] })
    const pay = (value: string) => ({ to: 'payee', value })
    const large = await w.send(pay('2 ETH'))
    await chain.client.setAutomine(false)
    const bundle = w.send({ calls: [pay('0.4 ETH'), pay('0.5 ETH')] })
    await pooled(chain)
    const released = w.agree(large.id)
    await expect.poll(async () => (await chain.client.getTxpoolStatus()).pending, { timeout: 30_000 }).toBe(2)
    await chain.client.setAutomine(true)
    await chain.client.mine({ blocks: 1 })
    expect([(await bundle).status, (await released).status]).toEqual(['executed', 'executed'])
  })
})

describe('the revoke of what a bundle left', () => {
  const warned = (w: Shopper) => policyWarnings(w.gate.draft()).map(({ code }) => code)
  const waiting = (w: Shopper) => w.gate.ledger.read((db) => actionsWithStatus(db, 'held', 5))

  it('needs no approval where a revoke rule allows it', async () => {
    const w = await setUpShopper(chain, { approve: {} })
    const { id } = await repriced(w, (await w.send(SHOPPING)).id)
    expect((await w.decision(id)).warnings.join()).toContain('was revoked by decision')
    expect(await w.allowance()).toBe(0n)
    expect(warned(w)).not.toContain('NO_REVOKE')
    expect((await replayPolicy(w.gate)).changes).toEqual([])
  })

  it.each([
    { end: 'approved', rules: [] },
    { end: 'rejected', rules: [{ name: 'revoke', revokes: true, approval: { approvers: ['boss'] } }] },
  ])('is otherwise warned of, and asked for until it is $end', async ({ end, rules }) => {
    const w = await setUpShopper(chain, { approve: {}, rules })
    const { id } = await repriced(w, (await w.send(SHOPPING)).id)
    expect((await w.decision(id)).warnings.join()).toContain('STILL STANDS')
    const [first] = await waiting(w)
    await w.unfreeze()
    await w.status()
    await w.decision(id)
    const again = (await waiting(w)).map(({ decision }) => decision.id)
    expect(again).toHaveLength(1)
    expect(again).not.toContain(first?.decision.id)
    await (end === 'approved' ? w.agree(again[0] as string) : reject(w.gate, again[0] as string))
    const { warnings } = await w.decision(id)
    expect(warnings.join()).toContain(end === 'approved' ? 'was revoked' : 'a person rejected it')
    expect(await w.allowance()).toBe(end === 'approved' ? 0n : usdc(3))
    expect(await w.gate.ledger.read((db) => findAction(db, id))).toMatchObject({ open: false })
    expect(warned(w)).toContain('NO_REVOKE')
  })
})

describe("a caller cannot take Interlock's own key", () => {
  async function tryToTake(w: Shopper, key: string): Promise<void> {
    const pay = transfer('USDC', 'payee', 1n)
    await w.lands({ ...pay, idempotencyKey: key })
    await expect(w.send({ ...pay, idempotencyKey: `interlock:${key}` })).rejects.toThrow(
      'must not start with',
    )
  }

  it('for a revoke', async () => {
    const w = await setUpShopper(chain, { buy: {} })
    const { id } = await w.send(SHOPPING)
    await tryToTake(w, `unwind:${id}:${grantKey({ via: 'token', token: w.token, spender: w.shop })}`)
    await repriced(w, id)
    expect((await w.decision(id)).status).toBe('partial')
    expect(await w.allowance()).toBe(0n)
  })

  it("for the guard's removal", async () => {
    const w = await setUpShopper(chain, { guarded: true })
    await tryToTake(w, `guard:${zeroAddress}:${(await chain.nonce(w.wallet.address)) + 1}`)
    expect(await removeGuard(w.gate, ownerKeys(w))).toMatchObject({ isInPlace: true })
  })
})

it.each([false, true])(
  "a minimum balance counts a bundle's income where that is sure, guarded %s",
  async (guarded) => {
    const income = { to: 'USDC', function: 'mint(address,uint256)', args: ['self', usdc(100)] }
    const expected = [{ kind: 'receive', asset: 'USDC', min: '100 USDC' }]
    const rules = [openRule('mint', ['USDC'], income.function, { expect: expected })]
    const w = await setUpShopper(chain, { guarded, rules })
    const limits = {
      outflows: [{ asset: 'USDC', max: '500 USDC' }],
      minBalances: [{ asset: 'USDC', min: '950 USDC' }],
    }
    await w.anchor({ invariants: limits })
    const pay = (amount: string): Action => ({
      calls: [income, transfer('USDC', 'payee', amount)],
      expect: upTo('60 USDC'),
    })
    await w.refuses(pay('151 USDC'), 'invariants', 'MIN_BALANCE')
    await w.lands({ ...pay('110 USDC'), expect: upTo('10 USDC') })
  },
)
