import { type Address, type Hex, verifyMessage } from 'viem'
import { createSiweMessage } from 'viem/siwe'
import { beforeAll, describe, expect, it } from 'vitest'
import { stringify } from '../../../orchestrator/base/index.ts'
import { blocksIn, REORG_SECONDS, readHead } from '../../../orchestrator/chain/index.ts'
import { settleSignatures } from '../../../orchestrator/gate/draws/signatures.ts'
import type { Action } from '../../../orchestrator/index.ts'
import { followedSignatures } from '../../../orchestrator/ledger/index.ts'
import { PERMIT2, type TypedData } from '../../../orchestrator/model/index.ts'
import { freeze } from '../../../orchestrator/owner/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { STRANGER } from '../../support/chain.ts'
import { installPermit2 } from '../../support/protocols.ts'
import {
  inSeconds,
  payment,
  permit,
  permit2Allowance,
  permit2Transfer,
  submitSigned,
} from '../../support/signatures.ts'
import { approve, openRule, type SetUp, setUpWorkspace, useChain } from '../../support/workspace.ts'

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deploy('UsdcLikeToken')
  await installPermit2(chain)
})

const USDC = 1_000_000n

async function setUp(extra: SetUp = {}) {
  const [shop, other] = [chain.newAddress(), chain.newAddress()]
  const terms = { token: 'USDC', to: ['spender', 'shop', 'other'], max: '4 USDC', maxLifetime: '1h' }
  const w = await setUpWorkspace(chain, {
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { spender: STRANGER, shop, other },
      rules: [
        ...['permit', 'permit2-allowance', 'permit2-transfer', 'payment'].map((sign) => ({
          name: sign,
          sign,
          ...terms,
        })),
        { name: 'login', sign: 'siwe', domains: ['app.example'], maxLifetime: '1h' },
        { name: 'notes', sign: 'message', startsWith: 'Receipt:' },
        openRule('approve', ['USDC'], 'approve(address,uint256)'),
      ],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '3 USDC', aggregate: '5 USDC' }],
      outflows: [{ asset: 'USDC', max: '10 USDC' }],
    },
    ...extra,
  })
  const owner = w.wallet.address
  await chain.write(usdc, 'mint(address,uint256)', [owner, 100n * USDC])
  const signs = async (action: Action): Promise<Hex> => {
    const decision = await w.send(action)
    expect(decision, decision.reason).toMatchObject({ status: 'signed' })
    return decision.signature as Hex
  }
  const refuses: typeof w.refuses = async (...args) => {
    const decision = await w.refuses(...args)
    expect(decision.signature).toBeUndefined()
    return decision
  }
  const spent = async (): Promise<string | undefined> => (await w.status()).budgets[0]?.used
  const pay = (value: bigint) => payment(usdc, { from: owner, to: shop, value })
  return { ...w, ownerAddress: owner, shop, other, signs, refuses, spent, pay }
}

describe('a permit', () => {
  it('is refused above the cap, and below it counts with allowances on chain before and after its use', async () => {
    const w = await setUp()
    const grant = (value: bigint) => permit(usdc, { owner: w.ownerAddress, spender: STRANGER, value })
    await w.refuses({ typedData: grant(3n * USDC + 1n) }, 'invariants', 'SPENDER_ALLOWANCE_CAP')
    const typedData = grant(3n * USDC)
    const signature = await w.signs({ typedData })
    await w.lands(approve('USDC', 'shop', '2 USDC'))
    await w.refuses(approve('USDC', 'other', 1n), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
    await submitSigned(chain, typedData, signature)
    expect(await chain.allowance(usdc, w.ownerAddress, STRANGER)).toBe(3n * USDC)
    await w.refuses(approve('USDC', 'other', 1n), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
    expect(await w.status()).toMatchObject({ signatures: [], caps: [{ used: '5 USDC' }] })
  })

  it('still counts after a revoke, and is listed while frozen', async () => {
    const w = await setUp()
    await w.lands(approve('USDC', 'spender', '1 USDC'))
    await w.signs({ typedData: permit(usdc, { owner: w.ownerAddress, spender: STRANGER, value: 2n * USDC }) })
    await w.lands(approve('USDC', 'spender', 0n))
    await w.refuses(approve('USDC', 'spender', '1.5 USDC'), 'invariants', 'SPENDER_ALLOWANCE_CAP')
    await freeze(w.gate, 'drill', [])
    expect((await w.status()).signatures).toMatchObject([{ summary: 'permit of 2 USDC to spender' }])
    await w.refuses({ typedData: w.pay(1n) }, 'freeze')
  })

  it('counts again, and as no draw, when a reorg undoes its use', async () => {
    const w = await setUp()
    const typedData = permit(usdc, { owner: w.ownerAddress, spender: STRANGER, value: 3n * USDC })
    const signature = await w.signs({ typedData })
    const id = await chain.client.snapshot()
    await submitSigned(chain, typedData, signature)
    expect((await w.status()).signatures).toEqual([])
    await chain.client.revert({ id })
    await chain.client.mine({ blocks: 100, interval: 0 })
    await w.refuses(approve('USDC', 'shop', '3 USDC'), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
    expect(await w.spent()).toBe('0 USDC')
    await submitSigned(chain, typedData, signature)
    expect(await w.status()).toMatchObject({ signatures: [], caps: [{ used: '3 USDC' }] })
    await chain.client.mine({ blocks: Number(await blocksIn(w.gate.rpc, REORG_SECONDS)), interval: 0 })
    const bytecode = (await chain.client.getCode({ address: usdc })) as Hex
    await chain.client.setCode({ address: usdc, bytecode: '0x' })
    await settleSignatures(w.gate, await readHead(w.gate.rpc))
    await chain.client.setCode({ address: usdc, bytecode })
    expect(await w.gate.ledger.read(followedSignatures), 'an empty answer confirms nothing').toHaveLength(1)
    expect(await w.spent()).toBe('0 USDC')
    expect(await w.gate.ledger.read(followedSignatures)).toEqual([])
  })

  it("is refused under a domain that is not the token's", async () => {
    const w = await setUp()
    const known = permit(usdc, { owner: w.ownerAddress, spender: STRANGER, value: 1n })
    const typedData = { ...known, domain: { ...known.domain, name: 'USD Coin' } }
    await w.refuses({ typedData }, 'effect', 'WRONG_DOMAIN')
  })

  it('that is used and drawn between two looks is charged as outflow', async () => {
    const w = await setUp()
    const typedData = permit(usdc, { owner: w.ownerAddress, spender: STRANGER, value: 3n * USDC })
    await submitSigned(chain, typedData, await w.signs({ typedData }))
    await chain.write(usdc, 'transferFrom(address,address,uint256)', [w.ownerAddress, STRANGER, 3n * USDC])
    expect(await w.spent()).toBe('3 USDC')
  })
})

describe('Permit2', () => {
  it('counts every member of a batch', async () => {
    const w = await setUp()
    const batchOf = ({ types, primaryType, message, domain }: TypedData, name: string, member: string) => {
      const { [primaryType]: fields = [], ...inner } = types
      const listed = fields.map((field) =>
        field.name === member ? { ...field, type: `${field.type}[]` } : field,
      )
      const twice = { ...message, [member]: [message[member], message[member]] }
      return { typedData: { domain, types: { ...inner, [name]: listed }, primaryType: name, message: twice } }
    }
    const grants = (amount: bigint) =>
      batchOf(permit2Allowance(usdc, STRANGER, amount), 'PermitBatch', 'details')
    await w.refuses(grants(2n * USDC), 'invariants', 'SPENDER_ALLOWANCE_CAP')
    await w.signs(grants(USDC))
    await w.signs(batchOf(permit2Transfer(usdc, w.shop, 2n * USDC), 'PermitBatchTransferFrom', 'permitted'))
    expect(await w.status()).toMatchObject({ caps: [{ used: '2 USDC' }], budgets: { 0: { used: '4 USDC' } } })
  })

  it('takes a signed allowance and a signed transfer, and each draw is charged once', async () => {
    const w = await setUp()
    await w.lands(approve('USDC', 'Permit2', '3 USDC'))
    const allowance = permit2Allowance(usdc, STRANGER, USDC)
    const { details, sigDeadline } = allowance.message
    const single =
      'permit(address,((address token,uint160 amount,uint48 expiration,uint48 nonce),address,uint256),bytes)'
    await chain.write(PERMIT2, single, [
      w.ownerAddress,
      [details, STRANGER, sigDeadline],
      await w.signs({ typedData: allowance }),
    ])
    await chain.write(PERMIT2, 'transferFrom(address,address,uint160,address)', [
      w.ownerAddress,
      w.shop,
      USDC,
      usdc,
    ])
    expect(await w.spent()).toBe('1 USDC')

    const transfer = permit2Transfer(usdc, STRANGER, 2n * USDC)
    const { permitted, nonce, deadline } = transfer.message
    const once =
      'permitTransferFrom(((address token,uint256 amount),uint256,uint256),(address,uint256),address,bytes)'
    await chain.write(PERMIT2, once, [
      [permitted, nonce, deadline],
      [w.shop, 2n * USDC],
      w.ownerAddress,
      await w.signs({ typedData: transfer }),
    ])
    expect(await chain.balanceOf(usdc, w.shop)).toBe(3n * USDC)
    expect(await w.spent()).toBe('3 USDC')
  })
})

describe('the policy', () => {
  it('bounds token, party, amount, lifetime, owner and chain', async () => {
    const w = await setUp()
    const good = w.pay(USDC)
    const change = (message: object, domain: object = {}): Action => ({
      typedData: { ...good, message: { ...good.message, ...message }, domain: { ...good.domain, ...domain } },
    })
    for (const action of [
      change({ to: chain.newAddress() }),
      change({ value: 4n * USDC + 1n }),
      change({ validBefore: inSeconds(7200) }),
      change({ from: STRANGER }),
      change({}, { verifyingContract: chain.newAddress() }),
      { typedData: permit2Allowance(usdc, STRANGER, USDC, inSeconds(7200)) },
    ])
      await w.refuses(action, 'policy', 'SIGNATURE_NOT_ALLOWED')
    await w.refuses(change({}, { chainId: 8453 }), 'policy', 'WRONG_CHAIN')
    await w.refuses(change({}, { chainId: undefined }), 'policy', 'WRONG_CHAIN')
    await w.refuses(
      { typedData: good, expect: [{ kind: 'send', asset: 'USDC', max: '0.5 USDC' }] },
      'effect',
      'EFFECT_MISMATCH',
    )
  })

  it("refuses typed data that it does not know, such as DAI's permit under the same name", async () => {
    const w = await setUp()
    const known = permit(usdc, { owner: w.ownerAddress, spender: STRANGER, value: 1n })
    const dai = ['holder', 'spender']
      .map((name) => ({ name, type: 'address' }))
      .concat({ name: 'allowed', type: 'bool' })
    for (const typedData of [
      {
        ...known,
        types: { Ruling: dai },
        message: { holder: w.ownerAddress, spender: STRANGER, allowed: true },
      },
      { ...known, types: { Order: known.types.Ruling ?? [] }, primaryType: 'Order' },
      { ...known, domain: { ...known.domain, salt: `0x${'1'.repeat(64)}` } },
      { ...known, primaryType: 'constructor' },
    ])
      await w.refuses({ typedData }, 'policy', 'UNKNOWN_TYPED_DATA')
  })

  it('signs messages only by rule, and never a hash', async () => {
    const w = await setUp()
    const login = (domain: string, seconds = 600): string =>
      createSiweMessage({
        ...{
          domain,
          address: w.ownerAddress,
          chainId: 84532,
          nonce: 'abcdefgh1',
          uri: `https://${domain}`,
          version: '1',
        },
        expirationTime: new Date(Number(inSeconds(seconds)) * 1000),
      })
    for (const message of [login('app.example'), 'Receipt: order 17'])
      expect(
        await verifyMessage({ address: w.ownerAddress, message, signature: await w.signs({ message }) }),
      ).toBe(true)
    for (const message of [
      login('app.example.evil.test'),
      login('app.example', 7200),
      'Hello',
      `Receipt: ${login('evil.test')}`,
    ])
      await w.refuses({ message }, 'policy', 'SIGNATURE_NOT_ALLOWED')
    await w.refuses({ message: { raw: `0x${'ab'.repeat(32)}` } }, 'policy', 'RAW_HASH')
    await w.refuses({ message: `0x${'ab'.repeat(32)}` }, 'policy', 'RAW_HASH')
  })
})

describe('a payment', () => {
  it('that only its recipient may submit is outflow too', async () => {
    const w = await setUp()
    const { types, ...rest } = w.pay(USDC)
    const primaryType = 'ReceiveWithAuthorization'
    await w.signs({
      typedData: { ...rest, primaryType, types: { [primaryType]: types.TransferWithAuthorization ?? [] } },
    })
    expect(await w.spent()).toBe('1 USDC')
  })

  it('races others for the budget, and no more than the cap is signed', async () => {
    const w = await setUp()
    const decisions = await Promise.all(
      Array.from({ length: 8 }, () => w.send({ typedData: w.pay(3n * USDC) })),
    )
    expect(decisions.filter(({ signature }) => signature)).toHaveLength(3)
    expect(await w.spent()).toBe('9 USDC')
  })

  it('gives the same signature to a retry, but none after a freeze, and none to the node or the trail', async () => {
    const proxy = await startProxy(chain.url)
    const w = await setUp({ config: { rpcUrl: proxy.url } })
    const action = { typedData: w.pay(USDC), idempotencyKey: 'order-1' }
    const signature = await w.signs(action)
    expect(await w.signs(action)).toBe(signature)
    expect(await w.spent()).toBe('1 USDC')
    await freeze(w.gate, 'drill', [])
    expect((await w.send(action)).signature).toBeUndefined()
    expect(stringify([proxy.calls, await w.trail()])).not.toContain(signature.slice(2, 66))
    await proxy.close()
  })

  // It moves the chain's clock, so it comes last.
  it('is outflow once signed, and is released only if the chain passes its deadline with it unused', async () => {
    const w = await setUp()
    const [used, unused] = [w.pay(4n * USDC), w.pay(4n * USDC)]
    const signature = await w.signs({ typedData: used })
    await w.signs({ typedData: unused })
    await w.refuses({ typedData: w.pay(3n * USDC) }, 'invariants', 'OUTFLOW_CAP')
    await submitSigned(chain, used, signature)
    await w.refuses({ typedData: used }, 'effect', 'SIGNATURE_SPENT')
    await chain.client.increaseTime({ seconds: 700 })
    await chain.client.mine({ blocks: 1 })
    expect(await w.spent()).toBe('4 USDC')
  })
})
