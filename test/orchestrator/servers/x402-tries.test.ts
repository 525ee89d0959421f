import { describe, expect, it } from 'vitest'
import { approvalLines } from '../../../orchestrator/cli/views/approval.ts'
import type { Interlock } from '../../../orchestrator/index.ts'
import { reconcile } from '../../../orchestrator/monitor/index.ts'
import { approvalRequest, reject } from '../../../orchestrator/owner/index.ts'
import { purchase } from '../../../orchestrator/servers/x402/purchase.ts'
import { interlockOf } from '../../../orchestrator/workspace/index.ts'
import { API, USDC } from '../../../sandbox/world.ts'
import { runCli } from '../../support/cli.ts'
import { assertTrailVerifies } from '../../support/executor-checks.ts'
import { LONG } from '../../support/long.ts'
import { inSeconds, payment } from '../../support/signatures.ts'
import { stall } from '../../support/stall.ts'
import { connectAgent, httpTransport } from './support.ts'
import { stockFetch, useX402 } from './x402-rig.ts'

const { chain, api, person, setUp } = await useX402()
const approval = { approvers: [person.address] }

describe('a held payment', () => {
  it('pays the next try once it is approved, and only one of those that race', async () => {
    // The budget has no room for the first try and its successor together.
    const { w, spent, heldIds, agree } = await setUp({ approval }, '0.015 USDC')
    const pay = () => stockFetch(w)(`${api.url}/weather`)
    for (const _ of [1, 2]) await expect(pay()).rejects.toThrow('APPROVAL_REQUIRED')
    const [id, ...others] = await heldIds()
    expect(others).toEqual([])
    await agree(id)
    const tries = await Promise.allSettled([pay(), pay(), pay()])
    expect(tries.filter(({ status }) => status === 'fulfilled')).toHaveLength(1)
    expect(await spent()).toBe(10_000n)
    const first = await w.decision(id as string)
    expect([first.code, first.signature]).toEqual(['RENEWED', undefined])
    await assertTrailVerifies(w.gate)
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', notices: [] })
  })

  it('is not used up by a person who looks at it, nor by another caller', LONG, async () => {
    const { w, spent, heldIds, agree } = await setUp({ approval })
    const approved = async (interlock: Interlock): Promise<string> => {
      await expect(stockFetch(interlock)(`${api.url}/weather`)).rejects.toThrow('APPROVAL_REQUIRED')
      return (await agree((await heldIds())[0])).id
    }
    const { stdout } = await runCli(['show', await approved(w)], { dir: w.dir, env: w.env })
    expect(stdout).toContain('kept for its caller')
    await stockFetch(w)(`${api.url}/weather`)
    const shopper = interlockOf(w.workspace, 'shopper')
    expect((await w.decision(await approved(shopper))).signature).toBeUndefined()
    await stockFetch(shopper)(`${api.url}/weather`)
    expect(await spent()).toBe(20_000n)
  })

  it('is used up by its own signature, covers no other terms, and outlives its deadline', LONG, async () => {
    const { w, heldIds, agree } = await setUp({ approval })
    const tryOf = (value: bigint, validBefore = inSeconds(300)) =>
      w.send({ typedData: payment(USDC, { from: w.wallet.address, to: API, value, validBefore }) })
    const first = await tryOf(1n)
    await agree(first.id)
    expect(await tryOf(2n)).toMatchObject({ status: 'held' })
    expect((await w.decision(first.id)).signature).toBeDefined()
    expect(await tryOf(1n)).toMatchObject({ status: 'held' })

    for (const id of await heldIds()) await reject(w.gate, id)
    expect(await tryOf(1n)).toMatchObject({ code: 'REJECTED' })

    // No block is mined meanwhile, so the chain still takes this deadline while the clock has passed it.
    const late = await tryOf(3n, (await chain.client.getBlock()).timestamp + 1n)
    expect(await agree(late.id)).toMatchObject({ status: 'held' })
    expect((await tryOf(3n)).signature).toBeDefined()
    expect(await tryOf(3n)).toMatchObject({ status: 'held' })
  })

  it('of pay_url survives a look-up, and pays under the same key', LONG, async () => {
    const { w, spent, agree } = await setUp({ approval })
    const agent = await connectAgent(httpTransport(w))
    const pay = () =>
      agent.call('pay_url', { url: `${api.url}/weather`, maxAmount: '0.01', idempotencyKey: 'k' })
    const { id } = (await pay()).decision
    expect((await pay()).decision).toMatchObject({ id, status: 'held' })
    const { request } = await approvalRequest(w.gate, id)
    expect(approvalLines(request).join()).toContain("its caller's next try")
    await agree(id)
    const { decision, json } = await agent.call('get_decision', { id })
    expect([decision.signature, json.outcome]).toEqual([
      undefined,
      expect.stringContaining('is called again'),
    ])
    expect((await pay()).json).toMatchObject({ paid: true, httpStatus: 200 })
    expect((await pay()).text).toContain('Nothing new was signed')
    expect(await spent()).toBe(10_000n)
  })
})

describe('a try whose signature is not handed over', () => {
  const DOWN = new Error('the KMS is down')

  /** The budget has room for one payment, so a try that is not withdrawn refuses the next. */
  async function setUpBuyer(isHeld: boolean, idempotencyKey?: string) {
    const world = await setUp(isHeld ? { approval } : {}, '0.015 USDC')
    const { w, signTypedData, spent, charged, agree } = world
    const agent = await connectAgent(httpTransport(w))
    const pay = () => agent.call('pay_url', { url: `${api.url}/weather`, maxAmount: '0.01', idempotencyKey })
    if (isHeld) await agree((await pay()).decision.id)
    function stallNext() {
      const stalled = stall(w.wallet.account.signTypedData)
      signTypedData.mockImplementationOnce(stalled.method)
      return stalled
    }
    async function paysOnce() {
      const { text } = await pay()
      expect(text).toContain('"paid": true')
      if (idempotencyKey) expect((await pay()).decision).toMatchObject({ error: { code: 'ALREADY_PAID' } })
      expect([await spent(), await charged()]).toEqual([10_000n, ['0.01 USDC', '0.01 USDC']])
      expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', notices: [] })
    }
    return { ...world, agent, pay, stallNext, paysOnce }
  }

  it.each([
    [false, 'k'],
    [false, undefined],
    [true, 'k'],
    [true, undefined],
  ])('as the signer fails, gives way to the next (held: %s, key: %s)', async (isHeld, key) => {
    const { agent, signTypedData, pay, paysOnce } = await setUpBuyer(isHeld, key)
    signTypedData.mockRejectedValue(DOWN)
    for (const _ of [1, 2]) {
      const failed = await pay()
      expect(failed).toMatchObject({ isError: true, text: expect.stringContaining(DOWN.message) })
      expect((await agent.call('get_decision', { id: failed.decision.id })).text).toContain('nothing is paid')
    }
    signTypedData.mockReset()
    await paysOnce()
  })

  it.each([false, true])('as the signer stalls, gives way and never pays (held: %s)', async (isHeld) => {
    const { pay, stallNext, spent, paysOnce } = await setUpBuyer(isHeld, 'k')
    const { isAsked, resume } = stallNext()
    const first = pay()
    await isAsked
    await paysOnce()
    resume()
    expect(await first).toMatchObject({ isError: true, decision: { retryable: true } })
    expect(await spent()).toBe(10_000n)
  })

  it.each([
    [false, 'k'],
    [false, undefined],
    [true, 'k'],
  ])('as its caller leaves, gives way to the next (held: %s, key: %s)', async (isHeld, idempotencyKey) => {
    const { w, stallNext, paysOnce } = await setUpBuyer(isHeld, idempotencyKey)
    const { isAsked, resume } = stallNext()
    const leaving = new AbortController()
    const order = { url: new URL(`${api.url}/weather`), method: 'GET', maxAmount: '0.01', source: 'pay_url' }
    const first = purchase(w, { ...order, idempotencyKey }, leaving.signal)
    await isAsked
    leaving.abort()
    resume()
    expect((await first).decision).not.toHaveProperty('signature')
    await paysOnce()
  })

  it('is the lot of all but one of five that race under a key', async () => {
    const { pay, spent } = await setUpBuyer(false, 'k')
    const answers = await Promise.all([1, 2, 3, 4, 5].map(() => pay()))
    expect(answers.filter(({ isError }) => !isError)).toHaveLength(1)
    expect(await spent()).toBe(10_000n)
  })

  it('counts as an action', async () => {
    const { w, signTypedData, pay, paysOnce } = await setUpBuyer(false, 'k')
    signTypedData.mockRejectedValueOnce(DOWN).mockRejectedValueOnce(DOWN)
    for (const _ of [1, 2]) await pay()
    await paysOnce()
    expect((await w.status()).budgets.find(({ kind }) => kind === 'actions')?.used).toBe('3 actions')
  })

  it('is held anew under its key once its approval is lost', async () => {
    const { signTypedData, pay, agree, paysOnce } = await setUpBuyer(true, 'k')
    signTypedData.mockImplementation(person.account.signTypedData)
    expect((await pay()).text).toContain('the signature is that of')
    signTypedData.mockReset()
    const { decision } = await pay()
    expect(decision).toMatchObject({ status: 'held' })
    await agree(decision.id)
    await paysOnce()
  })

  it('keeps its approval for the official client', async () => {
    const { w, spent, heldIds, agree, signTypedData } = await setUp({ approval })
    const pay = () => stockFetch(w)(`${api.url}/weather`)
    await expect(pay()).rejects.toThrow('APPROVAL_REQUIRED')
    await agree((await heldIds())[0])
    signTypedData.mockRejectedValue(DOWN)
    await expect(pay()).rejects.toThrow(DOWN.message)
    signTypedData.mockReset()
    await pay()
    await expect(pay()).rejects.toThrow('APPROVAL_REQUIRED')
    expect(await spent()).toBe(10_000n)
  })
})
