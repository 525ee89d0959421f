/** @module-tag slow */

import type { Address } from 'viem'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { z } from 'zod'
import { defineNote } from '../../../orchestrator/ledger/index.ts'
import { PERMIT2 } from '../../../orchestrator/model/index.ts'
import type { Faults } from '../../../sandbox/provider/faults.ts'
import { type RpcProxy, startProxy } from '../../../sandbox/provider/proxy.ts'
import type { TestAccount, TestChain } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { startLongChain } from '../../support/long-chain.ts'
import { installPermit2 } from '../../support/protocols.ts'
import { permit, submitSigned } from '../../support/signatures.ts'
import {
  approve,
  closeWorkspaces,
  openRule,
  type Rules,
  setUpWorkspace,
  type TestWorkspace,
  transfer,
} from '../../support/workspace.ts'

const ARCHIVE: Faults = { logRange: { blocks: 5 } }
const FREE: Faults = { ...ARCHIVE, stateBlocks: 50 }

let chain: TestChain
let node: RpcProxy
let a: Address
let b: Address
const old = {} as Record<'wide' | 'free' | 'archive' | 'permit' | 'permit2' | 'released' | 'other', Old>
const proxies: RpcProxy[] = []

type Old = { wallet: TestAccount; spender: Address }

async function approved(token: Address, spender = chain.newAddress()): Promise<Old> {
  const wallet = await chain.newAccount()
  await chain.write(token, 'approve(address,uint256)', [spender, 500n], { from: wallet.address })
  return { wallet, spender }
}

async function permitted(token: Address): Promise<Old> {
  const [wallet, spender] = [await chain.newAccount(), chain.newAddress()]
  const data = permit(token, { owner: wallet.address, spender, value: 500n })
  await submitSigned(chain, data, await wallet.account.signTypedData(data as never))
  return { wallet, spender }
}

async function makePast(started: TestChain): Promise<void> {
  chain = started
  await installPermit2(chain)
  a = await chain.deploy('UsdcLikeToken')
  b = await chain.deploy('UsdcLikeToken')
  for (const name of ['wide', 'free', 'archive', 'released'] as const) old[name] = await approved(a)
  old.other = await approved(b)
  old.permit2 = await approved(a, PERMIT2)
  old.permit = await permitted(a)
}

beforeAll(async () => {
  node = (await startLongChain(makePast)).node
  proxies.push(node)
})

afterAll(async () => {
  await closeWorkspaces()
  await Promise.all(proxies.map((proxy) => proxy.close()))
  await chain.stop()
})

function rulesFor(tokens: Record<string, Address>): Rules {
  const listed = Object.keys(tokens)
  return {
    policy: {
      tokens: Object.fromEntries(
        Object.entries(tokens).map(([name, address]) => [name, { address, decimals: 6 }]),
      ),
      rules: [
        openRule('pay', listed, 'transfer(address,uint256)'),
        openRule('approve', listed, 'approve(address,uint256)'),
        { name: 'revoke', revokes: true },
      ],
    },
    invariants: {
      allowances: listed.map((token) => ({ token, perSpender: 3, aggregate: 5 })),
      outflows: listed.map((asset) => ({ asset, max: 100, window: '24h' })),
    },
  }
}

async function open(faults: Faults, wallet?: TestAccount): Promise<[TestWorkspace, RpcProxy]> {
  const proxy = await startProxy(node.url, { ...faults })
  proxies.push(proxy)
  const w = await setUpWorkspace(chain, { ...rulesFor({ A: a }), wallet, config: { rpcUrl: proxy.url } })
  await chain.write(a, 'mint(address,uint256)', [w.wallet.address, 100n])
  proxy.reset()
  return [w, proxy]
}

const rise = (token = 'A') => approve(token, chain.newAddress(), 3n)
const cli = ({ dir, env }: TestWorkspace, ...args: string[]) => runCli(args, { dir, env })
const standing = ({ wallet, spender }: Old, token = a) => chain.allowance(token, wallet.address, spender)

describe('an approval from long before the wallet was affirmed', () => {
  it('counts toward the cap, and `revoke --all` takes it back', async () => {
    const [w] = await open({}, old.wide.wallet)
    await w.refuses(rise(), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
    expect((await cli(w, 'doctor')).stdout).toContain('revoke --over-cap')
    expect((await cli(w, 'revoke', '--all')).code).toBe(0)
    expect(await standing(old.wide)).toBe(0n)
    await w.lands(rise())
  })

  it('is found in old state where logs come five blocks at a time', async () => {
    const [w, proxy] = await open(ARCHIVE, old.archive.wallet)
    await w.refuses(rise(), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
    expect(proxy.calls.length).toBeLessThan(150)
  })

  it('is found though a permit gave it, and the wallet never sent anything', LONG, async () => {
    const [w, proxy] = await open(FREE, old.permit.wallet)
    await w.refuses(rise(), 'invariants', 'PAST_UNKNOWN')
    proxy.faults = ARCHIVE
    await w.refuses(rise(), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
  })

  it('leaves the past unknown if it is to Permit2, whose permits no state lists', async () => {
    const [w] = await open(ARCHIVE, old.permit2.wallet)
    await w.refuses(rise(), 'invariants', 'PAST_UNKNOWN')
  })

  it('is found by a store whose saved search began later', async () => {
    const [w] = await open({}, old.released.wallet)
    const to = await chain.client.getBlockNumber()
    const saved = { from: to - 10_000n, to, contracts: [PERMIT2, a] }
    await w.gate.ledger.write((tx) => defineNote('approval-scan', z.unknown()).save(tx, saved))
    await w.refuses(rise(), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
  })

  it('stops every rise and every claim of success while the node cannot show it', async () => {
    const [w, proxy] = await open(FREE, old.free.wallet)
    expect((await w.refuses(rise(), 'invariants', 'PAST_UNKNOWN')).reason).toContain('scanFromBlock')
    expect(proxy.calls.length).toBeLessThan(50)
    await w.lands(transfer('A', chain.newAddress(), 1n))
    expect((await w.status()).scan?.notScanned).toContain('scanFromBlock')
    const commands = [
      ['doctor'],
      ['watch', '--once'],
      ['revoke', '--all'],
      ['revoke', '--over-cap'],
      ['revoke', '--token', 'A'],
      ['revoke', '--spender', old.free.spender],
    ]
    for (const args of commands) {
      const { code, stdout } = await cli(w, ...args)
      expect([args, code === 0, stdout]).toEqual([args, false, expect.stringContaining('scanFromBlock')])
    }
    expect((await cli(w, 'revoke', '--token', 'A', '--spender', old.free.spender)).code).toBe(0)
    expect(await standing(old.free)).toBe(0n)

    const scanFromBlock = Number(await chain.client.getBlockNumber()) - 20
    const config = { rpcUrl: proxy.url, scanFromBlock }
    const told = await setUpWorkspace(chain, {
      ...rulesFor({ A: a }),
      wallet: (await approved(b)).wallet,
      config,
    })
    await told.lands(rise())
  })

  it('on a token outside the policy is reported, and taken back by name', LONG, async () => {
    const [w] = await open({}, old.other.wallet)
    const all = await cli(w, 'revoke', '--all')
    expect([all.code === 0, all.stdout]).toEqual([false, expect.stringContaining('outside the policy:')])
    expect((await cli(w, 'revoke', '--token', b)).code).toBe(0)
    expect(await standing(old.other, b)).toBe(0n)
    expect((await cli(w, 'revoke', '--all')).code).toBe(0)
  })
})

describe('a fresh wallet behind a free node', () => {
  it('approves at once, and a new token costs no search of the blocks since', async () => {
    const [w, proxy] = await open(FREE)
    await w.lands(rise())
    expect(proxy.calls.length).toBeLessThan(50)
    await chain.client.mine({ blocks: 60 })
    await w.status()
    await w.anchor(rulesFor({ A: a, B: b }))
    proxy.reset()
    await w.lands(rise('B'))
    expect(proxy.calls.filter(({ method }) => method === 'eth_getLogs').length).toBeLessThan(10)
  })

  it('is searched from its first affirmation once its key has been used outside the gate', LONG, async () => {
    const [w] = await open(FREE)
    await chain.write(b, 'approve(address,uint256)', [chain.newAddress(), 500n], { from: w.wallet.address })
    await w.unfreeze()
    await w.status()
    await chain.client.mine({ blocks: 60 })
    await w.status()
    await w.anchor(rulesFor({ A: a, B: b }))
    await w.refuses(rise('B'), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
    await w.lands(rise())
  })
})

describe('`revoke --all` does not claim success', () => {
  it('while a known allowance cannot be read', async () => {
    const token = await chain.deploy('UsdcLikeToken')
    const w = await setUpWorkspace(chain, { ...rulesFor({ A: token }), config: { rpcUrl: node.url } })
    await w.lands(rise())
    await chain.client.setCode({ address: token, bytecode: '0x5f5ffd' })
    const { code, stdout } = await cli(w, 'revoke', '--all')
    expect([code === 0, stdout]).toEqual([false, expect.stringContaining('cannot be read')])
  })

  it('while a signed permit can still be submitted', async () => {
    const [w] = await open({})
    const spender = chain.newAddress()
    const { policy } = rulesFor({ A: a })
    await w.anchor({
      policy: {
        ...policy,
        rules: [{ name: 'permit', sign: 'permit', token: 'A', to: 'any', max: 3, maxLifetime: '1h' }],
      },
    })
    const data = permit(a, { owner: w.wallet.address, spender, value: 3n })
    expect((await w.send({ typedData: data })).status).toBe('signed')
    const { code, stdout } = await cli(w, 'revoke', '--all')
    expect([code === 0, stdout]).toEqual([false, expect.stringContaining('signed permit')])
  })
})
