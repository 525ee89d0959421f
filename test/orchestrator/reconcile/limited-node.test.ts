/** @module-tag slow */

import { type Address, concat, type Hex, parseSignature, size, toHex } from 'viem'
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { compiledPolicies } from '../../../orchestrator/gate/wallet/policies.ts'
import { recordPolicy } from '../../../orchestrator/ledger/index.ts'
import { createWatcher, reconcile, type Tick } from '../../../orchestrator/monitor/index.ts'
import { openWorkspace } from '../../../orchestrator/workspace/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { calldata, STRANGER } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { payment, permit, submitSigned } from '../../support/signatures.ts'
import { approve, openRule, setUpWorkspace, useChain } from '../../support/workspace.ts'

const USDC = 1_000_000n
const PULL = 'transferFrom(address,address,uint256)'
const NO_TRACES = ['debug_traceBlockByNumber', 'debug_traceTransaction']
const INTERNAL = { error: { code: -32603, message: 'internal error' } }

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deploy('UsdcLikeToken')
})

const alertsOf = ({ events }: Tick): string[] =>
  events.filter(({ level }) => level === 'alert').map(({ event }) => event)

async function setUp(token = usdc, decimals = 6) {
  const node = await startProxy(chain.url)
  onTestFinished(node.close)
  const terms = { token: 'USDC', to: [STRANGER], max: '4 USDC', maxLifetime: '1h' }
  const w = await setUpWorkspace(chain, {
    config: { rpcUrl: node.url },
    policy: {
      tokens: { USDC: { address: token, decimals } },
      rules: [
        openRule('approve', ['USDC'], 'approve(address,uint256)'),
        { name: 'permit', sign: 'permit', ...terms },
      ],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: 'unlimited', aggregate: 'unlimited' }],
      outflows: [{ asset: 'USDC', max: 'unlimited' }],
    },
  })
  const { address } = w.wallet
  await chain.write(token, 'mint(address,uint256)', [address, 100n * USDC])
  return { ...w, node, address, watcher: createWatcher(w.gate) }
}

type Rig = Awaited<ReturnType<typeof setUp>>

async function delegate(w: Rig): Promise<() => Promise<unknown>> {
  const open = await chain.deploy('OpenDelegate')
  const affirm = () => w.unfreeze({ delegates: [open] })
  await affirm()
  await chain.delegate(w.wallet.key, open)
  await affirm()
  return affirm
}

/** A contract that makes a call of `firstBytes` to a token, and then a `transferFrom`, in one transaction. */
async function deployPuller(token: Address, firstBytes: number) {
  const byte = (value: number): Hex => toHex(value, { size: 1 })
  // CALL(gas, token, 0, from, length, 0, 0), on the calldata as copied to memory.
  const call = (from: number, length: number): Hex =>
    concat(['0x5f5f60', byte(length), '0x60', byte(from), '0x5f73', token, '0x5af150'])
  const code = concat(['0x365f5f37', call(0, firstBytes), call(firstBytes, 100)])
  const bytecode = concat(['0x60', byte(size(code)), '0x8060095f395ff3', code])
  const address = await chain.deploy({ abi: [], bytecode })
  const { account } = await chain.newAccount()
  const pull = (first: Hex, owner: Address, amount: bigint) => {
    const data = concat([first, calldata(PULL, [owner, STRANGER, amount])])
    return chain.client.sendTransactionSync({ account, to: address, data, gas: 500_000n })
  }
  return { address, pull }
}

async function stealByPermit(w: Rig): Promise<bigint> {
  const thief = await deployPuller(usdc, 228)
  const typedData = permit(usdc, { owner: w.address, spender: thief.address, value: 90n * USDC })
  const { v, r, s } = parseSignature(await w.wallet.account.signTypedData(typedData as never))
  const args = [w.address, thief.address, 90n * USDC, typedData.message.deadline, Number(v), r, s]
  const data = calldata('permit(address,address,uint256,uint256,uint8,bytes32,bytes32)', args)
  const { blockNumber } = await thief.pull(data, w.address, 90n * USDC)
  expect(await chain.balanceOf(usdc, w.address)).toBe(10n * USDC)
  return blockNumber
}

describe('with no old state', () => {
  it("a stolen key's permit, drawn at once, is unauthorized by its trace and unchecked without", async () => {
    const w = await setUp()
    const block = String(await stealByPermit(w))
    await chain.client.mine({ blocks: 10 })
    w.node.faults = { stateBlocks: 8, missingMethods: NO_TRACES }
    expect(await reconcile(w.gate)).toMatchObject({ status: 'unchecked', unchecked: [{ toBlock: block }] })
    w.node.faults = { stateBlocks: 8 }
    // A process that has found the traces missing does not ask again soon.
    const { gate, close } = await openWorkspace(w)
    expect(await reconcile(gate).finally(close)).toMatchObject({
      findings: [{ class: 'unauthorized', block }],
    })
  })

  it('a token that announces what is left of an allowance is believed only if it fell by the draw', async () => {
    const token = await chain.deploy('PhantomToken')
    const w = await setUp(token, 18)
    const spender = await deployPuller(token, 100)
    await w.lands(approve('USDC', spender.address, 5n * USDC))
    const drawLeaving = async (left: bigint) => {
      const event = calldata('forgeApproval(address,address,uint256)', [w.address, spender.address, left])
      await spender.pull(event, w.address, USDC)
      await chain.client.mine({ blocks: 10 })
      return reconcile(w.gate)
    }
    w.node.faults = { stateBlocks: 8, missingMethods: NO_TRACES }
    expect(await drawLeaving(4n * USDC)).toMatchObject({ status: 'clean', notices: [{ kind: 'draw' }] })
    expect(await drawLeaving(4n * USDC - 1n)).toMatchObject({ status: 'unchecked' })
  })

  it('each growth of an unchecked range is an alert, and `--once` fails until it is affirmed', async () => {
    const w = await setUp()
    const affirm = await delegate(w)
    await w.watcher.tick()
    w.node.faults = { stateBlocks: 8 }
    for (let round = 0; round < 2; round++) {
      await chain.client.mine({ blocks: 10 })
      // A watcher that was running would have seen that nothing stirred.
      expect(alertsOf(await createWatcher(w.gate).tick())).toEqual(['unchecked'])
    }
    const { code, stdout } = await runCli(['watch', '--once'], w)
    expect([code, stdout]).toEqual([3, expect.stringContaining('unchecked')])
    expect(stdout).not.toContain('Caught up')
    await affirm()
    expect(await createWatcher(w.gate).tick()).toMatchObject({ unchecked: [], problems: [] })
  })
})

describe("with no trace, a delegated wallet's token", () => {
  async function stealByDelegate(w: Rig, amount: bigint): Promise<void> {
    const relay = await chain.deploy('ContractOwner', [STRANGER])
    const data = calldata('sendToken(address,address,uint256)', [usdc, STRANGER, amount])
    await chain.write(relay, 'execute(address,bytes)', [w.address, data])
  }

  it.each([
    ['was revoked', 0n, NO_TRACES],
    ['stands and did not fall', 5n * USDC, NO_TRACES],
    ['is unlimited, if the transaction alone can be traced', 2n ** 256n - 1n, ['debug_traceBlockByNumber']],
  ])('is no draw on an allowance that %s', async (_, left, missingMethods) => {
    const w = await setUp()
    await w.lands(approve('USDC', STRANGER, '1 USDC'))
    await w.lands(approve('USDC', STRANGER, left))
    await delegate(w)
    await stealByDelegate(w, 2n * USDC)
    w.node.faults = { missingMethods }
    expect(await reconcile(w.gate)).toMatchObject({
      findings: [{ class: 'unauthorized', losses: [{ amount: '2000000' }] }],
    })
  })

  it('is a draw as far as an allowance fell, or a permit of the same block gave', async () => {
    const w = await setUp()
    await w.lands(approve('USDC', STRANGER, '2 USDC'))
    const typedData = permit(usdc, { owner: w.address, spender: STRANGER, value: 3n * USDC })
    await delegate(w)
    const { signature } = await w.send({ typedData } as never)
    await chain.write(usdc, PULL, [w.address, STRANGER, USDC])
    await submitSigned(chain, typedData, signature)
    await chain.write(usdc, PULL, [w.address, STRANGER, USDC])
    const last = await chain.client.getBlockNumber()
    const raw = []
    for (const blockNumber of [last - 2n, last - 1n, last]) {
      const [one] = (await chain.client.getBlock({ blockNumber, includeTransactions: true })).transactions
      raw.push([{ from: one?.from, to: one?.to, input: one?.input, gas: toHex(200_000) }, 0])
    }
    w.node.faults = { missingMethods: NO_TRACES }
    const clean = { findings: [], unchecked: [], notices: expect.any(Array), assets: [{ drawn: '2 USDC' }] }
    expect(await reconcile(w.gate)).toMatchObject(clean)
    await chain.client.request({ method: 'anvil_reorg', params: [3, raw] } as never)
    expect(await reconcile(w.gate)).toMatchObject(clean)
  })
})

describe("a node's internal error", () => {
  it.each(['eth_call', 'debug_traceTransaction'])('in %s is not taken for a lack', async (failing) => {
    const w = await setUp()
    await w.watcher.tick()
    const block = await stealByPermit(w)
    w.node.faults.intercept = ({ method, params }) =>
      method === failing && (method !== 'eth_call' || params[1] === toHex(block - 1n)) ? INTERNAL : undefined
    expect(alertsOf(await w.watcher.tick())).toEqual(['problem'])
    w.node.faults = {}
    expect(alertsOf(await w.watcher.tick())).toEqual(['frozen', 'unauthorized'])
  })
})

it('a trace that is too large holds up nothing', async () => {
  const w = await setUp()
  await stealByPermit(w)
  w.node.faults.intercept = ({ method }) =>
    NO_TRACES.includes(method)
      ? { error: { code: -32020, message: 'backend response too large' } }
      : undefined
  expect(alertsOf(await w.watcher.tick())).toEqual(['frozen', 'unauthorized'])
})

describe('under a policy whose text is unknown', () => {
  it("the watcher alerts, and follows the last known policy's tokens", async () => {
    const w = await setUp()
    await w.watcher.tick()
    await chain.write(
      w.registries.policyRegistry,
      'setPolicy(address,bytes32,(address,uint256,uint256)[],uint64)',
      [w.address, `0x${'11'.repeat(32)}`, [], 0n],
      { from: w.owner.address },
    )
    const stolen = payment(usdc, { from: w.address, to: STRANGER, value: 90n * USDC })
    await submitSigned(chain, stolen, await w.wallet.account.signTypedData(stolen as never))
    expect(alertsOf(await w.watcher.tick())).toEqual(['problem', 'frozen', 'unauthorized'])
  })

  it('with no earlier one known either, the watcher keeps its place', async () => {
    const w = await setUp()
    await w.watcher.tick()
    const inForce = w.gate.draft()
    w.write({ policy: { rules: [] }, invariants: {} })
    await w.gate.ledger.write(({ sql, scope }) =>
      sql.deleteFrom('policies').where('scope', '=', scope).execute(),
    )
    compiledPolicies(w.gate).clear()
    await stealByPermit(w)
    expect((await w.watcher.tick()).problems.at(-1)).toContain('no known policy lists the tokens')
    await w.gate.ledger.write((tx) => recordPolicy(tx, inForce))
    expect(alertsOf(await w.watcher.tick())).toEqual(['frozen', 'unauthorized'])
  })
})
