import {
  type Address,
  type Hex,
  type LocalAccount,
  parseTransaction,
  serializeTransaction,
  type TransactionSerializable,
  toHex,
} from 'viem'
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { Refusal } from '../../../orchestrator/model/index.ts'
import {
  approvalRequest,
  freeze,
  installGuard,
  planAffirmation,
  signApproval,
  submit,
} from '../../../orchestrator/owner/index.ts'
import { STRANGER, type TestAccount } from '../../support/chain.ts'
import { payment } from '../../support/signatures.ts'
import { stall } from '../../support/stall.ts'
import { setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'

const PAY = { to: 'treasury', value: '7' }
const HELLO = { message: 'Hello' }
const CURVE_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n

type Signing = TestWorkspace & {
  treasury: Address
  /** Lays these over the wallet's own account, in place of any laid before. */
  signWith(methods: Partial<LocalAccount>): void
}

const chain = await useChain()
let other: TestAccount
let usdc: Address

beforeAll(async () => {
  other = await chain.newAccount()
  usdc = await chain.deploy('UsdcLikeToken')
})
afterEach(() => {
  vi.useRealTimers()
})

async function setUp(): Promise<Signing> {
  const [wallet, treasury] = [await chain.newAccount(), chain.newAddress()]
  await chain.write(usdc, 'mint(address,uint256)', [wallet.address, 100n])
  const account = { ...wallet.account }
  const w = await setUpWorkspace(chain, {
    wallet,
    options: { account },
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { treasury },
      rules: [
        {
          name: 'pay',
          to: ['treasury'],
          maxValue: '5 ETH',
          approval: { approvers: [STRANGER], above: '1 ETH' },
        },
        { name: 'hello', sign: 'message', startsWith: 'Hello' },
        { name: 'x402', sign: 'payment', token: 'USDC', to: ['treasury'], max: '1 USDC', maxLifetime: '1h' },
      ],
    },
    invariants: {
      outflows: [
        { asset: 'ETH', max: '9 ETH' },
        { asset: 'USDC', max: '9 USDC' },
      ],
    },
  })
  return { ...w, treasury, signWith: (methods) => void Object.assign(account, wallet.account, methods) }
}

const posingAs = ({ account }: TestAccount): LocalAccount => ({ ...other.account, address: account.address })
const affirmWith = async (w: TestWorkspace, owner: LocalAccount) =>
  submit(w.gate, [(await planAffirmation(w.gate)).call], owner)

describe('an account that signs with another key', () => {
  const WRONG = { code: 'WRONG_SIGNER', retryable: false }

  test('pays nothing, and leaves no gap in the nonces', async () => {
    const w = await setUp()
    w.signWith({ signTransaction: other.account.signTransaction })
    const decision = await w.send(PAY)
    expect(decision).toMatchObject({ status: 'blocked', ...WRONG, transactions: [] })
    expect(decision.reason).toContain(other.account.address)
    expect(await chain.balanceOf('ETH', w.treasury)).toBe(0n)
    w.signWith({})
    await w.lands(PAY)
  })

  test('gives no signature of a message or of typed data', async () => {
    const w = await setUp()
    w.signWith({ signMessage: other.account.signMessage, signTypedData: other.account.signTypedData })
    const typedData = payment(usdc, { from: w.wallet.address, to: w.treasury, value: 1n })
    for (const decision of [await w.send(HELLO), await w.send({ typedData })]) {
      expect(decision, decision.reason).toMatchObject({ status: 'failed', ...WRONG })
      expect(decision).not.toHaveProperty('signature')
      expect(await w.decision(decision.id)).not.toHaveProperty('signature')
    }
  })

  test('delegates nobody', async () => {
    const w = await setUp()
    w.signWith({ signAuthorization: other.account.signAuthorization })
    const { decision } = await installGuard(w.gate, {
      owner: w.owner.account,
      payer: async () => w.owner.account,
    })
    expect(decision).toMatchObject({ status: 'blocked', ...WRONG })
    expect(await chain.nonce(w.wallet.address)).toBe(0)
  })

  test('sends nothing for the owner or the guardian, and approves nothing', async () => {
    const w = await setUp()
    const { request } = await approvalRequest(w.gate, (await w.send({ ...PAY, value: '2 ETH' })).id)
    await expect(signApproval(posingAs(w.owner), request)).rejects.toMatchObject(WRONG)
    await expect(affirmWith(w, posingAs(w.owner))).rejects.toMatchObject(WRONG)
    expect(await freeze(w.gate, 'drill', [async () => posingAs(w.guardian)])).toEqual({
      problem: expect.stringContaining(other.account.address),
    })
  })
})

test.each<[string, object]>([
  ['another target', { to: STRANGER }],
  ['a value', { value: 1n }],
  ['a higher fee', { maxFeePerGas: 10n ** 12n }],
])("an owner's account that signs %s has nothing sent", async (_, change) => {
  const w = await setUp()
  const nonce = await chain.nonce(w.owner.address)
  const signTransaction = (fields: TransactionSerializable) =>
    w.owner.account.signTransaction({ ...fields, ...change })
  await expect(affirmWith(w, { ...w.owner.account, signTransaction })).rejects.toMatchObject({
    code: 'INTENT_CHANGED',
  })
  expect(await chain.nonce(w.owner.address)).toBe(nonce)
})

test("a signer that keeps refusing a bundle's second step is asked a few times, and then the bundle ends", async () => {
  const w = await setUp()
  w.gate.settings.waitMs = 1_000
  const { signTransaction } = w.wallet.account
  let asked = 0
  w.signWith({
    signTransaction: (...args) =>
      ++asked === 1 ? signTransaction(...args) : Promise.reject(new Refusal('SIGNER_FAILED', 'denied')),
  })
  const { id, status } = await w.send({ calls: [PAY, PAY] })
  expect(status).toBe('unknown')
  expect(await w.decision(id)).toMatchObject({ status: 'partial', code: 'SIGNER_FAILED' })
  expect(asked).toBeLessThanOrEqual(4)
})

test('a signature that no node would take is refused, and takes no nonce', async () => {
  const w = await setUp()
  async function withHighS(fields: TransactionSerializable): Promise<Hex> {
    const { r = '0x', s = '0x', yParity } = parseTransaction(await w.wallet.account.signTransaction(fields))
    return serializeTransaction(fields, { r, s: toHex(CURVE_ORDER - BigInt(s)), yParity: yParity ? 0 : 1 })
  }
  for (const signTransaction of [
    withHighS,
    async (fields: TransactionSerializable) => serializeTransaction(fields),
  ]) {
    w.signWith({ signTransaction })
    expect(await w.send(PAY)).toMatchObject({ status: 'blocked', code: 'WRONG_SIGNER', transactions: [] })
  }
  w.signWith({})
  await w.lands(PAY)
})

describe('a stalled signer', () => {
  const controlTimers = () =>
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true })

  test("of the wallet or the owner does not hold up the guardian's freeze", async () => {
    const w = await setUp()
    const [wallet, owner] = [stall(w.wallet.account.signTransaction), stall(w.owner.account.signTransaction)]
    w.signWith({ signTransaction: wallet.method })
    const paying = w.send(PAY)
    const affirming = affirmWith(w, { ...w.owner.account, signTransaction: owner.method })
    const ended = vi.fn()
    for (const work of [paying, affirming]) work.then(ended, ended)
    await Promise.all([wallet.isAsked, owner.isAsked])
    expect(await freeze(w.gate, 'drill', [async () => w.guardian.account])).toHaveProperty('hash')
    expect(ended).not.toHaveBeenCalled()
    wallet.resume()
    expect(await paying).toMatchObject({ status: 'blocked', frozen: true })
    owner.resume()
    await expect(affirming).rejects.toThrow()
  })

  test('ends as a refusal, lets the next payment go, and its late signature is never sent', async () => {
    const w = await setUp()
    const { method, isAsked, resume } = stall(w.wallet.account.signTransaction)
    w.signWith({ signTransaction: method })
    controlTimers()
    const paying = w.send(PAY)
    await isAsked
    vi.advanceTimersByTime(30_000)
    expect(await paying).toMatchObject({ status: 'blocked', code: 'SIGNER_TIMEOUT', retryable: true })
    resume()
    await w.lands({ ...PAY, value: '5' })
    expect(await w.status()).toMatchObject({ frozen: false, open: [] })
    expect([await chain.balanceOf('ETH', w.treasury), await chain.nonce(w.wallet.address)]).toEqual([5n, 1])
  })

  test("of a bundle's second step is asked again, and the bundle lands whole", async () => {
    const w = await setUp()
    const { signTransaction } = w.wallet.account
    const { method, isAsked } = stall(signTransaction)
    const answers = [signTransaction, method]
    w.signWith({ signTransaction: (...args) => (answers.shift() ?? signTransaction)(...args) })
    controlTimers()
    const bundle = { calls: [PAY, PAY], idempotencyKey: 'both' }
    const paying = w.send(bundle)
    await isAsked
    vi.advanceTimersByTime(30_000)
    await paying
    await w.lands(bundle)
    expect(await chain.balanceOf('ETH', w.treasury)).toBe(14n)
  })

  test('of a message ends with no signature', async () => {
    const w = await setUp()
    const { method, isAsked } = stall(w.wallet.account.signMessage)
    w.signWith({ signMessage: method })
    controlTimers()
    const signing = w.send(HELLO)
    await isAsked
    vi.advanceTimersByTime(30_000)
    expect(await signing).toMatchObject({ status: 'failed', code: 'SIGNER_TIMEOUT', retryable: true })
    expect(await signing).not.toHaveProperty('signature')
  })
})
