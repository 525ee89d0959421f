import { type Address, toHex } from 'viem'
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import type { Action } from '../../../orchestrator/index.ts'
import { createWatcher } from '../../../orchestrator/monitor/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { deploySpenderProxy } from '../../support/proxies.ts'
import { permit, submitSigned } from '../../support/signatures.ts'
import { approve, openRule, setUpWorkspace, useChain } from '../../support/workspace.ts'

const CAUGHT = ['implementation-changed', 'revoked']

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deploy('UsdcLikeToken')
})

async function setUp() {
  const [spender, node] = [await deploySpenderProxy(chain, 'uups'), await startProxy(chain.url)]
  onTestFinished(node.close)
  const w = await setUpWorkspace(chain, {
    config: { rpcUrl: node.url },
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { spender: spender.address },
      rules: [
        openRule('approve', ['USDC'], 'approve(address,uint256)'),
        { name: 'revoke', revokes: true },
        { name: 'permit', sign: 'permit', token: 'USDC', to: ['spender'], max: '4 USDC', maxLifetime: '1h' },
      ],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '30 USDC', aggregate: '50 USDC' }],
      outflows: [{ asset: 'USDC', max: '500 USDC' }],
    },
  })
  const watcher = createWatcher(w.gate)
  const look = async (): Promise<string[]> =>
    (await watcher.tick()).events.map(({ event }) => event).filter((event) => event !== 'registry')
  const allow = (amount: string) => w.lands(approve('USDC', 'spender', amount))
  /** Gives the function that submits it. */
  async function signPermit(): Promise<() => Promise<void>> {
    const typedData = permit(usdc, { owner: w.wallet.address, spender: spender.address, value: 3_000_000n })
    const { signature } = await w.send({ typedData } as Action)
    return () => submitSigned(chain, typedData, signature)
  }
  return { ...w, spender, node, look, allow, signPermit }
}

describe("an allowance's baseline", () => {
  it('dates from when it left zero, however it was raised since', async () => {
    const w = await setUp()
    await w.allow('2 USDC')
    await w.spender.upgrade()
    await w.allow('3 USDC')
    await (await w.signPermit())()
    expect(await w.look()).toEqual(CAUGHT)
  })

  it('starts anew after a revoke', async () => {
    const w = await setUp()
    await w.allow('2 USDC')
    await w.allow('0 USDC')
    await w.spender.upgrade()
    await w.allow('3 USDC')
    expect(await w.look()).toEqual([])
  })

  it("waits out a node's internal error", async () => {
    const w = await setUp()
    await w.allow('2 USDC')
    const granted = toHex((await w.spender.upgrade()).blockNumber - 1n)
    w.node.faults.intercept = ({ method, params }) =>
      method === 'eth_call' && params[1] === granted
        ? { error: { code: -32603, message: 'internal error' } }
        : undefined
    expect(await w.look()).toContain('problem')
    w.node.faults = {}
    expect(await w.look()).toEqual(['implementation-changed', 'recovered', 'revoked', 'recovered'])
  })

  it('that the node has pruned is taken from the present, with one alert', async () => {
    const w = await setUp()
    await w.allow('2 USDC')
    await chain.client.mine({ blocks: 10 })
    w.node.faults = { stateBlocks: 8 }
    expect([await w.look(), await w.look()]).toEqual([['baseline-late'], []])
  })
})

describe("a signed permit's spender", () => {
  it('that changes is flagged while the permit is live, and revoked once it is submitted', async () => {
    const w = await setUp()
    const submit = await w.signPermit()
    await w.spender.upgrade()
    expect(await w.look()).toEqual(['implementation-changed', 'revoke-failed'])
    await submit()
    expect(await w.look()).toEqual(['revoked'])
  })

  it('is judged from the signing block though the gate saw the permit used first', async () => {
    const w = await setUp()
    const submit = await w.signPermit()
    await w.spender.upgrade()
    await submit()
    await w.status()
    expect(await w.look()).toEqual(CAUGHT)
  })

  it('that changes, submits it and takes all between two looks is flagged', async () => {
    const w = await setUp()
    const owner = w.wallet.address
    await chain.write(usdc, 'mint(address,uint256)', [owner, 3_000_000n])
    const submit = await w.signPermit()
    await w.spender.upgrade()
    await submit()
    await chain.write(w.spender.address, 'draw(address,address,uint256)', [usdc, owner, 3_000_000n])
    expect(await w.look()).toEqual(['implementation-changed', 'draw'])
  })

  // Last, since it moves the chain's clock.
  it('raises nothing for a change before the signing or after the deadline', async () => {
    const w = await setUp()
    await w.allow('2 USDC')
    await w.allow('0 USDC')
    await w.spender.upgrade()
    await w.signPermit()
    expect(await w.look()).toEqual([])
    await chain.client.increaseTime({ seconds: 700 })
    await w.spender.upgrade(w.spender.v1)
    expect([await w.look(), await w.look()]).toEqual([[], []])
  })
})
