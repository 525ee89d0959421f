import { type Address, parseEther } from 'viem'
import { beforeAll, beforeEach, describe, expect, it } from 'vitest'
import {
  approve,
  everydayRules,
  setUpWorkspace,
  type TestWorkspace,
  transfer,
  useChain,
} from '../../support/workspace.ts'

const chain = await useChain()
let usdc: Address
let treasury: Address
let w: TestWorkspace

beforeAll(async () => {
  usdc = await chain.deployToken('USDC', 6)
})
beforeEach(async () => {
  treasury = chain.newAddress()
  w = await setUpWorkspace(chain, everydayRules(usdc, treasury))
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 50_000_000n])
})

const pay = { to: 'treasury', value: '0.0004 ETH' }

describe('an allowed action', () => {
  it('lands, and shows six passed stages and its effect', async () => {
    const decision = await w.lands(pay)
    expect(await chain.balanceOf('ETH', treasury)).toBe(parseEther('0.0004'))
    expect(decision.stages.map(({ verdict }) => verdict)).toEqual(Array(6).fill('pass'))
    expect(decision.effect).toEqual([{ kind: 'send', asset: 'ETH', amount: '0.0004 ETH', to: 'treasury' }])
    expect(await w.decision(decision.id)).toEqual(decision)
  })

  it('may be a self-transfer, which spends no budget', async () => {
    expect((await w.lands({ to: 'self', value: '1 ETH' })).effect).toEqual([])
    expect(await chain.nonce(w.wallet.address)).toBe(1)
  })

  it('may be a token transfer', async () => {
    expect((await w.lands(transfer('USDC', 'treasury', '2.5 USDC'))).summary).toBe(
      'USDC.transfer(treasury, 2.5 USDC)',
    )
    expect(await chain.balanceOf(usdc, treasury)).toBe(2_500_000n)
  })
})

describe('policy', () => {
  it('stops a stranger, another chain, an unlisted function and too much value', async () => {
    await w.refuses({ ...pay, to: chain.newAddress() }, 'policy', 'TARGET_NOT_ALLOWED')
    await w.refuses(transfer('USDC', chain.newAddress(), '1 USDC'), 'policy', 'ARGUMENT_NOT_ALLOWED')
    await w.refuses({ ...pay, chainId: 8453 }, 'policy', 'WRONG_CHAIN')
    await w.refuses(
      { to: 'USDC', function: 'mint(address,uint256)', args: ['self', 1] },
      'policy',
      'FUNCTION_NOT_ALLOWED',
    )
    const { reason } = await w.refuses({ ...pay, value: '101 ETH' }, 'policy', 'VALUE_TOO_HIGH')
    expect(reason).toBe('rule "pay-eth": a value of 101 ETH is above its maxValue of 100 ETH')
  })
})

describe('effect', () => {
  it('stops an approval that is declared as another amount, and simulate is not reached', async () => {
    const expected = [{ kind: 'approve', asset: 'USDC', spender: 'spender1', amount: '1 USDC' } as const]
    const { stages } = await w.refuses(
      { ...approve('USDC', 'spender1', '2 USDC'), expect: expected },
      'effect',
      'EFFECT_MISMATCH',
    )
    expect(stages).toContainEqual({ stage: 'simulate', verdict: 'not-reached' })
  })
})

describe('invariants', () => {
  it('cap allowances per spender and in all, and count a replaced one once', async () => {
    await w.refuses(approve('USDC', 'spender1', 3_000_001n), 'invariants', 'SPENDER_ALLOWANCE_CAP')
    await w.lands(approve('USDC', 'spender1', 2_000_000n))
    await w.lands(approve('USDC', 'spender2', 2_000_000n))
    await w.refuses(approve('USDC', 'spender3', 2_000_000n), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
    await w.lands(approve('USDC', 'spender2', 3_000_000n))
  })

  it('let exactly two of twenty concurrent transfers land', async () => {
    const decisions = await Promise.all(Array.from({ length: 20 }, () => w.send(pay)))
    expect(decisions.filter(({ status }) => status === 'executed')).toHaveLength(2)
    expect(
      decisions.filter(({ stage, code }) => stage === 'invariants' && code === 'OUTFLOW_CAP'),
    ).toHaveLength(18)
    expect(await chain.balanceOf('ETH', treasury)).toBe(parseEther('0.0008'))
  })
})

describe('simulate', () => {
  it('stops a transfer above the balance, with the shortfall', async () => {
    const token = await w.refuses(transfer('USDC', 'treasury', '60 USDC'), 'simulate', 'INSUFFICIENT_BALANCE')
    expect(token.reason).toContain('10 USDC short')
    const native = await w.refuses({ ...pay, value: '11 ETH' }, 'simulate', 'INSUFFICIENT_BALANCE')
    expect(BigInt(native.details?.shortfall ?? 0)).toBeGreaterThan(parseEther('1'))
  })
})
