import { type Address, parseSignature } from 'viem'
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { createWatcher, reconcile } from '../../../orchestrator/monitor/index.ts'
import { revoke } from '../../../orchestrator/owner/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import type { TestAccount } from '../../support/chain.ts'
import { LONG } from '../../support/long.ts'
import { fields } from '../../support/signatures.ts'
import { openRule, setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'
import { deployMarket, FN, type Market } from './rig.ts'

// Morpho's event for a signed authorization names whoever relayed it first, and the wallet second.

const chain = await useChain()
let m: Market
beforeAll(async () => {
  m = await deployMarket(chain)
}, 300_000)

/** Has a stranger relay the wallet's signature that lets a new address manage its positions. */
async function authorizeBySignature({ account, address }: TestAccount): Promise<Address> {
  const message = {
    authorizer: address,
    authorized: chain.newAddress(),
    isAuthorized: true,
    nonce: 0n,
    deadline: 2n ** 40n,
  }
  const signature = await account.signTypedData({
    domain: { chainId: 84532, verifyingContract: m.morpho },
    types: {
      Authorization: fields(
        'address authorizer, address authorized, bool isAuthorized, uint256 nonce, uint256 deadline',
      ),
    },
    primaryType: 'Authorization',
    message,
  })
  const { v, r, s } = parseSignature(signature)
  const relay = 'setAuthorizationWithSig((address,address,bool,uint256,uint256),(uint8,bytes32,bytes32))'
  await chain.write(m.morpho, relay, [Object.values(message), [Number(v), r, s]])
  return message.authorized
}

/** A workspace whose policy names Morpho, behind a node that serves the logs of this many blocks at a time. */
async function open(wallet: TestAccount, blocks = 100_000): Promise<TestWorkspace> {
  const proxy = await startProxy(chain.url, { logRange: { blocks } })
  onTestFinished(proxy.close)
  const rules = [openRule('authorize', [m.morpho], FN.authorize), { name: 'revoke', revokes: true }]
  return setUpWorkspace(chain, { wallet, policy: { rules }, config: { rpcUrl: proxy.url } })
}

const holdersOf = async (w: TestWorkspace) =>
  (await w.status()).allowances.map(({ via, spender }) => `${via} ${spender.toLowerCase()}`)

describe('a Morpho authorization that a stranger relayed', LONG, () => {
  it.each([100_000, 10])('is found in the wallet’s past, with logs of %i blocks', async (blocks) => {
    const wallet = await chain.newAccount()
    const manager = await authorizeBySignature(wallet)
    await chain.client.mine({ blocks: 30 })
    const w = await open(wallet, blocks)
    expect(await holdersOf(w)).toEqual([`authorization ${manager}`])
    expect((await revoke(w.gate, {})).decisions).toMatchObject([{ status: 'executed' }])
    expect(await holdersOf(w)).toEqual([])
    expect((await reconcile(w.gate)).findings).toEqual([])
  })

  it('is revoked though the policy does not name Morpho', async () => {
    const wallet = await chain.newAccount()
    await authorizeBySignature(wallet)
    const w = await setUpWorkspace(chain, { wallet, policy: { rules: [{ name: 'revoke', revokes: true }] } })
    expect((await revoke(w.gate, {})).remaining).toEqual([expect.stringContaining('outside the policy')])
    expect((await revoke(w.gate, { token: m.morpho })).decisions).toMatchObject([{ status: 'executed' }])
  })

  it.each([3, 500])('freezes a watched wallet %i blocks later, since the gate signs none', async (blocks) => {
    const w = await open(await chain.newAccount(), 10)
    const watcher = createWatcher(w.gate, { anchorEverySeconds: 0 })
    for (const _ of [1, 2]) await watcher.tick()
    const manager = await authorizeBySignature(w.wallet)
    await chain.client.mine({ blocks })
    expect((await watcher.tick()).problems).toEqual([])
    expect((await w.status()).frozen).toBe(true)
    expect(await holdersOf(w)).toEqual([`authorization ${manager}`])
  })
})
