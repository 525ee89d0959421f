import { type Address, parseEther } from 'viem'
import { afterAll, beforeAll, expect, it } from 'vitest'
import type { Action } from '../../../orchestrator/index.ts'
import { freeze } from '../../../orchestrator/owner/index.ts'
import { closeRigs, type Rig, setUpRig } from '../../support/executors.ts'
import { transfer, useChain } from '../../support/workspace.ts'

const SHORT = { status: 'blocked', stage: 'simulate', code: 'INSUFFICIENT_BALANCE' }
const tooMuch = transfer('USDC', 'treasury', '80 USDC')

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deployToken('USDC', 6)
})
afterAll(closeRigs)

const run = (w: Rig, action: Action) => w.send(action, { adapt: true })
const mint = (w: Rig) => chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 50_000_000n])

it.each(['local', 'sponsored'] as const)(
  'lowers a token transfer to the balance, once per key (%s)',
  async (shape) => {
    const w = await setUpRig(chain, usdc, shape)
    const declared = [{ kind: 'send', asset: 'USDC', amount: '80 USDC', to: 'treasury' } as const]
    const action = { ...tooMuch, expect: declared, idempotencyKey: 'order' }
    const { id, attempts } = await run(w, action)
    expect(attempts).toMatchObject([SHORT, { id, status: 'executed' }])
    const trail = await w.trail()
    expect(trail.at(-1)).toMatchObject({
      type: 'agent',
      payload: { status: 'executed', attempts: [SHORT, { id }] },
    })
    expect(trail.filter(({ type }) => type === 'decision')).toHaveLength(2)
    await mint(w)
    expect((await run(w, action)).attempts).toMatchObject([{ id, status: 'executed' }])
    expect(await chain.balanceOf(usdc, w.treasury)).toBe(50_000_000n)
  },
)

it('lowers a native transfer to the balance less fees', async () => {
  const w = await setUpRig(chain, usdc, 'local', { ether: 0.0009 })
  const { attempts } = await run(w, { to: 'treasury', value: '5 ETH' })
  expect(attempts).toMatchObject([SHORT, { status: 'executed' }])
  const { paid, charged } = await w.books()
  expect(charged).toBe(paid)
  expect(paid).toBeGreaterThan(parseEther('0.0008'))
})

it('answers a retry that has no key with the lowered attempt, whose end its caller never heard', async () => {
  const w = await setUpRig(chain, usdc, 'local')
  await chain.client.setAutomine(false)
  w.gate.settings.waitMs = 1
  const { id, status } = await w.send(tooMuch, { adapt: true })
  await chain.client.mine({ blocks: 1 })
  await chain.client.setAutomine(true)
  w.gate.settings.waitMs = 30_000
  expect([status, await w.send(tooMuch, { adapt: true })]).toMatchObject([
    'unknown',
    { id, status: 'executed' },
  ])
})

it('passes the whole gate with the lower amount', async () => {
  const w = await setUpRig(chain, usdc, 'local')
  const { attempts } = await run(w, { to: 'treasury', value: '50 ETH' })
  expect(attempts).toMatchObject([SHORT, { status: 'blocked', code: 'OUTFLOW_CAP' }])
})

it('gives up after three attempts on a balance that keeps falling', async () => {
  const w = await setUpRig(chain, usdc, 'local')
  let left = parseEther('0.0009')
  // Each pass asks for a gas estimate once, before it traces.
  w.proxy.faults.intercept = async ({ method }) => {
    if (method !== 'eth_estimateGas') return undefined
    left -= parseEther('0.0001')
    await chain.client.setBalance({ address: w.wallet.address, value: left })
  }
  expect((await run(w, { to: 'treasury', value: '5 ETH' })).attempts).toMatchObject([SHORT, SHORT, SHORT])
  expect(w.sends()).toBe(0)
})

it('stops at a policy block, at a shortfall in a bundle, and at a freeze', async () => {
  const w = await setUpRig(chain, usdc, 'local')
  expect((await run(w, transfer('USDC', 'treasury', '101 USDC'))).attempts).toMatchObject([
    { stage: 'policy' },
  ])
  expect((await run(w, { calls: [tooMuch, tooMuch] })).attempts).toMatchObject([SHORT])
  await freeze(w.gate, 'drill', [])
  expect((await run(w, tooMuch)).attempts).toMatchObject([{ stage: 'freeze' }])
  expect(w.sends()).toBe(0)
})
