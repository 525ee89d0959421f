import { once } from 'node:events'
import { parseEther } from 'viem'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import type { Action, Expect } from '../../../orchestrator/index.ts'
import { startKeeperHub } from '../../../sandbox/keeperhub/server.ts'
import { type RpcProxy, startProxy } from '../../../sandbox/provider/proxy.ts'
import { runCli, spawnCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { deployProtocols, type Protocols } from '../../support/protocols.ts'
import { toldOf } from '../../support/told.ts'
import {
  BUY,
  deposit,
  LOOSE,
  overtake,
  PURCHASE,
  SWAP_AND_DEPOSIT,
  setUpTrader,
  type Trader,
  usdc,
} from '../../support/trading.ts'
import { approve, closeWorkspaces, openRule, transfer, useChain } from '../../support/workspace.ts'

const SEND = /^eth_sendRawTransaction/
const DECLARED: Expect[] = [
  { kind: 'send', asset: 'WETH', max: '0.1 WETH' },
  { kind: 'receive', asset: 'USDC', min: '40 USDC' },
  { kind: 'receive', asset: 'SHARE', min: '150 SHARE' },
]
const SHOPPING: Action = { calls: [approve('USDC', 'shop', '3 USDC'), BUY], expect: PURCHASE }

const chain = await useChain()
let p: Protocols
let proxy: RpcProxy

beforeAll(async () => {
  p = await deployProtocols(chain)
  proxy = await startProxy(chain.url)
})
afterEach(() => {
  proxy.faults = {}
})
afterAll(async () => {
  await closeWorkspaces()
  await proxy.close()
})

const allowance = (w: Trader) => chain.allowance(p.usdc, w.wallet.address, w.shop)
const capped = (asset: string, max: string) => ({ ...LOOSE, outflows: [...LOOSE.outflows, { asset, max }] })

/** Runs `then` once the node has mined the wallet's next transaction, before the gate hears of it. */
function afterNextSend(then: () => unknown): void {
  proxy.faults.intercept = async (call, forward) => {
    if (!SEND.test(call.method)) return undefined
    proxy.faults = {}
    const reply = await forward()
    await then()
    return reply
  }
}

async function landsTwice(w: Trader, transactions: number, source: string): Promise<void> {
  for (const action of [{ calls: SWAP_AND_DEPOSIT }, { calls: SWAP_AND_DEPOSIT, expect: DECLARED }]) {
    const decision = await w.lands(action)
    expect(decision.source).toBe(source)
    expect(decision.transactions).toHaveLength(transactions)
  }
  expect(await chain.balanceOf(p.vault, w.wallet.address)).toBe(usdc(300))
  expect(await chain.balanceOf(p.weth, w.wallet.address)).toBe(parseEther('0.8'))
}

describe('approve, swap and deposit', () => {
  test.each([
    { guarded: false, source: 'debug_traceCall' },
    { guarded: false, source: 'eth_simulateV1' },
    { guarded: true, source: 'debug_traceCall' },
    { guarded: true, source: 'eth_simulateV1' },
  ])('land as one bundle: guarded $guarded, by $source', async ({ guarded, source }) => {
    if (source === 'eth_simulateV1') proxy.faults.missingMethods = ['debug_traceCall']
    const w = await setUpTrader(chain, p, { guarded, config: { rpcUrl: proxy.url } })
    await w.refuses(SWAP_AND_DEPOSIT[1] as Action, 'simulate', 'WOULD_REVERT')
    await landsTwice(w, guarded ? 1 : 4, source)
  })

  test('land through the KeeperHub stand-in', LONG, async () => {
    const wallet = await chain.newAccount()
    const hub = await startKeeperHub({ rpcUrl: chain.url, walletKey: wallet.key })
    const executor = { kind: 'keeperhub', url: hub.url, pollSeconds: 0.01, requestsPerMinute: 10_000 }
    const env = { INTERLOCK_WALLET_KEY: undefined, KEEPERHUB_API_KEY: hub.apiKey }
    const w = await setUpTrader(chain, p, { wallet, config: { executor }, env })
    await landsTwice(w, 4, 'debug_traceCall').finally(hub.close)
    expect(hub.calls.filter(({ isWrite }) => isWrite)).toHaveLength(8)
  })
})

describe.each([false, true])('judged as a whole, guarded %s', (guarded) => {
  let w: Trader
  beforeAll(async () => {
    const outflows = capped('USDC', '200 USDC').outflows.concat({ asset: 'DAI', max: '5 DAI' })
    const allowances = [
      ...LOOSE.allowances.slice(0, 2),
      { token: 'DAI', perSpender: '1 DAI', aggregate: '1 DAI' },
    ]
    w = await setUpTrader(chain, p, { guarded, invariants: { outflows, allowances } })
  })
  const pay = transfer('DAI', 'payee', '3 DAI')

  test('steps that each fit a cap are refused together', async () => {
    expect(await w.check(pay)).toMatchObject({ status: 'allowed' })
    await w.refuses({ calls: [pay, pay] }, 'invariants', 'OUTFLOW_CAP')
  })

  test('a step that would fail, lacks a rule or does more than it says signs none', async () => {
    const reverts = await w.refuses({ calls: [pay, deposit('1 USDC')] }, 'simulate')
    expect(reverts.reason).toContain('call 1')
    const unruled = await w.refuses({ calls: [pay, { to: 'shop', function: 'price()' }] }, 'policy')
    expect(unruled.reason).toContain('call 1')
    await w.refuses({ calls: [approve('USDC', 'shop', '3 USDC'), BUY] }, 'effect', 'EFFECT_MISMATCH')
  })

  test('an allowance over its cap between two steps passes only where the bundle is atomic', async () => {
    const calls = [approve('DAI', 'shop', '2 DAI'), approve('DAI', 'shop', 0n)]
    if (guarded) await w.lands({ calls })
    else await w.refuses({ calls }, 'invariants', 'SPENDER_ALLOWANCE_CAP')
  })

  test('what it sends and gets back is settled to the net', async () => {
    await w.lands({ calls: SWAP_AND_DEPOSIT })
    const last = (await w.trail()).findLast(({ type }) => type === 'decision')
    expect(last?.payload).toMatchObject({
      charges: expect.arrayContaining([
        expect.objectContaining({ token: p.weth, amount: String(parseEther('0.1')) }),
      ]),
    })
    // The 150 USDC that went into the vault came from the swap, so the budget of 200 is whole.
    expect(await w.check(transfer('USDC', 'payee', '140 USDC'))).toMatchObject({ status: 'allowed' })
  })
})

describe('a plain bundle that stops part way', () => {
  async function expectUnwound(w: Trader, decision: Awaited<ReturnType<Trader['send']>>, code: string) {
    expect(decision, decision.reason).toMatchObject({ status: 'partial', code })
    expect(decision.reason).toContain('of 2 steps, only step 0 landed; step 1')
    expect(decision.effect).toMatchObject([{ kind: 'approve' }])
    expect(decision.warnings.join()).toContain('was revoked by decision')
    expect(await allowance(w)).toBe(0n)
    expect(await chain.balanceOf(p.usdc, w.wallet.address)).toBe(usdc(100))
    expect((await toldOf(w.gate)).filter((message) => message.includes(`/action/${decision.id}`))).toEqual([
      expect.stringMatching(/stopped part way.*only step 0 landed/s),
    ])
  }

  test('a step that no longer verifies is never signed, and the approval is revoked', async () => {
    const w = await setUpTrader(chain, p, { config: { rpcUrl: proxy.url } })
    afterNextSend(() => chain.write(w.shop, 'setPayout(uint256)', [0n]))
    const decision = await w.send(SHOPPING)
    await expectUnwound(w, decision, 'EFFECT_MISMATCH')
    expect(decision.transactions).toMatchObject([{ step: 0, status: 'success' }])
    expect(await chain.nonce(w.wallet.address)).toBe(2)
  })

  test('a step that reverts on chain is reported, and the approval is revoked', async () => {
    const w = await setUpTrader(chain, p, { config: { rpcUrl: proxy.url } })
    let sends = 0
    proxy.faults.intercept = async ({ method }) => {
      if (SEND.test(method) && ++sends === 2) await chain.write(w.shop, 'setPrice(uint256)', [usdc(4)])
      return undefined
    }
    const decision = await w.send(SHOPPING)
    await expectUnwound(w, decision, 'REVERTED')
    expect(decision.transactions.map(({ status }) => status)).toEqual(['success', 'reverted'])
  })

  test('an approval that the policy cannot revoke is an alert', async () => {
    const rules = [
      openRule('approve', ['USDC'], 'approve(address,uint256)', { args: { 0: 'any', 1: { min: 1 } } }),
      openRule('buy', ['shop'], 'buy()'),
    ]
    const w = await setUpTrader(chain, p, { config: { rpcUrl: proxy.url }, extra: { rules } })
    afterNextSend(() => chain.write(w.shop, 'setPayout(uint256)', [0n]))
    await w.decision((await w.send(SHOPPING)).id)
    expect(await toldOf(w.gate)).toEqual([
      expect.stringContaining('A bundle stopped part way'),
      expect.stringMatching(/A revoke failed.*STILL STANDS.*USDC\.approve\(shop, 0/s),
    ])
  })

  test('an approval that was used up costs no revoke', async () => {
    const w = await setUpTrader(chain, p, { config: { rpcUrl: proxy.url } })
    const draw = () =>
      chain.write(w.shop, 'draw(address,address,uint256)', [p.usdc, w.wallet.address, usdc(3)])
    afterNextSend(draw)
    expect(await w.send(SHOPPING)).toMatchObject({ status: 'partial', warnings: [] })
    expect(await chain.nonce(w.wallet.address)).toBe(1)
  })

  test('a freeze holds the revoke back, quietly, until the owner ends it', async () => {
    const w = await setUpTrader(chain, p)
    const freeze = [w.wallet.address, 'drill']
    const { id, ...stopped } = await overtake(chain, w, SHOPPING, [
      w.registries.freezeSwitch,
      'freeze(address,string)',
      freeze,
      w.guardian.address,
    ])
    expect(stopped).toMatchObject({ status: 'partial', frozen: true })
    expect(stopped.warnings.join()).toContain('STILL STANDS')
    const entries = (await w.trail()).length
    await w.decision(id)
    expect(await w.trail()).toHaveLength(entries)
    await w.unfreeze()
    await expectUnwound(w, await w.decision(id), 'FROZEN')
  })

  test.each(['resumes', 'unwinds'])('after SIGKILL between two steps it %s', async (outcome) => {
    const w = await setUpTrader(chain, p, { config: { rpcUrl: proxy.url } })
    const input = JSON.stringify(SHOPPING)
    const child = spawnCli(['send', '-'], w)
    afterNextSend(() => child.kill('SIGKILL'))
    child.stdin.end(input)
    expect(await once(child, 'close')).toEqual([null, 'SIGKILL'])
    expect(await allowance(w)).toBe(usdc(3))
    if (outcome === 'unwinds') {
      await chain.write(w.shop, 'setPayout(uint256)', [0n])
      const { code, json } = await runCli<Awaited<ReturnType<Trader['send']>>>(['send', '-', '--json'], {
        ...w,
        input,
      })
      expect(code).toBe(7)
      return expectUnwound(w, json, 'EFFECT_MISMATCH')
    }
    expect((await w.lands(SHOPPING)).transactions).toHaveLength(2)
    expect(await chain.nonce(w.wallet.address)).toBe(2)
    expect(await chain.balanceOf(p.usdc, w.wallet.address)).toBe(usdc(97))
  })
})
