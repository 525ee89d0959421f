import { readFileSync } from 'node:fs'
import { type Address, type Hex, parseAbi } from 'viem'
import { describe, expect, test } from 'vitest'
import { isReleasedGuard } from '../../../orchestrator/chain/index.ts'
import { type Action, createInterlock, type Decision } from '../../../orchestrator/index.ts'
import { reconcile } from '../../../orchestrator/monitor/index.ts'
import { installGuard } from '../../../orchestrator/owner/index.ts'
import { diagnose } from '../../../orchestrator/workspace/index.ts'
import { STRANGER } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'

const RELEASED_GUARD = {
  abi: parseAbi(['constructor(address freezeSwitch, address policyRegistry)']),
  bytecode: readFileSync(new URL('released-guard.hex', import.meta.url), 'utf8').trim() as Hex,
}
const PAY: Action = { to: 'treasury', value: '7' }
const UNRECOGNISED = { code: 'GUARD_UNRECOGNISED', hint: expect.stringContaining('interlock guard install') }

const chain = await useChain()

const setUp = (): Promise<TestWorkspace> =>
  setUpWorkspace(chain, {
    policy: {
      addresses: { treasury: chain.newAddress() },
      rules: [{ name: 'pay', to: ['treasury'], maxValue: '1 ETH' }],
    },
    invariants: { outflows: [{ asset: 'ETH', max: '1 ETH' }] },
  })
const deployReleased = ({
  freezeSwitch,
  policyRegistry,
}: Record<'freezeSwitch' | 'policyRegistry', Address>) =>
  chain.deploy(RELEASED_GUARD, [freezeSwitch, policyRegistry])
const guardCommand = (w: TestWorkspace, ...args: string[]) =>
  runCli(['guard', ...args], { dir: w.dir, env: { ...w.env, INTERLOCK_OWNER_KEY: w.owner.key } })

/** Delegates around the gate, so the store has no record of it, as after its loss. */
async function delegateTo(w: TestWorkspace, delegate: Address): Promise<void> {
  await chain.delegate(w.wallet.key, delegate)
  await w.unfreeze({ delegates: [delegate] })
}

async function changeCode(address: Address, change: (code: Hex) => Hex): Promise<void> {
  await chain.client.setCode({ address, bytecode: change((await chain.client.getCode({ address })) ?? '0x') })
  await chain.client.mine({ blocks: 1 })
}

async function isGuarded(w: TestWorkspace, decision: Decision): Promise<boolean> {
  expect(decision, decision.reason).toMatchObject({ status: 'executed' })
  const { to } = await chain.client.getTransaction({ hash: decision.transactions[0]?.hash as Hex })
  return to === w.wallet.address
}

/** Sends from a gate that has seen nothing of the wallet's delegate. */
async function sendAfresh({ dir, env }: TestWorkspace): Promise<Decision> {
  const interlock = await createInterlock({ dir, env })
  return interlock.send(PAY).finally(interlock.close)
}

test('the released guard is known, whatever this build compiles to', async () => {
  const w = await setUp()
  const address = await deployReleased(w.registries)
  expect(isReleasedGuard((await chain.client.getCode({ address })) ?? '0x', w.registries)).toBe(true)
  await delegateTo(w, address)
  expect(await isGuarded(w, await w.send(PAY))).toBe(true)
  expect(await w.status()).toMatchObject({ guarded: true })
  expect((await diagnose(w.workspace)).filter(({ verdict }) => verdict === 'fail')).toEqual([])
})

describe('a guard that is not recognised', () => {
  test('by one byte stops transactions and says so, until `guard install` replaces it', async () => {
    const w = await setUp()
    const guard = await deployReleased(w.registries)
    await changeCode(guard, (code) => `${code}fe`)
    await delegateTo(w, guard)
    expect(await w.refuses(PAY, 'effect')).toMatchObject(UNRECOGNISED)
    expect(await w.status()).toMatchObject({ problem: UNRECOGNISED })
    expect((await diagnose(w.workspace)).filter(({ verdict }) => verdict === 'fail')).toMatchObject([
      { check: 'delegation' },
    ])
    await reconcile(w.gate, { freeze: false })

    expect(await guardCommand(w, 'install')).toMatchObject({ code: 0 })
    expect(await isGuarded(w, await w.send(PAY))).toBe(true)
  })

  test('and that only the store knows of stops them too, until `guard remove`', LONG, async () => {
    const w = await setUp()
    const { delegate } = await installGuard(w.gate, {
      owner: w.owner.account,
      payer: async () => w.owner.account,
    })
    await changeCode(delegate, () => '0x5f5ffd')
    expect(await sendAfresh(w)).toMatchObject({ status: 'blocked', ...UNRECOGNISED })
    // Its successor is deployed and not yet affirmed.
    expect(await guardCommand(w, 'install', '--print')).toMatchObject({ code: 0 })
    expect(await sendAfresh(w)).toMatchObject({ status: 'blocked', ...UNRECOGNISED })

    expect(await guardCommand(w, 'remove')).toMatchObject({ code: 0 })
    expect(await isGuarded(w, await sendAfresh(w))).toBe(false)
  })

  test('since it serves other registries stops them', async () => {
    const w = await setUp()
    await delegateTo(w, await deployReleased({ freezeSwitch: STRANGER, policyRegistry: chain.newAddress() }))
    expect(await w.refuses(PAY, 'effect')).toMatchObject(UNRECOGNISED)
  })
})

test('an affirmed delegate that never was a guard keeps working, though it answers every call', async () => {
  const w = await setUp()
  const delegate = chain.newAddress()
  await changeCode(delegate, () => '0x60015f5260205ff3')
  await delegateTo(w, delegate)
  expect(await isGuarded(w, await w.send(PAY))).toBe(false)
  expect(await w.status()).toMatchObject({ guarded: false, frozen: false })
})
