import type { Address } from 'viem'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { keeperHubWarnings } from '../../../orchestrator/accounts/index.ts'
import { diffPolicy, policyWarnings, replayPolicy } from '../../../orchestrator/owner/index.ts'
import { compilePolicy, diffPolicies, type Policy } from '../../../orchestrator/policy/index.ts'
import { startChain, type TestChain } from '../../support/chain.ts'
import { ROUTER } from '../../support/price.ts'
import {
  approve,
  closeWorkspaces,
  everydayRules,
  openRule,
  setUpWorkspace,
  type TestWorkspace,
} from '../../support/workspace.ts'

const address = (byte: string): Address => `0x${byte.repeat(20)}`
const TREASURY = address('7e')
const PAYMENT = {
  name: 'x402',
  sign: 'payment',
  token: 'USDC',
  to: ['treasury'],
  max: '1 USDC',
  maxLifetime: '5m',
}
const EXECUTE = openRule('run', ['spender1'], 'execute(address target, bytes data)')
const APPROVAL = { approvers: ['treasury'], above: '5 USDC' }

/** The everyday rules, with values set at dotted paths. */
function edited(
  edits: Record<string, unknown>,
  usdc = address('c3'),
): { policy: object; invariants: object } {
  const files = everydayRules(usdc, TREASURY)
  for (const [path, value] of Object.entries(edits)) {
    const keys = path.split('.')
    const last = keys.pop() as string
    const parent = keys.reduce<object>((node, key) => Reflect.get(node, key), files)
    if (value !== undefined) Reflect.set(parent, last, structuredClone(value))
    else if (Array.isArray(parent)) parent.splice(Number(last), 1)
    else Reflect.deleteProperty(parent, last)
  }
  return files
}

function policyWith(edits: Record<string, unknown> = {}): Policy {
  const { policy, invariants } = edited(edits)
  const documents = {
    policy: { version: 1, chainId: 84532, ...policy },
    invariants: { version: 1, ...invariants },
  }
  return compilePolicy(documents, address('a1'))
}

describe('warnings', () => {
  const codes = (edits: Record<string, unknown>, executor: 'local' | 'keeperhub' = 'local') =>
    policyWarnings(policyWith(edits), {
      executor: executor === 'keeperhub' ? keeperHubWarnings : undefined,
    }).map(({ code }) => code)
  const noRevokeRule = { 'policy.rules.3': undefined }

  it.each<[string[], Record<string, unknown>]>([
    [[], { 'policy.rules.4': PAYMENT }],
    [[], noRevokeRule],
    [['OPEN_RECIPIENT'], { 'policy.rules.0.to': 'any' }],
    [['OPEN_RECIPIENT'], { 'policy.rules.1.args.to': 'any' }],
    [['OPEN_RECIPIENT'], { 'policy.rules.4': { ...PAYMENT, to: 'any' } }],
    [
      ['OPEN_RECIPIENT'],
      { 'policy.rules.4': openRule('vault', ['spender1'], 'deposit(uint256 assets, address receiver)') },
    ],
    [['OPEN_SPENDER'], { 'policy.rules.2.args.spender': 'any' }],
    [['OPEN_TARGET'], { 'policy.rules.4': { name: 'poke', to: 'any', function: 'poke()' } }],
    [['MULTICALL3_SPENDER'], { 'policy.addresses.spender1': '0xcA11bde05977b3631167028862bE2a173976CA11' }],
    [['LOOK_ALIKE_ADDRESS'], { 'policy.rules.0.to.2': `0x7e7e${'0'.repeat(32)}7e7e` }],
    [['UNLIMITED_CAP'], { 'invariants.allowances.0.perSpender': 'unlimited' }],
    [['UNLIMITED_CAP'], { 'invariants.allowances.0.aggregate': 'unlimited' }],
    [['UNLIMITED_CAP'], { 'invariants.outflows.0.max': 'unlimited' }],
    [[], { 'invariants.outflows.2': { asset: 'ETH', max: 'unlimited', to: 'treasury' } }],
    [['OPEN_CALL', 'VALUE_UNCHECKED'], { 'policy.rules.4': EXECUTE }],
    [['OPEN_CALL'], { 'policy.rules.4': EXECUTE, 'policy.rules.4.args.data': { maxLength: 500 } }],
    [
      ['OPEN_CALL', 'VALUE_UNCHECKED'],
      { 'policy.rules.4': openRule('all', ['spender1'], 'run((address a, bytes b)[] calls)') },
    ],
    [['VALUE_UNCHECKED'], { 'policy.rules.4': EXECUTE, 'policy.rules.4.args.target': { in: ['treasury'] } }],
    [[], { 'policy.rules.4': EXECUTE, 'policy.rules.4.args.data': { maxLength: 0 } }],
    [['ZERO_ADDRESS'], { 'policy.rules.0.to.2': address('00') }],
    [['ZERO_ADDRESS'], { 'policy.rules.1.args.to.in.1': address('00') }],
    [['NO_OUTFLOW_CAP'], { 'invariants.outflows.0': undefined }],
    [['NO_OUTFLOW_CAP'], { 'invariants.outflows.1.to': 'treasury' }],
    [['NO_ALLOWANCE_CAP'], { 'invariants.allowances': undefined }],
    [['NO_REVOKE'], { ...noRevokeRule, 'policy.rules.2.args.amount': { min: '1 USDC' } }],
    [['NO_REVOKE'], { 'policy.rules.3': { ...PAYMENT, sign: 'permit' } }],
    [['SWAP_UNCHECKED'], { 'policy.rules.4': openRule('swap', ['spender1'], ROUTER.exactInputSingle) }],
  ])('gives %j for %j', (expected, edits) => expect(codes(edits)).toEqual(expected))

  it('knows what KeeperHub would refuse', () => {
    expect(codes({}, 'keeperhub')).toEqual([])
    const large = {
      'invariants.outflows.0.max': '1 ETH',
      'policy.rules.1.args.amount.max': '101 USDC',
      'policy.rules.4': PAYMENT,
    }
    expect(codes(large)).toEqual([])
    const many = { 'invariants.outflows.0.max': '1 ETH', 'policy.rules.0.maxValue': '0.01 ETH' }
    expect(codes(many, 'keeperhub')).toEqual(['KEEPERHUB_DAILY_CAP'])
    expect(codes(large, 'keeperhub')).toEqual([
      'KEEPERHUB_DAILY_CAP',
      'KEEPERHUB_STABLECOIN_LIMIT',
      'KEEPERHUB_CANNOT_SIGN',
    ])
  })
})

describe('the diff', () => {
  const price = {
    kind: 'price-safety',
    toleranceBps: 100,
    chainlink: { feeds: { USDC: { address: 'spender1', maxAge: '1h' } } },
  }
  const base = {
    'policy.rules.4': PAYMENT,
    'policy.rules.1.approval': APPROVAL,
    'policy.writePolicy': { mode: 'enforce', policies: { price } },
  }
  const diff = (edits: Record<string, unknown>) =>
    diffPolicies(policyWith(base), policyWith({ ...base, ...edits }))

  it.each<[string, unknown, string]>([
    ['policy.rules.0.to', 'any', 'rule "pay-eth": to goes from treasury'],
    ['policy.rules.0.maxValue', '101 ETH', 'from 100 ETH to 101 ETH'],
    ['policy.rules.1.args.to', 'any', 'argument "to" in is removed'],
    ['policy.rules.1.args.to.in.1', 'spender1', 'gains spender1'],
    ['policy.rules.1.approval.above', '6 USDC', 'approval: above goes from 5 USDC to 6 USDC'],
    ['policy.rules.4.maxLifetime', '1h', 'from 5m to 1h'],
    ['policy.rules.5', { name: 'hi', sign: 'message', startsWith: 'Hi' }, 'rule "hi" is added'],
    ['policy.writePolicy.mode', 'warn', 'from enforce to warn'],
    ['policy.writePolicy.policies.price.toleranceBps', 500, 'from 100 to 500'],
    ['invariants.outflows.0.window', '1h', 'window goes from 24h to 1h'],
    ['invariants.allowances.0.aggregate', 'unlimited', 'from 5 USDC to unlimited USDC'],
    ['invariants.fees', { windows: [] }, 'the fee cap in 24h is removed'],
  ])('sees that %s loosens, and tightens the other way', (path, value, text) => {
    expect(diff({ [path]: value })).toEqual([{ direction: 'loosens', text: expect.stringContaining(text) }])
    expect(diffPolicies(policyWith({ ...base, [path]: value }), policyWith(base))).toMatchObject([
      { direction: 'tightens' },
    ])
  })

  it('describes an added rule by its terms alone', () => {
    const rule = {
      name: 'more',
      to: ['USDC'],
      function: 'transfer(address,uint256)',
      args: { 0: 'any', 1: 'any' },
    }
    expect(diff({ 'policy.rules.5': rule })[0]?.text).toMatch(
      /maxValue 0 ETH, argument "0" any, argument "1" any$/,
    )
  })

  it('names each argument that an added rule leaves open', () => {
    const rule = {
      ...EXECUTE,
      function: 'run(address target, (address to, uint256 amount, bytes data)[] calls)',
      args: { target: 'any', calls: 'any', 'calls.to': { in: ['treasury'] } },
    }
    expect(diff({ 'policy.rules.5': rule })[0]?.text.match(/argument "[\w.]+" any/g)).toEqual(
      ['target', 'calls.amount', 'calls.data'].map((path) => `argument "${path}" any`),
    )
  })

  it('says first of all that a new address looks like one in force', () => {
    const twin = `0x7e7e${'0'.repeat(32)}7e7e`
    for (const path of ['policy.addresses.treasury', 'policy.rules.0.to.0'])
      expect(diff({ [path]: twin })[0]).toEqual({
        direction: 'loosens',
        text: expect.stringMatching(/0x7e7e0{32}7e7e.* is new, and looks like treasury \(0x(7e){20}\)/i),
      })
    expect(JSON.stringify(diff({ 'policy.addresses.treasury': address('66') }))).not.toContain('looks like')
  })

  it('knows that a first cap lets an asset out, and a second holds it back', () => {
    expect(diff({ 'invariants.outflows.0': undefined })).toMatchObject([{ direction: 'tightens' }])
    expect(diff({ 'invariants.outflows.2': { asset: 'ETH', max: '1 ETH' } })).toMatchObject([
      { direction: 'tightens' },
    ])
  })

  it('does not call it tighter when a rule that made another wait for approval is removed', () => {
    const twin = {
      'policy.rules.4': {
        name: 'watched',
        to: ['treasury'],
        maxValue: '1 ETH',
        approval: { approvers: ['treasury'] },
      },
    }
    expect(diffPolicies(policyWith(twin), policyWith())).toMatchObject([{ direction: 'changes' }])
  })

  it('follows names and decimals to the values behind them, and drops nothing', () => {
    expect(diff({ 'policy.addresses.treasury': address('66') })).toContainEqual({
      direction: 'loosens',
      text: `rule "pay-eth": to gains treasury (${address('66')})`,
    })
    expect(diff({ 'policy.tokens.USDC.decimals': 7 })).toContainEqual({
      direction: 'loosens',
      text: expect.stringContaining('(3000000 to 30000000 in base units)'),
    })
    expect(diff({ 'policy.writePolicy.policies.price.timeoutMs': 9 })).toMatchObject([
      { direction: 'changes', text: expect.stringContaining('5000 to 9') },
    ])
    expect(diff({ 'policy.rules.0.description': 'wages' })).toMatchObject([{ direction: 'changes' }])
  })
})

describe('on a real trail', () => {
  let chain: TestChain
  let workspace: TestWorkspace
  let usdc: Address
  let ids: string[]
  const greeting = { 'policy.rules.4': { name: 'hi', sign: 'message', startsWith: 'Hi' } }
  const replay = async (edits: Record<string, unknown>, limit?: number) => {
    workspace.write(edited({ ...greeting, ...edits }, usdc))
    const { changes } = await replayPolicy(workspace.gate, { limit })
    return changes.map(({ id, was, wouldBe }) => `${ids.indexOf(id)} ${was} ${wouldBe}`)
  }

  beforeAll(async () => {
    chain = await startChain()
    usdc = await chain.deployToken('USDC', 6)
    workspace = await setUpWorkspace(chain, edited(greeting, usdc))
    ids = [
      await workspace.lands({ to: 'treasury', value: '0.0004 ETH' }),
      await workspace.lands({ to: 'treasury', value: '0.0003 ETH' }),
      await workspace.refuses({ to: 'spender1', value: '1' }, 'policy'),
      await workspace.lands(approve('USDC', 'spender1', '2 USDC')),
      await workspace.lands(approve('USDC', 'spender2', '2 USDC')),
      await workspace.send({ message: 'Hi there' }),
    ].map(({ id }) => id)
  })
  afterAll(async () => {
    await closeWorkspaces()
    await chain.stop()
  })

  it('finds nothing changed by the policy in force', async () => {
    expect(await replayPolicy(workspace.gate)).toMatchObject({ replayed: 6, changes: [] })
    const { draftDigest, inForceDigest, changes } = await diffPolicy(workspace.gate)
    expect([inForceDigest, changes]).toEqual([draftDigest, []])
  })

  it('replays budgets and allowances in order, leaving out what the draft would have refused', async () => {
    const lower = { 'invariants.outflows.0.max': '0.0005 ETH', 'invariants.allowances.0.aggregate': '3 USDC' }
    expect(await replay(lower)).toEqual(['1 executed blocked', '4 executed blocked'])
    expect((await diffPolicy(workspace.gate)).changes).toMatchObject([
      { direction: 'tightens' },
      { direction: 'tightens' },
    ])
    expect(await replay(lower, 2)).toEqual(['4 executed blocked'])
    expect(await replay({ 'invariants.outflows.0.max': '0.0003 ETH' })).toEqual(['0 executed blocked'])
    const renamed = {
      'policy.rules.0.name': 'wages',
      'invariants.outflows.2': { asset: 'ETH', max: '0.0005 ETH', rule: 'wages' },
    }
    expect(await replay(renamed)).toEqual(['1 executed blocked'])
  })

  it('replays rules, approvals and signatures', async () => {
    expect(await replay({ 'policy.rules.0.to': ['spender1'], 'policy.rules.4.startsWith': 'Ho' })).toEqual([
      '0 executed blocked',
      '1 executed blocked',
      '2 blocked undecided',
      '5 signed blocked',
    ])
    expect(
      await replay({ 'policy.rules.0.approval': { ...APPROVAL, above: '0.0005 ETH', window: '1h' } }),
    ).toEqual(['1 executed held'])
    await expect(replay({}, 0)).rejects.toThrow(/--limit/)
  })
})
