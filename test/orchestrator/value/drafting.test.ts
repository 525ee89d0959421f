import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { getAddress, maxUint256, pad } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import type { Action } from '../../../orchestrator/model/index.ts'
import {
  addPreset,
  planPolicyAnchor,
  policyWarnings,
  submit,
  suggestEdit,
} from '../../../orchestrator/owner/index.ts'
import { compilePolicy, INVARIANTS_FILE, POLICY_FILE } from '../../../orchestrator/policy/index.ts'
import { readDraftTexts } from '../../../orchestrator/workspace/index.ts'
import { STRANGER } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { usdc } from '../../support/trading.ts'
import { setUpWorkspace, type TestWorkspace, transfer, useChain } from '../../support/workspace.ts'
import { call, callsFor, deployMarket, ether, FN, type Market, pricedTokens, setUpTreasury } from './rig.ts'

const chain = await useChain()
let m: Market
beforeAll(async () => {
  m = await deployMarket(chain)
}, 300_000)

const cli = <T>(w: TestWorkspace, ...args: string[]) => runCli<T>(['--dir', w.dir, ...args], { env: w.env })

describe('policy add', LONG, () => {
  it('writes Aave and Uniswap together in under 40 lines, and names what is missing', async () => {
    const w = await setUpWorkspace(chain, { invariants: { outflows: [{ asset: 'ETH', max: '0.005 ETH' }] } })
    writeFileSync(join(w.dir, POLICY_FILE), '{\n  "version": 1,\n  "chainId": 84532 // a test chain\n}\n')
    const aave = await cli(w, 'policy', 'add', 'aave-v3', '--at', m.pool, '--assets', `${m.usdc},${m.weth}`)
    expect(aave.stdout.replace(/\s+/g, ' ')).toContain('may supply, withdraw and repay USDC and WETH at pool')
    const args = ['policy', 'add', 'uniswap', '--at', m.router, '--assets', 'USDC,WETH', '--json']
    const { json } = await cli<{ missing: { code: string }[]; notes: string[] }>(w, ...args)
    expect(json.notes).toEqual([expect.stringContaining('0.005 ETH counts deposits and trades too')])
    expect(new Set(json.missing.map(({ code }) => code))).toEqual(
      new Set(['NO_PRICE', 'NO_LOSS_LIMIT', 'NO_ALLOWANCE_CAP']),
    )
    const { policy } = readDraftTexts(w.dir)
    expect(policy.split('\n').length).toBeLessThan(25)
    expect(policy).toContain('// a test chain')
    await cli(w, ...args)
    expect(readDraftTexts(w.dir).policy).toBe(policy)
    for (const command of ['check', 'diff'])
      expect((await cli(w, 'policy', command)).stdout.replace(/\s+/g, ' ')).toMatch(
        /it may not borrow.*may swap USDC and WETH at router/,
      )
  })

  it('refuses what the chain does not bear out', async () => {
    const w = await setUpWorkspace(chain, { policy: { tokens: pricedTokens(m), rules: [] } })
    const mistakes: [Parameters<typeof addPreset>[2], RegExp][] = [
      [{ preset: 'compound', at: m.pool }, /not a preset/],
      [{ preset: 'aave-v3', at: m.morpho, assets: ['USDC'] }, /--at: does not answer as an Aave/],
      [{ preset: 'aave-v3', at: m.pool }, /--assets: is missing/],
      [{ preset: 'aave-v3', at: m.pool, assets: ['DAI'] }, /no reserve of DAI/],
      [{ preset: 'aave-v3', at: m.pool, assets: [STRANGER] }, /does not answer decimals/],
      [{ preset: 'aave-v3', at: m.pool, assets: ['USDC'], allow: ['flash'] }, /--allow/],
      [{ preset: 'morpho-blue', at: m.morpho }, /--market: is missing/],
      [{ preset: 'morpho-blue', at: m.morpho, markets: [pad('0x01')] }, /there is no market/],
      [{ preset: 'erc4626', at: m.vault, assets: ['DAI'] }, /takes USDC, not DAI/],
      [{ preset: 'uniswap', at: m.swapRouter, assets: ['USDC'] }, /answers neither/],
      [{ preset: 'cow', at: m.router, assets: ['USDC'] }, /settlement contract/],
    ]
    for (const [options, message] of mistakes)
      await expect(addPreset(w.gate, readDraftTexts(w.dir), options)).rejects.toThrow(message)
  })
})

describe('policy suggest', LONG, () => {
  /** Has an action refused, applies the suggested diff to the files, and anchors them. */
  async function follow(w: TestWorkspace, action: Action, signatures?: string[]) {
    const { id, status } = await w.send(action)
    expect(status).toBe('blocked')
    const texts = readDraftTexts(w.dir)
    const suggestion = await suggestEdit(w.gate, texts, id, signatures)
    expect(readDraftTexts(w.dir)).toEqual(texts)
    expect(suggestion.diff.join('\n')).not.toContain('"any"')
    for (const part of suggestion.diff.join('\n').split(/^--- /m).slice(1)) {
      const [header = '', ...hunks] = part.trimEnd().split(/^@@ /m)
      const path = join(w.dir, header.split('\n')[0] as string)
      const lines = readFileSync(path, 'utf8').split('\n')
      for (const hunk of hunks) {
        const [removed = 0, start = 0] = (/^-\d+,(\d+) \+(\d+)/.exec(hunk) ?? []).slice(1).map(Number)
        lines.splice(
          start - 1,
          removed,
          ...hunk.split('\n').flatMap((line) => (line.startsWith('+') ? line.slice(1) : [])),
        )
      }
      writeFileSync(path, lines.join('\n'))
    }
    await w.anchor()
    return suggestion
  }

  it('finds all that a bundle needs at once: rules, an allowance cap and an outflow cap', async () => {
    const w = await setUpWorkspace(chain, {
      policy: { tokens: { USDC: { address: m.usdc, decimals: 6 } }, rules: [] },
    })
    await chain.write(m.usdc, 'mint(address,uint256)', [w.wallet.address, usdc(1000)])
    const s = callsFor(m, w.wallet.address)
    const supply = (amount: bigint) => ({
      calls: [s.approve(m.usdc, m.pool, amount), s.supply(m.usdc, amount)],
    })
    const { warnings, remaining } = await follow(w, supply(usdc(100)))
    expect(remaining).toBeUndefined()
    expect(warnings).toEqual([expect.stringContaining(`${getAddress(m.pool)} is not in the policy`)])
    await w.refuses(supply(usdc(101)), 'policy')
    await w.lands(supply(usdc(100)))
  })

  it('widens a preset or a rule where that is enough, and flags a look-alike', async () => {
    const payee = '0x1234000000000000000000000000000000005678'
    const twin = '0x1234999999999999999999999999999999995678'
    const pay = {
      name: 'pay',
      to: ['USDC'],
      function: 'transfer(address to, uint256 amount)',
      args: { to: { in: ['payee'] }, amount: { max: '5 USDC' } },
    }
    const use = [{ preset: 'aave-v3@1', at: m.pool, assets: ['USDC', 'WETH'] }]
    const w = await setUpTreasury(m, {
      presets: false,
      policy: { addresses: { payee }, use, rules: [pay] },
      invariants: { debts: undefined },
    })
    const s = callsFor(m, w.wallet.address)
    await chain.write(m.pool, FN.supply, [m.weth, ether(5), w.wallet.address, 0])
    const loan = await follow(w, s.borrow(m.usdc, usdc(700)))
    expect(loan.changes.map(({ text }) => text)).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/allow gains borrow$/),
        expect.stringMatching(/cap on debts is added: 70[01] USD/),
      ]),
    )
    await w.lands(s.borrow(m.usdc, usdc(700)))
    const { warnings, changes } = await follow(w, transfer('USDC', twin, '600 USDC'))
    expect(warnings).toEqual([expect.stringContaining('looks like payee')])
    expect(changes.map(({ text }) => text).join()).toMatch(
      /max goes from 5 USDC to 600 USDC.*max goes from 500 USD to 600 USD/,
    )
    await w.lands(transfer('USDC', twin, '600 USDC'))
  })

  it('raises the cap that refused, and not another of the same size', async () => {
    const [first, second] = [chain.newAddress(), chain.newAddress()]
    const pay = { name: 'pay', to: ['USDC'], function: 'transfer(address to, uint256 amount)' }
    const w = await setUpWorkspace(chain, {
      policy: {
        tokens: { USDC: { address: m.usdc, decimals: 6 } },
        rules: [{ ...pay, args: { to: { in: [first, second] }, amount: 'any' } }],
      },
      invariants: { outflows: [first, second].map((to) => ({ asset: 'USDC', max: '5 USDC', to })) },
    })
    await chain.write(m.usdc, 'mint(address,uint256)', [w.wallet.address, usdc(100)])
    await follow(w, transfer('USDC', second, '6 USDC'))
    await w.refuses(transfer('USDC', first, '6 USDC'), 'invariants', 'OUTFLOW_CAP')
    await w.lands(transfer('USDC', second, '6 USDC'))
  })

  it('asks for a function that nothing names, and suggests nothing for a theft', async () => {
    const w = await setUpTreasury(m, { presets: ['aave-v3'] })
    const store = call(await chain.deploy('SlotStore'), 'store(uint256,uint256)', [1n, 2n])
    const { id } = await w.send(store)
    const { code, json } = await cli<{ remaining: { hint: string } }>(w, 'policy', 'suggest', id, '--json')
    expect([code, json.remaining.hint]).toEqual([3, expect.stringContaining('--function')])
    await follow(w, store, ['store(uint256 slot, uint256 value)'])
    const { id: executed } = await w.lands(store)
    await expect(suggestEdit(w.gate, readDraftTexts(w.dir), executed)).rejects.toThrow('not refused')
    const s = callsFor(m, w.wallet.address)
    const theft = await follow(w, {
      calls: [s.approve(m.usdc, m.pool, usdc(9)), s.supply(m.usdc, usdc(9), STRANGER)],
    })
    expect(theft).toMatchObject({ diff: [], remaining: { code: 'LOSS_PER_ACTION' } })
    const order = { typedData: m.cowSdk.typedData(await s.order()) }
    await follow(w, order)
    expect((await w.send(order)).status).toBe('signed')
  })
})

describe('a bytes32 argument', LONG, () => {
  it('may stay open in the policy in force, and not in a new draft', async () => {
    const w = await setUpWorkspace(chain)
    const rules = [{ name: 'bridge', to: [STRANGER], function: 'send(bytes32 recipient)' }]
    await expect(w.anchor({ policy: { rules } })).rejects.toThrow(
      'the bytes32 argument "recipient" has no condition',
    )
    expect((await cli(w, 'policy', 'check')).code).toBe(2)
    const args = [w.wallet.address, w.gate.draft().digest, [], 0n]
    await submit(w.gate, [{ contract: 'policyRegistry', functionName: 'setPolicy', args }], w.owner.account)
    await w.lands(call(STRANGER, 'send(bytes32)', [pad('0x01')]))
    expect((await planPolicyAnchor(w.gate)).calls).toEqual([])
  })
})

describe('with price-safety', LONG, () => {
  it("the router's swaps and CoW's orders are judged by their worst rate", async () => {
    const dollar = await chain.deploy('TestAggregator', [8, 10n ** 8n])
    const feeds = { WETH: { address: m.feed, maxAge: '1d' }, USDC: { address: dollar, maxAge: '1d' } }
    const target = (contract: string, selector: string) => ({
      chainId: 84532,
      contract,
      selectors: [selector],
      policy: 'price',
    })
    const writePolicy = {
      mode: 'enforce',
      targets: [target(m.router, 'execute(bytes,bytes[],uint256)'), target(m.cow, FN.preSign)],
      policies: { price: { kind: 'price-safety', toleranceBps: 110, chainlink: { feeds } } },
    }
    const w = await setUpTreasury(m, { presets: ['uniswap', 'cow'], policy: { writePolicy } })
    const s = callsFor(m, w.wallet.address)
    await w.lands({ calls: [s.approve(m.weth, m.permit2, ether(1)), s.permit2(m.weth, ether(1))] })
    const sell = (slippageBps: number) =>
      m.uni.swap({ sell: ['WETH', ether(0.1)], buy: ['USDC', usdc(199)], routes: [['v3']], slippageBps })
    await w.refuses(sell(120), 'invariants', 'PRICE_OUT_OF_TOLERANCE')
    expect((await w.lands(sell(50))).writePolicy).toMatchObject([{ code: 'PRICE_OK' }])
    await w.refuses(
      { typedData: m.cowSdk.typedData(await s.order({ buyAmount: ether(0.985) })) },
      'invariants',
      'PRICE_OUT_OF_TOLERANCE',
    )
    const order = await s.order()
    expect(await w.send({ typedData: m.cowSdk.typedData(order) })).toMatchObject({
      status: 'signed',
      writePolicy: [{ code: 'PRICE_OK' }],
    })
    await w.lands(call(m.cow, FN.preSign, [m.cowSdk.uid(order, w.wallet.address), true]))
    const trail = await cli(w, 'audit', 'verify')
    expect(trail.code, trail.stdout).toBe(0)
  })
})

describe('the lending recipe', LONG, () => {
  it('supplies, borrows within its bounds, holds a large loan and repays', async () => {
    const local: [RegExp, string][] = [
      [/0x833589\w+/, m.usdc],
      [/0xA238Dd\w+/, m.pool],
      [/0x4e65fE\w+/, m.aUsdc],
      [/0xD4a0e0\w+/, m.aWeth],
      [/0x59dca0\w+/, m.vUsdc],
      [/0x24e6e0\w+/, m.vWeth],
      [/0x71041d\w+/, m.feed],
      [/\b8453\b/, '84532'],
    ]
    const [policy, invariants] = [POLICY_FILE, INVARIANTS_FILE].map((file) => {
      const text = readFileSync(
        new URL(`../../../${file.replace('/', '/recipes/lending/')}`, import.meta.url),
        'utf8',
      )
      return JSON.parse(local.reduce((result, [from, to]) => result.replace(from, to), text))
    })
    expect(policyWarnings(compilePolicy({ policy, invariants }, STRANGER))).toEqual([])
    const w = await setUpWorkspace(chain, { policy, invariants })
    await chain.write(m.weth, 'transfer(address,uint256)', [w.wallet.address, ether(10)])
    await chain.write(m.usdc, 'mint(address,uint256)', [w.wallet.address, usdc(1)])
    const s = callsFor(m, w.wallet.address)
    await w.lands({ calls: [s.approve(m.weth, m.pool, ether(10)), s.supply(m.weth, ether(10))] })
    await w.lands(s.borrow(m.usdc, usdc(4000)))
    expect((await w.send(s.borrow(m.usdc, usdc(2000)))).status).toBe('held')
    await w.refuses(s.borrow(m.usdc, usdc(9000)), 'invariants', 'HEALTH_TOO_LOW')
    await w.lands({ calls: [s.approve(m.usdc, m.pool, usdc(4001)), s.repay(m.usdc, maxUint256)] })
  })
})
