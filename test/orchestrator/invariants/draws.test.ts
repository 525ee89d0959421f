import { type Address, type Hex, maxUint256, parseSignature, zeroAddress } from 'viem'
import { beforeAll, describe, expect, it, vi } from 'vitest'
import { type Action, PERMIT2 } from '../../../orchestrator/model/index.ts'
import { STRANGER } from '../../support/chain.ts'
import { installPermit2 } from '../../support/protocols.ts'
import { payment, permit, permit2Allowance, submitSigned } from '../../support/signatures.ts'
import { approve, type TestWorkspace, transfer } from '../../support/workspace.ts'
import { call, type Lax, used, useRig } from '../effects/rig.ts'

const rig = useRig()
let token: Address
let ann: Address
beforeAll(async () => {
  token = await rig.chain.deploy('UsdcLikeToken')
  ann = rig.chain.newAddress()
  await installPermit2(rig.chain)
})

const SIGN_RULES = ['permit', 'permit2-allowance', 'payment'].map((sign) => ({
  ...{ name: sign, sign, token: 'A', to: 'any', max: '1 A', maxLifetime: '30d' },
}))

/** A wallet whose token A has an outflow cap of 100 base units a day. `before` runs ahead of Interlock. */
async function open(lax: Lax = {}, before?: (owner: Address) => Promise<unknown>): Promise<TestWorkspace> {
  const wallet = await rig.chain.newAccount()
  await rig.mint(token, wallet.address, 1_000n)
  await before?.(wallet.address)
  return rig.open({
    wallet,
    tokens: { A: { address: token } },
    addresses: { ann },
    rules: SIGN_RULES,
    invariants: { outflows: [{ asset: 'A', max: 100, window: '24h' }] },
    ...lax,
  })
}
const pay = (amount: bigint) => transfer('A', 'ann', amount)
const draw = (w: TestWorkspace, amount: bigint) =>
  rig.chain.write(token, 'transferFrom(address,address,uint256)', [w.wallet.address, STRANGER, amount])
const approveAll = (from: Address) =>
  rig.chain.write(token, 'approve(address,uint256)', [STRANGER, maxUint256], { from })
const chainTime = async (): Promise<bigint> => (await rig.chain.client.getBlock()).timestamp

async function wait(seconds: number): Promise<void> {
  await rig.chain.client.increaseTime({ seconds })
  await rig.chain.client.mine({ blocks: 1 })
}

/** Makes the store like one of the first release, which took no looks. */
const forgetLooks = (w: TestWorkspace) =>
  w.gate.ledger.write(({ sql, scope }) =>
    sql.deleteFrom('notes').where('scope', '=', scope).where('name', '=', 'looks').execute(),
  )

/** Asserts that exactly this much of the budget is left. */
async function expectLeft(w: TestWorkspace, left: bigint): Promise<void> {
  await w.refuses(pay(left + 1n), 'invariants', 'OUTFLOW_CAP')
  if (left > 0n) expect(await w.check(pay(left))).toMatchObject({ status: 'allowed' })
}

describe('an allowance that the gate granted', () => {
  it('holds its budget until it is drawn or revoked, and says so', async () => {
    const w = await open()
    await w.lands(approve('A', STRANGER, 100n))
    expect(await w.refuses(pay(100n), 'invariants', 'OUTFLOW_CAP')).toMatchObject({
      reason: expect.stringContaining('with the 0.0001 A that allowances may still draw'),
      hint: expect.stringContaining('revoke an allowance'),
      retryable: false,
    })
    await draw(w, 30n)
    expect((await w.status()).budgets[0]).toMatchObject({
      left: '0 A',
      baseUnits: { used: '30', promised: '70' },
    })
    await w.lands(approve('A', STRANGER, 0n))
    await expectLeft(w, 70n)
  })

  it('holds it against actions that race it', async () => {
    const w = await open()
    const decisions = await Promise.all([
      w.send(approve('A', STRANGER, 60n)),
      w.send(approve('A', 'ann', 60n)),
      w.send(pay(60n)),
    ])
    expect(decisions.filter(({ status }) => status === 'executed')).toHaveLength(1)
  })

  it('is not counted again when it is used, alone or in a bundle, at the declared worst case', async () => {
    const shop = await rig.chain.deploy('Shop', [token, 45n, zeroAddress, 0n])
    const w = await open({ functions: ['buy()'] })
    const buy = (max: number) => call(shop, 'buy()', [], [{ kind: 'send', asset: 'A', max }])
    await w.lands(approve('A', shop, 100n))
    await w.lands(buy(100))
    await expectLeft(w, 0n)
    await w.lands(approve('A', shop, 0n))
    const expected = [
      { kind: 'send', asset: 'A', max: 55 },
      { kind: 'approve', asset: 'A', spender: shop, max: 55 },
    ] as const
    await w.lands({ calls: [approve('A', shop, 55n), call(shop, 'buy()')], expect: [...expected] })
    expect(await used(w, 'A')).toBe(90n)
  })

  it("holds it across windows, and through Permit2 once for both layers, until Permit2's runs out", async () => {
    const grant = 'approve(address,address,uint160,uint48)'
    const w = await open({ functions: [grant] })
    await w.lands(approve('A', 'Permit2', 80n))
    await w.lands(call('Permit2', grant, [token, STRANGER, 80n, (await chainTime()) + 100_000n]))
    await wait(90_000)
    await expectLeft(w, 20n)
    await wait(20_000)
    await expectLeft(w, 100n)
  })
})

describe('an allowance from before Interlock', () => {
  it('blocks no payment by standing, and every draw on it is booked before the next verdict', async () => {
    const w = await open({}, approveAll)
    await draw(w, 90n)
    await expectLeft(w, 10n)
    await rig.mint(token, w.wallet.address, 6n)
    await draw(w, 6n)
    await expectLeft(w, 4n)
    await w.lands(pay(4n))
    expect(await used(w, 'A')).toBe(100n)
  })

  it('that is drawn to nothing before the gate first looks is booked too', async () => {
    const w = await open({}, (from) =>
      rig.chain.write(token, 'approve(address,uint256)', [STRANGER, 70n], { from }),
    )
    await draw(w, 70n)
    await expectLeft(w, 30n)
  })

  it("is followed by the wallet's balance where the node will not serve the events", async () => {
    const proxy = await rig.proxy()
    const w = await open({ config: { rpcUrl: proxy.url } }, approveAll)
    await w.lands(pay(5n))
    proxy.faults.missingMethods = ['eth_getLogs']
    await draw(w, 90n)
    await expectLeft(w, 5n)
  })

  it('has a draw booked that a store from before the looks had missed, and no other again', async () => {
    const w = await open({}, approveAll)
    await w.lands(approve('A', 'ann', 5n))
    await rig.chain.client.setBalance({ address: ann, value: 10n ** 18n })
    await rig.chain.write(token, 'transferFrom(address,address,uint256)', [w.wallet.address, ann, 5n], {
      from: ann,
    })
    await w.lands(pay(1n))
    await forgetLooks(w)
    await draw(w, 90n)
    await expectLeft(w, 4n)
  })

  it('has such a store charged for the last window alone, whatever expired unused or was affirmed since', async () => {
    const w = await open({}, approveAll)
    await w.lands(pay(1n))
    await draw(w, 50n)
    await wait(90_000)
    const validBefore = (await chainTime()) + 600n
    await w.send({ typedData: payment(token, { from: w.wallet.address, to: ann, value: 30n, validBefore }) })
    await wait(700)
    await w.lands(pay(1n))
    await draw(w, 30n)
    await w.unfreeze()
    await forgetLooks(w)
    await expectLeft(w, 69n)
  })

  it('holds budget anew when Permit2 is told to let it last longer', async () => {
    const grant = 'approve(address,address,uint160,uint48)'
    const until = (await chainTime()) + 300n
    const w = await open({ functions: [grant] }, (from) =>
      rig.chain.write(PERMIT2, grant, [token, STRANGER, 80n, until], { from }),
    )
    await w.lands(pay(30n))
    await w.refuses(
      call('Permit2', grant, [token, STRANGER, 80n, until + 100_000n]),
      'invariants',
      'OUTFLOW_CAP',
    )
  })

  it('has a draw that is found late dated by its block', async () => {
    const w = await open({}, approveAll)
    await draw(w, 60n)
    await wait(90_000)
    await draw(w, 30n)
    await expectLeft(w, 70n)
  })

  it.each([
    ['erc721', 'TestNft', 'transferFrom(address,address,uint256)'],
    ['erc1155', 'TestMultiToken', 'safeTransferFrom(address,address,uint256,uint256,bytes)'],
  ])("has an %s operator's draws booked", async (standard, contract, moves) => {
    const address = await rig.chain.deploy(contract)
    const isMulti = standard === 'erc1155'
    const w = await open(
      {
        tokens: { N: { address, standard } },
        functions: [moves],
        rules: [],
        invariants: { outflows: [{ asset: 'N', max: 1 }] },
      },
      async (from) => {
        for (const id of [1n, 2n])
          await rig.chain.write(
            address,
            `mint(address,uint256${isMulti ? ',uint256' : ''})`,
            isMulti ? [from, id, 1n] : [from, id],
          )
        await rig.chain.write(address, 'setApprovalForAll(address,bool)', [STRANGER, true], { from })
      },
    )
    const args = (id: bigint) => [w.wallet.address, ann, id, ...(isMulti ? [1n, '0x'] : [])]
    await rig.chain.write(address, moves, args(1n))
    await w.refuses(call('N', moves, args(2n)), 'invariants', 'OUTFLOW_CAP')
  })
})

it('an allowance that is revoked with the key outside the gate is no draw', async () => {
  const w = await open()
  await w.lands(approve('A', STRANGER, 100n))
  await rig.chain.write(token, 'approve(address,uint256)', [STRANGER, 0n], { from: w.wallet.address })
  await w.unfreeze()
  await expectLeft(w, 100n)
})

describe('a draw that a reorg undoes', () => {
  async function drawAndUndo(w: TestWorkspace, amount: bigint, paid = 0n): Promise<void> {
    const id = await rig.chain.client.snapshot()
    await draw(w, amount)
    expect(await used(w, 'A')).toBe(paid + amount)
    await rig.chain.client.revert({ id })
    await rig.chain.client.mine({ blocks: 2, interval: 0 })
  }

  it('is handed back, and its allowance holds the budget again', async () => {
    const w = await open()
    await w.lands(approve('A', STRANGER, 50n))
    await drawAndUndo(w, 50n)
    await expectLeft(w, 50n)
    await draw(w, 50n)
    await expectLeft(w, 50n)
  })

  it('stays handed back as earlier payments leave the window', async () => {
    const w = await open({}, approveAll)
    await w.lands(pay(10n))
    await wait(50_000)
    await drawAndUndo(w, 40n, 10n)
    await expectLeft(w, 90n)
    await wait(50_000)
    await expectLeft(w, 100n)
  })

  it.each([
    ['with events', []],
    ['on a node that serves none', ['eth_getLogs']],
  ])('and that is made again later, unwatched, counts from then under every cap, %s', async (_, missing) => {
    const proxy = await rig.proxy()
    const total = { asset: 'A', max: 100, window: '24h' }
    const outflows = [total, { ...total, max: 70, perRecipient: true }]
    const w = await open({ config: { rpcUrl: proxy.url }, invariants: { outflows } }, approveAll)
    await drawAndUndo(w, 40n)
    proxy.faults.missingMethods = missing
    await wait(50_000)
    await draw(w, 40n)
    await expectLeft(w, 60n)
    await wait(50_000)
    await expectLeft(w, 60n)
    await w.refuses(transfer('A', STRANGER, 31n), 'invariants', 'OUTFLOW_CAP')
    await wait(50_000)
    await expectLeft(w, 70n)
  })
})

describe('permits', () => {
  async function signPermit(w: TestWorkspace, value: bigint, nonce: bigint, spender: Address = STRANGER) {
    const deadline = (await chainTime()) + 600n
    const typedData = permit(token, { owner: w.wallet.address, spender, value, nonce, deadline })
    const { signature, reason } = await w.send({ typedData })
    expect(signature, reason).toBeDefined()
    return { typedData, signature }
  }

  it('that replace one another use the budget of the last, and of what was really drawn', async () => {
    const w = await open()
    for (const nonce of [0n, 1n, 2n, 3n]) {
      const { typedData, signature } = await signPermit(w, 15n, nonce)
      if (nonce === 3n) await draw(w, 4n)
      await submitSigned(rig.chain, typedData, signature)
    }
    await expectLeft(w, 81n)
    expect(await used(w, 'A')).toBe(4n)
  })

  it('over one nonce hold the budget of the largest', async () => {
    const w = await open()
    for (const value of [60n, 70n, 65n]) await signPermit(w, value, 0n)
    await expectLeft(w, 30n)
  })

  it.each([0n, 20n])(
    'to two spenders over one nonce are charged only the %d that is drawn',
    async (drawn) => {
      const w = await open()
      await signPermit(w, 30n, 0n, ann)
      const { typedData, signature } = await signPermit(w, 50n, 0n)
      await submitSigned(rig.chain, typedData, signature)
      await draw(w, drawn)
      await expectLeft(w, 50n)
      expect(await used(w, 'A')).toBe(drawn)
    },
  )

  it.each([80n, maxUint256])('that lose their nonce leave an old allowance of %d as it was', async (old) => {
    const w = await open({}, (from) =>
      rig.chain.write(token, 'approve(address,uint256)', [STRANGER, old], { from }),
    )
    await signPermit(w, 30n, 0n)
    const { typedData, signature } = await signPermit(w, 50n, 0n, ann)
    await submitSigned(rig.chain, typedData, signature)
    await expectLeft(w, 50n)
  })

  it('hold the budget of the one that wins their nonce after a reorg', async () => {
    const w = await open()
    const [first, second] = [
      await signPermit(w, 5n, 0n),
      await signPermit(w, 90n, 0n, rig.chain.newAddress()),
    ]
    const id = await rig.chain.client.snapshot()
    await submitSigned(rig.chain, first.typedData, first.signature)
    await expectLeft(w, 95n)
    await rig.chain.client.revert({ id })
    await submitSigned(rig.chain, second.typedData, second.signature)
    await rig.chain.client.mine({ blocks: 2, interval: 0 })
    await expectLeft(w, 10n)
  })

  it.each([100n, 40n])(
    'of %d through Permit2, submitted with a swap of 40, are charged the swap',
    async (amount) => {
      const shop = await rig.chain.deploy('Permit2Shop', [PERMIT2, token, 40n])
      const buy = 'buy(((address token,uint160 amount,uint48 expiration,uint48 nonce),address,uint256),bytes)'
      const rules = [...SIGN_RULES, { name: 'buy', to: [shop], function: buy, args: { 0: 'any', 1: 'any' } }]
      const w = await open({ rules }, (from) =>
        rig.chain.write(token, 'approve(address,uint256)', [PERMIT2, maxUint256], { from }),
      )
      const until = (await chainTime()) + 600n
      const typedData = permit2Allowance(token, shop, amount, until)
      typedData.message.sigDeadline = until
      const { signature } = await w.send({ typedData })
      await w.lands(
        call(
          shop,
          buy,
          [[[token, amount, until, 0], shop, until], signature],
          [
            { kind: 'send', asset: 'A', amount: 40 },
            { kind: 'approve', asset: 'A', spender: shop, via: 'permit2', max: amount },
          ],
        ),
      )
      expect(await used(w, 'A')).toBe(40n)
      await expectLeft(w, 100n - amount)
      await wait(700)
      await expectLeft(w, 60n)
    },
  )
})

it('a signed payment that the wallet submits itself is charged once', async () => {
  const submit =
    'transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,uint8,bytes32,bytes32)'
  const w = await open({ functions: [submit] })
  const validBefore = (await chainTime()) + 600n
  const typedData = payment(token, { from: w.wallet.address, to: ann, value: 70n, validBefore })
  const { v, r, s } = parseSignature((await w.send({ typedData })).signature as Hex)
  const args = [w.wallet.address, ann, 70n, 0n, validBefore, typedData.message.nonce, Number(v), r, s]
  await w.lands(call('A', submit, args, [{ kind: 'send', asset: 'A', amount: 70 }]))
  await expectLeft(w, 30n)
})

describe('a step that waits for the chain hides no draw', () => {
  /** Leaves an action signed and unsent, as a node that drops it would. */
  async function leaveWaiting(w: TestWorkspace, action: Action): Promise<void> {
    w.gate.settings.waitMs = 0
    vi.spyOn(w.gate.account.executor, 'send').mockResolvedValue({
      state: 'pending',
      resend: true,
      reason: 'dropped',
    })
    expect(await w.send(action)).toMatchObject({ code: 'PENDING' })
  }

  it('on the allowance that it revokes', async () => {
    const w = await open({}, (from) =>
      rig.chain.write(token, 'approve(address,uint256)', [STRANGER, 500n], { from }),
    )
    await leaveWaiting(w, approve('A', STRANGER, 0n))
    await draw(w, 90n)
    await expectLeft(w, 10n)
    vi.restoreAllMocks()
    await vi.waitUntil(async () => (await w.status()).open.length === 0, 20_000)
    await expectLeft(w, 10n)
  })

  it('from the later steps of its own bundle', async () => {
    const w = await open({}, (from) =>
      rig.chain.write(token, 'approve(address,uint256)', [STRANGER, 500n], { from }),
    )
    await leaveWaiting(w, { calls: [pay(1n), pay(99n), approve('A', STRANGER, 0n)] })
    await draw(w, 90n)
    vi.restoreAllMocks()
    await vi.waitUntil(async () => (await w.status()).open.length === 0, 20_000)
    await expectLeft(w, 9n)
  })

  it('on another', async () => {
    const shop = await rig.chain.deploy('Shop', [token, 10n, zeroAddress, 0n])
    const w = await open({ functions: ['buy()'] }, approveAll)
    await w.lands(approve('A', shop, 50n))
    await leaveWaiting(w, call(shop, 'buy()', [], [{ kind: 'send', asset: 'A', max: 10 }]))
    await draw(w, 45n)
    await expectLeft(w, 5n)
  })
})
