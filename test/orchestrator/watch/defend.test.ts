import { type Address, maxUint256 } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import { PERMIT2 } from '../../../orchestrator/model/index.ts'
import { raiseRepeats } from '../../../orchestrator/monitor/alerts/repeats.ts'
import { clearSpender, createWatcher, type Tick } from '../../../orchestrator/monitor/index.ts'
import { freeze } from '../../../orchestrator/owner/index.ts'
import { STRANGER } from '../../support/chain.ts'
import { installPermit2 } from '../../support/protocols.ts'
import { deploySpenderProxy, type ProxyKind } from '../../support/proxies.ts'
import { permit2Transfer } from '../../support/signatures.ts'
import { toldOf } from '../../support/told.ts'
import { approve, openRule, setUpWorkspace, useChain } from '../../support/workspace.ts'

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deployToken('USDC', 6)
})

const eventsOf = ({ events }: Tick): string[] =>
  events.filter(({ event }) => event !== 'registry').map(({ event }) => event)

async function setUp(kind: ProxyKind, options: { maxAge?: string; mayRevoke?: boolean } = {}) {
  const proxy = await deploySpenderProxy(chain, kind)
  const args = { 0: 'any', 1: { min: 1 } }
  const policyWith = (mayRevoke: boolean) => ({
    tokens: { USDC: { address: usdc, decimals: 6 } },
    addresses: { spender: proxy.address },
    rules: [
      openRule('approve', ['USDC'], 'approve(address,uint256)', { args }),
      ...(mayRevoke ? [{ name: 'revoke', revokes: true }] : []),
    ],
  })
  const w = await setUpWorkspace(chain, {
    policy: policyWith(options.mayRevoke ?? true),
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '3 USDC', aggregate: '5 USDC', maxAge: options.maxAge }],
      outflows: [{ asset: 'USDC', max: '500 USDC' }],
    },
  })
  await w.lands(approve('USDC', 'spender', '2 USDC'))
  const allowance = () => chain.allowance(usdc, w.wallet.address, proxy.address)
  return { ...w, proxy, allowance, policyWith, watcher: createWatcher(w.gate) }
}

describe('a spender that changes', () => {
  it.each([
    ['uups', 'implementation'],
    ['beacon', 'implementation'],
    ['zeppelinos', 'implementation'],
    ['uups', 'control'],
    ['transparent', 'control'],
    ['beacon', 'control'],
    ['zeppelinos', 'control'],
  ] as const)('behind a %s proxy, in its %s, is revoked in the next block', async (kind, what) => {
    const w = await setUp(kind)
    expect(eventsOf(await w.watcher.tick())).toEqual([])
    const change = await (what === 'control' ? w.proxy.handOver(chain.newAddress()) : w.proxy.upgrade())
    expect(eventsOf(await w.watcher.tick())).toEqual([`${what}-changed`, 'revoked'])
    expect(await chain.client.getBlockNumber()).toBe(change.blockNumber + 1n)
    expect(await w.allowance()).toBe(0n)
  })

  it('before any watcher ran is caught, and gets nothing new until the owner clears it', async () => {
    const w = await setUp('uups')
    await w.proxy.upgrade()
    await chain.client.mine({ blocks: 5 })
    expect(eventsOf(await w.watcher.tick())).toEqual(['implementation-changed', 'revoked'])
    await w.refuses(approve('USDC', 'spender', '1 USDC'), 'invariants')

    await expect(clearSpender(w.gate, 'spender', w.guardian.account)).rejects.toThrow(
      'not the key of the owner',
    )
    const [call] = (await clearSpender(w.gate, 'spender', 'print')).calls
    const make = (account: typeof w.owner.account) =>
      chain.client.sendTransactionSync({ account, to: call?.to, data: call?.data })
    await make(w.guardian.account)
    expect(eventsOf(await w.watcher.tick())).toEqual([])
    await make(w.owner.account)
    expect(eventsOf(await w.watcher.tick())).toEqual(['cleared'])
    await w.lands(approve('USDC', 'spender', '1 USDC'))
    expect(eventsOf(await w.watcher.tick())).toEqual([])

    // The first clearing does not answer a second flag.
    await w.proxy.upgrade(w.proxy.v1)
    await w.watcher.tick()
    await w.proxy.upgrade()
    expect(eventsOf(await w.watcher.tick())).toEqual([])
    expect(await clearSpender(w.gate, 'spender', w.owner.account)).toMatchObject({ cleared: true })
    await expect(clearSpender(w.gate, 'spender', 'print')).rejects.toThrow('is not flagged')
  })

  it('and takes all before the watcher looks is flagged all the same', async () => {
    const w = await setUp('uups')
    await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 2_000_000n])
    await w.proxy.upgrade()
    await chain.write(w.proxy.address, 'draw(address,address,uint256)', [usdc, w.wallet.address, 2_000_000n])
    expect(eventsOf(await w.watcher.tick())).toEqual(['implementation-changed', 'draw'])
  })

  it('after its allowance was revoked raises nothing', async () => {
    const w = await setUp('uups')
    await w.watcher.tick()
    await w.lands(approve('USDC', 'spender', 0n))
    await w.proxy.upgrade()
    expect(eventsOf(await w.watcher.tick())).toEqual([])
  })
})

describe('a revoke that the gate refuses', () => {
  it('is an alert, and is tried again once a rule or an affirmation allows it', async () => {
    const w = await setUp('uups', { mayRevoke: false })
    await w.proxy.upgrade()
    expect((await w.watcher.tick()).events).toContainEqual(
      expect.objectContaining({ event: 'revoke-failed', level: 'alert' }),
    )
    await freeze(w.gate, 'a drill', [w.gate.guardian])
    await w.anchor({ policy: w.policyWith(true) })
    const { events } = await w.watcher.tick()
    expect(events.find(({ event }) => event === 'revoke-failed')?.message).toContain('frozen')
    expect(await w.allowance()).toBe(2_000_000n)
    await w.unfreeze()
    expect(eventsOf(await w.watcher.tick())).toEqual(['revoked'])
    expect(await w.allowance()).toBe(0n)
    // People hear of the first failure alone, and of none once it is mended.
    await raiseRepeats(w.gate.ledger, Date.now() + 3_600_000)
    expect((await toldOf(w.gate)).filter((message) => message.includes('A revoke failed'))).toHaveLength(1)
  })
})

describe('an allowance past its age', () => {
  it('is revoked though it is unlimited, and signed transfers draw on it', async () => {
    await installPermit2(chain)
    const sign = { token: 'USDC', to: [STRANGER], max: '1 USDC', maxLifetime: '2h' }
    const w = await setUpWorkspace(chain, {
      policy: {
        tokens: { USDC: { address: usdc, decimals: 6 } },
        rules: [
          openRule('approve', ['USDC'], 'approve(address,uint256)'),
          { name: 'pay', sign: 'permit2-transfer', ...sign },
          { name: 'revoke', revokes: true },
        ],
      },
      invariants: {
        allowances: [{ token: 'USDC', perSpender: 'unlimited', aggregate: 'unlimited', maxAge: '1h' }],
        outflows: [{ asset: 'USDC', max: 'unlimited' }],
      },
    })
    await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 1n])
    await w.lands(approve('USDC', PERMIT2, maxUint256))
    const watcher = createWatcher(w.gate)
    const later = async (seconds: number) => {
      await chain.client.increaseTime({ seconds })
      await chain.client.mine({ blocks: 1 })
      return eventsOf(await watcher.tick())
    }
    await later(3_000)
    const typedData = permit2Transfer(usdc, STRANGER, 1n)
    const deadline = (await chain.client.getBlock()).timestamp + 600n
    const { permitted, nonce } = Object.assign(typedData.message, { deadline })
    const { signature, reason } = await w.send({ typedData })
    expect(signature, reason).toBeDefined()
    const draw =
      'permitTransferFrom(((address token,uint256 amount),uint256,uint256),(address,uint256),address,bytes)'
    await chain.write(PERMIT2, draw, [
      [permitted, nonce, deadline],
      [STRANGER, 1n],
      w.wallet.address,
      signature,
    ])
    expect(await later(1)).not.toContain('revoked')
    expect(await later(700)).toContain('revoked')
  })

  it('is revoked, and its spender is not flagged', async () => {
    const w = await setUp('uups', { maxAge: '1h' })
    expect(eventsOf(await w.watcher.tick())).toEqual([])
    await chain.client.increaseTime({ seconds: 3_700 })
    await chain.client.mine({ blocks: 1 })
    expect(eventsOf(await w.watcher.tick())).toEqual(['revoked'])
    await w.lands(approve('USDC', 'spender', '1 USDC'))
  })
})
