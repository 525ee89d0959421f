import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Address, parseEther, zeroAddress, zeroHash } from 'viem'
import { afterEach, beforeAll, describe, expect, it } from 'vitest'
import { createInterlock, type Interlock } from '../../../orchestrator/index.ts'
import { anchorTrail, freeze, revoke } from '../../../orchestrator/owner/index.ts'
import { POLICY_FILE } from '../../../orchestrator/policy/index.ts'
import { startChain } from '../../support/chain.ts'
import { SUITE_POSTGRES } from '../../support/postgres.ts'
import {
  approve,
  everydayRules,
  openRule,
  type SetUp,
  setUpWorkspace,
  type TestWorkspace,
  tempDir,
  transfer,
} from '../../support/workspace.ts'
import { call, useRig } from '../effects/rig.ts'

const rig = useRig()
const pay = { to: 'treasury', value: '0.0004 ETH' }
const reopened: Interlock[] = []
let usdc: Address
let treasury: Address

beforeAll(async () => {
  usdc = await rig.chain.deployToken('USDC', 6)
})
afterEach(() => Promise.all(reopened.splice(0).map((one) => one.close())))

async function open(setUp: SetUp = {}): Promise<TestWorkspace> {
  treasury = rig.chain.newAddress()
  const w = await setUpWorkspace(rig.chain, { ...everydayRules(usdc, treasury), ...setUp })
  await rig.mint(usdc, w.wallet.address, 50_000_000n)
  return w
}

async function reopen(w: TestWorkspace, dir = w.dir, env: object = {}): Promise<Interlock> {
  const interlock = await createInterlock({ dir, env: { ...w.env, ...env } })
  reopened.push(interlock)
  return interlock
}

/** Copies a workspace that is at rest, store and all. */
function copyOf(w: TestWorkspace): string {
  const dir = tempDir()
  cpSync(w.dir, dir, { recursive: true })
  return dir
}

describe('the registry', () => {
  const LOWER = 'lowerCaps(address,address,uint256,uint256)'

  it('binds the next action with a cap lowered by cast, until the owner anchors with raise', async () => {
    const w = await open()
    const args = [w.wallet.address, usdc, '1000000', '5000000', '--private-key', w.guardian.key]
    await rig.chain.cast('send', w.registries.policyRegistry, LOWER, ...args)
    const two = approve('USDC', 'spender1', '2 USDC')
    expect((await w.refuses(two, 'invariants', 'SPENDER_ALLOWANCE_CAP')).reason).toContain(
      'as lowered in PolicyRegistry',
    )
    await w.anchor({ invariants: { ...everydayRules(usdc, treasury).invariants, actions: [{ max: 9 }] } })
    await w.refuses(two, 'invariants', 'SPENDER_ALLOWANCE_CAP')
    await w.anchor({ raise: true })
    await w.lands(two)
  })

  it('keeps a cap lowered to zero through an anchoring, while an owner may raise one that was not lowered', async () => {
    const w = await open()
    const { invariants } = everydayRules(usdc, treasury)
    const wider = [{ token: 'USDC', perSpender: '4 USDC', aggregate: '5 USDC' }]
    await w.anchor({ invariants: { ...invariants, allowances: wider } })
    await w.lands(approve('USDC', 'spender1', '4 USDC'))
    await rig.chain.write(w.registries.policyRegistry, LOWER, [w.wallet.address, usdc, 0n, 0n], {
      from: w.guardian.address,
    })
    await w.anchor({ invariants })
    await w.refuses(approve('USDC', 'spender2', 1n), 'invariants', 'SPENDER_ALLOWANCE_CAP')
    await w.lands(approve('USDC', 'spender1', '1 USDC'))
  })

  it('keeps the anchored policy in force, whatever the files say', async () => {
    const w = await open()
    const stranger = { to: rig.chain.newAddress(), value: 1 }
    const lax = {
      ...everydayRules(usdc, treasury).policy,
      rules: [{ name: 'all', to: 'any', maxValue: '1 ETH' }],
    }
    w.write({ policy: lax })
    expect((await w.refuses(stranger, 'policy')).warnings.join()).toContain('differ from the policy in force')
    writeFileSync(join(w.dir, POLICY_FILE), '{ broken')
    expect((await (await reopen(w)).send(pay)).status).toBe('executed')
    expect((await w.refuses(stranger, 'policy')).warnings.join()).toContain('cannot be read')
    await w.anchor({ policy: lax })
    await w.lands(stranger)
  })

  it('stops everything under a digest that matches no known text', async () => {
    const w = await open()
    const args = [w.wallet.address, `0x${'ab'.repeat(32)}`, [], 0n]
    await rig.chain.write(
      w.registries.policyRegistry,
      'setPolicy(address,bytes32,(address,uint256,uint256)[],uint64)',
      args,
      { from: w.owner.address },
    )
    await w.refuses(pay, 'policy', 'UNKNOWN_POLICY')
  })

  it('cannot be called by an action, nor can the wallet, whatever the policy says', async () => {
    const w = await open({
      policy: { rules: [openRule('anchor', [], 'anchor(bytes32)', { to: 'any' })] },
      invariants: {},
    })
    for (const to of [...Object.values(w.registries), 'self'])
      await w.refuses(call(to, 'anchor(bytes32)', [zeroHash]), 'policy', 'RESERVED_TARGET')
  })
})

describe('a freeze', () => {
  it('made with cast stops everything, revokes included, until the owner affirms', async () => {
    const w = await open()
    await w.lands(approve('USDC', 'spender1', '1 USDC'))
    await rig.chain.cast(
      'send',
      w.registries.freezeSwitch,
      'freeze(address,string)',
      w.wallet.address,
      'drill',
      '--private-key',
      w.guardian.key,
    )
    expect(await w.refuses(pay, 'freeze', 'FROZEN')).toMatchObject({
      frozen: true,
      reason: 'the wallet is frozen: drill',
    })
    await w.refuses(approve('USDC', 'spender1', 0n), 'freeze', 'FROZEN')
    await expect(revoke(w.gate, {})).rejects.toMatchObject({ code: 'FROZEN' })
    await w.unfreeze()
    await w.lands(pay)
  })

  it('follows a real EIP-7702 re-delegation, and stays after the code is restored', async () => {
    const w = await open()
    const delegate = await rig.chain.deploy('OpenDelegate')
    await rig.chain.delegate(w.wallet.key, delegate)
    await w.refuses(pay, 'freeze', 'DELEGATION_CHANGED')
    await expect(w.unfreeze()).rejects.toThrow('--delegate')
    await rig.chain.delegate(w.wallet.key, zeroAddress)
    await w.refuses(pay, 'freeze', 'DELEGATION_CHANGED')
    await w.unfreeze()
    await w.lands(pay)
  })

  it('follows a delegation that was set and restored between two actions', async () => {
    const w = await open()
    for (const to of [usdc, zeroAddress]) await rig.chain.delegate(w.wallet.key, to)
    await w.refuses(pay, 'freeze', 'NONCE_UNEXPLAINED')
  })

  it('can be made with no node, and holds when the node is back', async () => {
    const proxy = await rig.proxy()
    const w = await open({ config: { rpcUrl: proxy.url } })
    proxy.faults.intercept = () => ({ error: { code: -32000, message: 'down' } })
    expect(await freeze(w.gate, 'offline', [])).toHaveProperty('problem')
    await w.refuses(pay, 'freeze', 'FROZEN')
    proxy.faults = {}
    await w.refuses(pay, 'freeze', 'FROZEN')
    await w.unfreeze()
    await w.lands(pay)
  })
})

// These handle the SQLite file itself.
describe.skipIf(SUITE_POSTGRES)('the budget is not handed back by', () => {
  async function spend(w: TestWorkspace): Promise<void> {
    await w.lands(pay)
    await w.lands(pay)
  }
  async function expectStopped(interlock: Interlock, code: string): Promise<void> {
    expect(await interlock.send(pay)).toMatchObject({ status: 'blocked', stage: 'freeze', code })
    expect(await rig.chain.balanceOf('ETH', treasury)).toBe(parseEther('0.0008'))
  }

  it('a second store, or a deleted one', async () => {
    const w = await open()
    await spend(w)
    const second = copyOf(w)
    rmSync(join(second, '.interlock'), { recursive: true })
    await expectStopped(await reopen(w, second), 'WRONG_STORE')
    await w.refuses(pay, 'invariants', 'OUTFLOW_CAP')
    rmSync(join(w.dir, '.interlock'), { recursive: true })
    await expectStopped(await reopen(w), 'WRONG_STORE')
  })

  it('a copy made before the spending', async () => {
    const w = await open()
    const copy = copyOf(w)
    await spend(w)
    await expectStopped(await reopen(w, copy), 'NONCE_UNEXPLAINED')
  })

  it('a store rolled back behind an anchor', async () => {
    const w = await open()
    const backup = copyOf(w)
    await spend(w)
    expect((await anchorTrail(w.gate)).hash).toBeDefined()
    await expectStopped(await reopen(w, backup), 'STORE_ROLLED_BACK')
  })
})

describe('an idempotency key', () => {
  it('pays once, is not used up by a dry run or a refusal, and fits one action', async () => {
    const w = await open()
    const keyed = { ...pay, idempotencyKey: 'order-17' }
    expect((await w.check(keyed)).status).toBe('allowed')
    await w.refuses({ ...keyed, value: '1 ETH' }, 'invariants')
    const decisions = await Promise.all([w.send(keyed), w.send(keyed), (await reopen(w)).send(keyed)])
    expect(decisions).toEqual(Array(3).fill(await w.lands(keyed)))
    expect(await rig.chain.balanceOf('ETH', treasury)).toBe(parseEther('0.0004'))
    await expect(w.send({ ...keyed, value: 1 })).rejects.toThrow('was used for a different action')
  })
})

describe('the node', () => {
  it('hears no calldata of an action that the policy or a freeze refuses', async () => {
    const proxy = await rig.proxy()
    const w = await open({ config: { rpcUrl: proxy.url } })
    const hears = (amount: bigint): boolean =>
      JSON.stringify(proxy.calls).includes(amount.toString(16).padStart(64, '0'))
    await w.lands(transfer('USDC', 'treasury', 1_234_561n))
    await w.refuses(transfer('USDC', 'spender1', 1_234_562n), 'policy')
    await freeze(w.gate, 'drill', [])
    await w.refuses(transfer('USDC', 'treasury', 1_234_563n), 'freeze')
    expect([1_234_561n, 1_234_562n, 1_234_563n].map(hears)).toEqual([true, false, false])
  })

  it('is a refusal when dead, which does not repeat the secret in its URL', async () => {
    const w = await open()
    const proxy = await rig.proxy({ intercept: () => 'drop' })
    const decision = await (await reopen(w, w.dir, { INTERLOCK_RPC_URL: `${proxy.url}/v2/s3cret` })).send(pay)
    expect(decision).toMatchObject({ status: 'blocked', stage: 'freeze', retryable: true })
    expect(JSON.stringify([decision, await w.trail()])).not.toContain('s3cret')
  })

  it('is bad input when it serves another chain', async () => {
    const w = await open()
    const other = await startChain({ chainId: 8453 })
    const sending = (await reopen(w, w.dir, { INTERLOCK_RPC_URL: other.url })).send(pay).finally(other.stop)
    await expect(sending).rejects.toMatchObject({
      code: 'BAD_INPUT',
      message: expect.stringContaining('8453'),
    })
  })
})

it('reads policy files saved on Windows as the same policy', async () => {
  const w = await open()
  const path = join(w.dir, POLICY_FILE)
  writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', '\r\n')}`)
  expect((await w.lands(pay)).warnings).toEqual([])
})
