import { getAddress, parseEther, zeroAddress } from 'viem'
import { afterAll, describe, expect, it, vi } from 'vitest'
import type { Action } from '../../../orchestrator/index.ts'
import { createWatcher, reconcile } from '../../../orchestrator/monitor/index.ts'
import {
  approve as agree,
  anchorTrail,
  approvalRequest,
  planPolicyAnchor,
  revoke,
  signApproval,
  submit,
} from '../../../orchestrator/owner/index.ts'
import { diagnose, installSafe, removeSafe } from '../../../orchestrator/workspace/index.ts'
import { startKeeperHub } from '../../../sandbox/keeperhub/server.ts'
import { calldata, STRANGER } from '../../support/chain.ts'
import { sendAs } from '../../support/guard.ts'
import { LONG } from '../../support/long.ts'
import { deploySafe } from '../../support/safe.ts'
import { toldOf } from '../../support/told.ts'
import { approve, openRule, setUpWorkspace, transfer, useChain } from '../../support/workspace.ts'
import { BUY, PRICE, type SafeRig, setUpSafeRig } from './rig.ts'

const chain = await useChain()
const hubs: { close(): Promise<void> }[] = []
afterAll(() => Promise.all(hubs.map((hub) => hub.close())))

const pay = (whole: number): Action => transfer('USDC', 'treasury', `${whole} USDC`)
const purchase = (allowed: number): Action => ({
  calls: [approve('USDC', 'shop', `${allowed} USDC`), BUY],
  expect: [...PRICE, { kind: 'approve', asset: 'USDC', spender: 'shop', max: '50 USDC' }],
})
const used = async (w: SafeRig): Promise<string[]> => {
  const { budgets, safe } = await w.status()
  return [budgets, safe?.budgets ?? []].map(
    (all) => all.find(({ name }) => name.startsWith('USDC'))?.used ?? '',
  )
}
const moveTo = async (timestamp: number): Promise<void> => {
  await chain.client.setNextBlockTimestamp({ timestamp: BigInt(timestamp) })
  await chain.client.mine({ blocks: 1 })
}
const lower = (w: SafeRig, cap: bigint, key = w.usdc) =>
  chain.write(
    w.registries.policyRegistry,
    'lowerCaps(address,address,uint256,uint256)',
    [w.module, key, cap, cap],
    { from: w.guardian.address },
  )

describe('the gate acts for a Safe', () => {
  it('pays from it, clears a bundle’s allowance, anchors as the operator, and keeps clean books', async () => {
    const w = await setUpSafeRig(chain)
    await w.lands(pay(5))
    // All of the Safe's ETH can go, since the operator pays for gas.
    await w.lands({ to: 'treasury', value: '1 ETH' })
    const bundle = await w.lands(purchase(30))
    expect(bundle.transactions).toHaveLength(1)
    expect(await chain.balanceOf(w.usdc, w.safe.address)).toBe(985_000_000n)
    expect(await chain.balanceOf('ETH', w.treasury)).toBe(parseEther('1'))
    expect(await chain.allowance(w.usdc, w.safe.address, w.shop)).toBe(0n)
    expect(await used(w)).toEqual(['15 USDC', '35 USDC'])

    expect((await anchorTrail(w.gate)).hash).toBeDefined()
    expect(await w.status()).toMatchObject({
      wallet: getAddress(w.safe.address),
      frozen: false,
      allowances: [],
      safe: { operator: getAddress(w.wallet.address), isEnabled: true },
    })
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', findings: [] })
    expect((await diagnose(w.workspace)).filter(({ verdict }) => verdict === 'fail')).toEqual([])
  })

  it('refuses an allowance by itself, a signature and a call to the Safe, each with its mend', async () => {
    const w = await setUpSafeRig(chain, { version: '1.5.0' })
    const alone = await w.refuses(approve('USDC', 'shop', '10 USDC'), 'policy', 'ALLOWANCE_ALONE')
    expect(alone.hint).toContain('bundle')
    await w.refuses({ calls: [BUY, approve('USDC', 'shop', '10 USDC')] }, 'policy', 'ALLOWANCE_ALONE')
    expect((await w.refuses({ message: 'hello' }, 'policy', 'SAFE_CANNOT_SIGN')).hint).toContain('float')
    await w.refuses({ to: 'self', value: '1' }, 'policy', 'RESERVED_TARGET')
    await w.lands(purchase(10))
    const short = await w.refuses(
      {
        calls: [
          { to: 'treasury', value: '1 ETH' },
          { to: 'treasury', value: '1' },
        ],
      },
      'simulate',
    )
    expect(short.reason).toMatch(/holds 1 ETH|revert/)
    await chain.client.setBalance({ address: w.wallet.address, value: 1n })
    expect((await w.refuses(pay(1), 'simulate', 'INSUFFICIENT_BALANCE')).hint).toContain(
      getAddress(w.wallet.address),
    )
  })

  it('counts what is in flight against a budget that the guardian has lowered', async () => {
    const w = await setUpSafeRig(chain)
    await lower(w, 25_000_000n)
    await chain.client.setAutomine(false)
    w.gate.settings.waitMs = 1
    const first = await w.send(pay(20))
    const second = await w.send(pay(6)).finally(() => chain.client.setAutomine(true))
    expect([first.status, second.code, second.details?.left]).toEqual(['unknown', 'OUTFLOW_CAP', '5000000'])
    expect(second.reason).toContain('as lowered')
    await chain.client.mine({ blocks: 1 })
    expect((await w.decision(first.id)).status).toBe('executed')
  })

  it('refuses a contract that is honest only while it is simulated', async () => {
    const byGasPrice = 0
    const shop = (usdc: string) => chain.deploy('TwoFacedShop', [byGasPrice, usdc, 10_000_000n, usdc, 0n])
    const w = await setUpSafeRig(chain, { shop })
    await w.refuses(purchase(50), 'simulate', 'EFFECT_MISMATCH')
  })

  it(
    'keeps what was spent and what was lowered through a new policy, and stops while that is half made',
    LONG,
    async () => {
      const w = await setUpSafeRig(chain)
      await w.lands(pay(60))
      await lower(w, 90_000_000n)
      const outflows = [
        { asset: 'ETH', max: '1 ETH' },
        { asset: 'USDC', max: '100 USDC', window: '7d' },
        { asset: 'USDC', max: '70 USDC', window: '24h' },
      ]
      w.write({ invariants: { ...w.rules.invariants, outflows } })
      const { calls, notes } = await planPolicyAnchor(w.gate)
      expect(notes.join('\n')).toContain('stays at 90 USDC')
      await submit(w.gate, calls.slice(0, 1), w.owner.account)
      await w.refuses(pay(1), 'effect', 'MODULE_OUT_OF_STEP')
      expect((await w.status()).problem?.code).toBe('MODULE_OUT_OF_STEP')

      await w.anchor()
      const left = (await w.status()).safe?.budgets.map(({ name, left }) => `${name}: ${left}`)
      expect(left).toEqual(['ETH in all: 1 ETH', 'USDC in 7d: 30 USDC', 'USDC in 24h: 10 USDC'])
      expect((await w.steal(pay(11))).status).toBe('reverted')
      expect((await planPolicyAnchor(w.gate)).calls).toEqual([])
    },
  )

  it('keeps a lowered budget low when a longer one on the same token is dropped', LONG, async () => {
    const w = await setUpSafeRig(chain)
    const { invariants } = w.rules as { invariants: { outflows: object[] } }
    const weekly = { asset: 'USDC', max: '500 USDC', window: '7d' }
    await w.anchor({ invariants: { ...invariants, outflows: [...invariants.outflows, weekly] } })
    const daily = async () => (await w.status()).safe?.budgets.find(({ name }) => name === 'USDC in 24h')
    await lower(w, 5_000_000n, (await daily())?.key)
    await w.anchor({ invariants })
    expect((await daily())?.max).toBe('5 USDC')
  })

  it(
    'states all that a thief takes by an allowance and by a token’s own function together',
    LONG,
    async () => {
      const w = await setUpSafeRig(chain)
      const [vault, hook] = [await chain.deploy('TestVault', [w.usdc]), await chain.deploy('HookToken')]
      const shares = 100_000_000n
      await w.safe.exec(
        { to: w.usdc, data: calldata('approve(address,uint256)', [vault, 5n * shares]) },
        { to: vault, data: calldata('deposit(uint256,address)', [5n * shares, w.safe.address]) },
      )
      const [allow, send, redeem] = [
        'approve(address,uint256)',
        'transfer(address,uint256)',
        'redeem(uint256,address,address)',
      ] as const
      await w.anchor({
        policy: {
          tokens: { SHARE: { address: vault, decimals: 6 }, HOOK: { address: hook, decimals: 18 } },
          rules: [
            openRule('allow', ['SHARE'], allow),
            openRule('send', ['HOOK'], send),
            openRule('redeem', ['SHARE'], redeem),
          ],
        },
        invariants: {
          allowances: [{ token: 'SHARE', perSpender: '100 SHARE', aggregate: '100 SHARE' }],
          outflows: ['SHARE', 'HOOK'].map((asset) => ({ asset, max: `100 ${asset}`, window: '24h' })),
        },
      })
      // The hook draws the allowance during a call that measures only the hook's own token.
      const draw = calldata('transferFrom(address,address,uint256)', [w.safe.address, STRANGER, shares])
      await chain.write(hook, 'setHook(address,bytes)', [vault, draw])
      const calls = [
        { to: vault, data: calldata(allow, [hook, shares]) },
        { to: hook, data: calldata(send, [STRANGER, 0n]) },
        { to: vault, data: calldata(redeem, [shares, STRANGER, w.safe.address]) },
      ]
      expect((await w.steal({ calls })).status).toBe('success')
      const lost = 5n * shares - (await chain.balanceOf(vault, w.safe.address))
      const stated = (await w.status()).safe?.thief?.takes.find(({ asset }) => asset === 'SHARE')
      expect(stated?.baseUnits).toBe(String(lost))
    },
  )

  it('lists an allowance from before beside the thief’s figure, and revokes it', LONG, async () => {
    const w = await setUpSafeRig(chain)
    await w.safe.exec({ to: w.usdc, data: calldata('approve(address,uint256)', [STRANGER, 7_000_000n]) })
    const { thief } = (await w.status()).safe ?? {}
    expect(thief?.takes.map(({ text }) => text)).toEqual([
      '1 ETH a day, to treasury',
      '100 USDC a day, to treasury, or to anyone by way of shop',
    ])
    expect(thief?.unmeasured.join('\n')).toMatch(/debt[\s\S]*stands at 7 USDC/)
    expect((await revoke(w.gate, {})).decisions.map(({ status }) => status)).toEqual(['executed'])
    expect(await chain.allowance(w.usdc, w.safe.address, STRANGER)).toBe(0n)
  })
})

describe('the watcher', () => {
  it('sends a held action once a person has agreed', LONG, async () => {
    const [w, person] = [await setUpSafeRig(chain), await chain.newAccount()]
    const { policy } = w.rules as { policy: { rules: { name: string }[] } }
    const approval = { approvers: [person.address] }
    const rules = policy.rules.map((rule) => (rule.name === 'pay' ? { ...rule, approval } : rule))
    await w.anchor({ policy: { ...policy, rules } })
    const { id, status } = await w.send(pay(5))
    expect(status).toBe('held')
    await agree(w.gate, id, await signApproval(person.account, (await approvalRequest(w.gate, id)).request))
    expect(await w.decision(id)).toMatchObject({ status: 'executed' })
    expect(await used(w)).toEqual(['5 USDC', '5 USDC'])
  })

  it('lets the owners act, alerts to a change of control, and freezes out a thief', async () => {
    const w = await setUpSafeRig(chain)
    const watcher = createWatcher(w.gate, { anchorEverySeconds: 0 })
    const alerts = async (): Promise<string[]> =>
      (await watcher.tick()).events.filter(({ level }) => level === 'alert').map(({ event }) => event)
    await w.lands(pay(5))
    expect(await alerts()).toEqual([])

    await w.safe.exec(
      { to: w.usdc, data: calldata('transfer(address,uint256)', [STRANGER, 500_000_000n]) },
      { to: w.usdc, data: calldata('approve(address,uint256)', [STRANGER, 5n]) },
      { to: STRANGER, value: 5n },
    )
    expect(await alerts()).toEqual([])
    expect(await used(w)).toEqual(['5 USDC', '5 USDC'])
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean', charges: [] })

    const own = (signature: string, args: unknown[]) =>
      w.safe.exec({ to: w.safe.address, data: calldata(signature, args) })
    await own('addOwnerWithThreshold(address,uint256)', [w.treasury, 1n])
    await own('enableModule(address)', [w.treasury])
    await chain.client.setCode({ address: w.treasury, bytecode: '0x60015f5260205ff3' })
    await own('setGuard(address)', [w.treasury])
    expect(await alerts()).toEqual(['safe-changed', 'safe-changed', 'safe-changed'])
    expect((await toldOf(w.gate)).filter((message) => message.includes('The Safe changed'))).toEqual(
      ['owners', 'modules', 'guard'].map((control) =>
        expect.stringContaining(`the Safe's ${control} changed`),
      ),
    )
    expect(await alerts()).toEqual([])

    expect((await w.steal(pay(50))).status).toBe('success')
    expect(await alerts()).toEqual(expect.arrayContaining(['frozen', 'unauthorized']))
    expect((await w.steal(pay(1))).status).toBe('reverted')
    await w.unfreeze()
    expect(await used(w)).toEqual(['55 USDC', '55 USDC'])
    await w.lands(pay(45))
  })

  it('reports a change to the module’s own entry in PolicyRegistry', LONG, async () => {
    const w = await setUpSafeRig(chain)
    const watcher = createWatcher(w.gate, { anchorEverySeconds: 0 })
    await watcher.tick()
    await lower(w, 1n)
    const { events } = await watcher.tick()
    expect(events.map(({ message }) => message)).toContain('policyRegistry: CapsLowered')
  })

  it('freezes on a module call that the operator’s delegate makes, which uses no nonce', LONG, async () => {
    const w = await setUpSafeRig(chain)
    const delegate = await chain.deploy('Accomplice')
    await w.unfreeze({ delegates: [delegate] })
    await chain.delegate(w.wallet.key, delegate)
    await w.unfreeze()
    const { to, data } = w.forge(pay(9))
    await chain.write(w.wallet.address, 'plan(address,bytes)', [to, data])
    const watcher = createWatcher(w.gate, { anchorEverySeconds: 0 })
    expect((await watcher.tick()).frozen).toBe(false)

    await chain.write(w.wallet.address, 'run()')
    const { frozen, events } = await watcher.tick()
    expect([frozen, events.find(({ event }) => event === 'unauthorized')?.details?.losses]).toEqual([
      true,
      [{ token: w.usdc, amount: '9000000' }],
    ])
  })
})

describe('KeeperHub as the operator', () => {
  async function keeperHubRig() {
    const wallet = await chain.newAccount()
    const hub = await startKeeperHub({ rpcUrl: chain.url, walletKey: wallet.key })
    hubs.push(hub)
    Object.assign(hub.faults, { toolCallsPerMinute: 100_000, postsPerMinute: 100_000 })
    const executor = {
      kind: 'keeperhub',
      url: hub.url,
      pollSeconds: 0.02,
      quietSeconds: 0.05,
      requestsPerMinute: 100_000,
    }
    const env = { INTERLOCK_WALLET_KEY: undefined, KEEPERHUB_API_KEY: hub.apiKey }
    return { hub, w: await setUpSafeRig(chain, { wallet, config: { executor }, env }) }
  }

  it('makes a bundle in one transaction, and pays once when it sends twice', LONG, async () => {
    const { hub, w } = await keeperHubRig()
    expect((await w.lands(purchase(10))).transactions).toHaveLength(1)
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean' })
    hub.faults.sendTwiceAfterBlocks = 2
    await w.lands(pay(7))
    expect(await chain.balanceOf(w.usdc, w.treasury)).toBe(7_000_000n)
    expect((await reconcile(w.gate)).findings[0]).toMatchObject({ class: 'duplicate', losses: [] })
  })

  it('sends the same action after a freeze, under the same id', LONG, async () => {
    const { hub, w } = await keeperHubRig()
    hub.faults.nextRequestsDropped = 1_000
    const { waitMs } = w.gate.settings
    w.gate.settings.waitMs = 1
    const { id, status } = await w.send(pay(7))
    expect(status).toBe('unknown')
    w.gate.settings.waitMs = waitMs
    await w.unfreeze()
    hub.faults.nextRequestsDropped = 0
    await vi.waitFor(async () => expect(await w.decision(id)).toMatchObject({ status: 'executed' }), {
      timeout: 30_000,
    })
    expect([await chain.balanceOf(w.usdc, w.treasury), (await w.status()).frozen]).toEqual([
      7_000_000n,
      false,
    ])
  })
})

describe('installing and removing', () => {
  it('refuses an operator that is an owner, at first and in doctor', async () => {
    const w = await setUpSafeRig(chain)
    await w.safe.exec({
      to: w.safe.address,
      data: calldata('addOwnerWithThreshold(address,uint256)', [w.wallet.address, 1n]),
    })
    await expect(installSafe(w.workspace, {})).rejects.toThrow("is one of the Safe's owners")
    const finding = (await diagnose(w.workspace)).find(({ check }) => check === 'safe')
    expect(finding).toMatchObject({
      verdict: 'fail',
      text: expect.stringContaining("one of the Safe's owners"),
    })
    expect((await w.status()).safe?.thief?.unmeasured[0]).toContain('EVERYTHING')
  })

  it('refuses an operator that is itself one of the Safe’s modules', LONG, async () => {
    const w = await setUpSafeRig(chain)
    await w.safe.exec({ to: w.safe.address, data: calldata('enableModule(address)', [w.wallet.address]) })
    await expect(installSafe(w.workspace, {})).rejects.toThrow('nothing bounds its key')
    expect((await w.status()).safe?.thief?.unmeasured[0]).toContain('EVERYTHING')
  })

  it('refuses an operator that owns PolicyRegistry, or may accept it', LONG, async () => {
    const w = await setUpSafeRig(chain)
    const { policyRegistry } = w.registries
    const isRefused = async (): Promise<void> => {
      await expect(installSafe(w.workspace, {})).rejects.toThrow('could set its own rules')
      expect((await w.status()).safe?.thief?.unmeasured[0]).toContain('EVERYTHING')
    }
    await chain.write(policyRegistry, 'transferOwnership(address)', [w.wallet.address], {
      from: w.owner.address,
    })
    await isRefused()
    await chain.write(policyRegistry, 'acceptOwnership()', [], { from: w.wallet.address })
    await isRefused()
    // The other tests share this registry.
    await chain.write(policyRegistry, 'transferOwnership(address)', [w.owner.address], {
      from: w.wallet.address,
    })
    await chain.write(policyRegistry, 'acceptOwnership()', [], { from: w.owner.address })
  })

  it('refuses what is no Safe, a stranger’s module, and a policy that cannot be bounded', LONG, async () => {
    const [other, safe] = [await setUpSafeRig(chain), await deploySafe(chain)]
    const w = await setUpWorkspace(chain, {
      policy: { rules: [{ name: 'all', to: 'any', maxValue: '1 ETH' }] },
    })
    await expect(installSafe(w.workspace, { safe: zeroAddress })).rejects.toThrow('is no Safe')
    await expect(installSafe(w.workspace, { safe: safe.address, module: other.module })).rejects.toThrow(
      "does not hold this release's module",
    )
    await expect(installSafe(w.workspace, { safe: safe.address })).rejects.toThrow(
      'lets ETH go to anyone with no cap',
    )
    expect((await w.reopen()).gate.wallet).toBe(w.wallet.address)
  })

  it(
    'stops at a halt, and leaves a plain wallet with clean books and its budgets as spent',
    LONG,
    async () => {
      const w = await setUpSafeRig(chain)
      await w.lands(pay(60))
      await w.safe.exec(...(await removeSafe(w.workspace)).calls)
      await w.refuses(pay(1), 'effect', 'MODULE_DISABLED')
      await w.safe.exec(...(await installSafe(w.workspace, {})).calls)
      await w.lands(pay(1))
      await sendAs(chain, w.wallet, { to: w.module, value: 0n, data: calldata('halt()') })
      await w.unfreeze()
      await w.refuses(pay(1), 'effect', 'MODULE_DISABLED')

      expect((await removeSafe(w.workspace)).calls).toEqual([])
      const plain = await w.reopen()
      await chain.write(w.usdc, 'mint(address,uint256)', [w.wallet.address, 50_000_000n])
      await plain.refuses(pay(40), 'invariants', 'OUTFLOW_CAP')
      await plain.lands(pay(39))
      const { findings, charges } = await reconcile(plain.gate)
      expect([findings.map((finding) => [finding.class, finding.acknowledged]), charges]).toEqual([
        [['unauthorized', true]],
        [],
      ])
    },
  )
})

// Last, since it moves the chain's clock.
it('says when budget frees, to the second', async () => {
  const w = await setUpSafeRig(chain)
  await w.lands(pay(70))
  await chain.client.increaseTime({ seconds: 36_000 })
  await w.lands(purchase(30))
  const { details, hint, retryable } = await w.refuses(pay(15), 'invariants', 'OUTFLOW_CAP')
  const freesAt = Number(details?.freesAt)
  expect([retryable, hint]).toEqual([true, expect.stringContaining(new Date(freesAt * 1000).toISOString())])
  // An idle chain's clock runs on, unless its next block's time is fixed.
  await moveTo(freesAt - 2)
  await chain.client.setNextBlockTimestamp({ timestamp: BigInt(freesAt - 1) })
  await w.refuses(pay(15), 'invariants', 'OUTFLOW_CAP')
  await moveTo(freesAt)
  await w.lands(pay(70))
  expect((await w.refuses(pay(101), 'invariants', 'OUTFLOW_CAP')).retryable).toBe(false)
})
