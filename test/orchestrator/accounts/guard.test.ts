import fc from 'fast-check'
import {
  type Address,
  decodeErrorResult,
  decodeFunctionData,
  type Hex,
  maxUint48,
  maxUint160,
  toHex,
} from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import { guardedAccountAbi } from '../../../generated/contracts.ts'
import {
  type Envelope,
  type GuardBound,
  guardGasAllowance,
  guardRuntimeCode,
  unwrapGuarded,
  wrapGuarded,
} from '../../../orchestrator/accounts/guarded/envelope.ts'
import {
  type Asset,
  type Call,
  ETHER,
  type Grant,
  PERMIT2,
  UNLIMITED,
} from '../../../orchestrator/model/index.ts'
import { calldata, STRANGER } from '../../support/chain.ts'
import {
  behindProxy,
  FAR_DEADLINE,
  type GuardedWallet,
  installGuard,
  sendAs,
  tokenBound,
  trial,
} from '../../support/guard.ts'
import { installPermit2, installWeth } from '../../support/protocols.ts'
import { useChain } from '../../support/workspace.ts'

const PAYEE: Address = `0x${'7a'.repeat(20)}`

const chain = await useChain()
let guard: GuardedWallet
let self: Address
let token: Address
let nft: Address
let multi: Address

beforeAll(async () => {
  guard = await installGuard(chain)
  self = guard.wallet.address
  token = await chain.deployToken('USDC', 6)
  nft = await chain.deploy('TestNft')
  multi = await chain.deploy('TestMultiToken')
  await installPermit2(chain)
  await chain.write(token, 'mint(address,uint256)', [self, 1_000n])
  await chain.write(nft, 'mint(address,uint256)', [self, 7n])
  await chain.write(multi, 'mint(address,uint256,uint256)', [self, 7n, 100n])
})

const call = (to: Address, signature: string, args: unknown[] = [], value = 0n): Call => ({
  to,
  value,
  data: calldata(signature, args),
})
const envelopeOf = (calls: Call[], bounds: GuardBound[] = []): Envelope => ({
  calls,
  digest: guard.digest,
  deadline: FAR_DEADLINE,
  bounds,
})
const transfer = (amount: bigint) => call(token, 'transfer(address,uint256)', [PAYEE, amount])
const permit2Approval = (amount: bigint, expiration: bigint) =>
  call(PERMIT2, 'approve(address,address,uint160,uint48)', [token, PAYEE, amount, expiration])

/** 'ok', or the name of the guard's error. */
async function outcome(calls: Call[], bounds: GuardBound[]): Promise<string> {
  const { to, data } = wrapGuarded(self, envelopeOf(calls, bounds))
  const request = { method: 'eth_call', params: [{ from: self, to, data }, 'latest'] }
  return chain.client.request<{ Parameters: unknown[]; ReturnType: Hex }>(request).then(
    () => 'ok',
    (error: { cause: { data: Hex } }) =>
      decodeErrorResult({ abi: guardedAccountAbi, data: error.cause.data }).errorName,
  )
}

describe('bounds, as the contract reads them', () => {
  const moveNft = () => call(nft, 'transferFrom(address,address,uint256)', [self, PAYEE, 7n])
  const moveMulti = () =>
    call(multi, 'safeTransferFrom(address,address,uint256,uint256,bytes)', [self, PAYEE, 7n, 5n, '0x'])

  it.each<[string, () => [Asset, Call, bigint]]>([
    ['ETH', () => [ETHER, { to: PAYEE, value: 5n, data: '0x' }, 5n]],
    ['an ERC-20', () => [{ standard: 'erc20', address: token }, transfer(5n), 5n]],
    ['an ERC-721 count', () => [{ standard: 'erc721', address: nft }, moveNft(), 1n]],
    ['an ERC-721 id', () => [{ standard: 'erc721', address: nft, id: 7n }, moveNft(), 1n]],
    ['an ERC-1155 id', () => [{ standard: 'erc1155', address: multi, id: 7n }, moveMulti(), 5n]],
  ])('holds the loss and the arrival of %s to the unit', async (_, arrange) => {
    const [asset, move, amount] = arrange()
    const under = (holder: Address, leastChange: bigint) =>
      outcome([move], [{ kind: 'balance', asset, holder, leastChange }])

    expect(await under(self, -amount)).toBe('ok')
    expect(await under(self, 1n - UNLIMITED)).toBe('ok')
    expect(await under(self, 1n - amount)).toMatch(/^(BalanceOutOfBounds|TokenLost)$/)
    expect(await under(PAYEE, amount)).toBe('ok')
    expect(await under(PAYEE, amount + 1n)).toBe('BalanceOutOfBounds')
  })

  const approve = (target: Address) => call(target, 'approve(address,uint256)', [PAYEE, 7n])
  const appoint = () => call(multi, 'setApprovalForAll(address,bool)', [PAYEE, true])

  it.each<[string, () => [Omit<Grant, 'spender'>, Call, bigint]]>([
    ['an ERC-20 allowance', () => [{ via: 'token', token }, approve(token), 7n]],
    ["one NFT's approval", () => [{ via: 'token', token: nft, id: 7n }, approve(nft), 1n]],
    ['an operator', () => [{ via: 'operator', token: multi }, appoint(), UNLIMITED]],
    ['a Permit2 allowance', () => [{ via: 'permit2', token }, permit2Approval(9n, maxUint48), 9n]],
    [
      'an unlimited Permit2 allowance',
      () => [{ via: 'permit2', token }, permit2Approval(maxUint160, maxUint48), UNLIMITED],
    ],
    ['a Permit2 allowance for this block', () => [{ via: 'permit2', token }, permit2Approval(9n, 0n), 9n]],
  ])('holds %s to the unit', async (_, arrange) => {
    const [right, give, amount] = arrange()
    const bound = (most: bigint): GuardBound => ({
      kind: 'allowance',
      grant: { ...right, spender: PAYEE },
      most,
    })

    expect(await outcome([], [bound(0n)])).toBe('ok')
    expect(await outcome([give], [bound(amount)])).toBe('ok')
    expect(await outcome([give], [bound(amount - 1n)])).toBe('AllowanceOutOfBounds')
  })

  it('counts an expired Permit2 allowance as none', async () => {
    const grant = { via: 'permit2', token, spender: PAYEE } as const
    expect(await outcome([permit2Approval(9n, 1n)], [{ kind: 'allowance', grant, most: 0n }])).toBe('ok')
  })

  it("keeps gas out of the wallet's ETH change, and takes ETH sent with a bare stipend", async () => {
    const weth = await installWeth(chain)
    const calls = [call(weth, 'deposit()', [], 5n), call(weth, 'withdraw(uint256)', [5n])]
    const bounds: GuardBound[] = [{ kind: 'balance', asset: ETHER, holder: self, leastChange: 0n }]
    const receipt = await trial(chain, guard.wallet, wrapGuarded(self, envelopeOf(calls, bounds)))
    expect(receipt.status).toBe('success')
  })
})

describe('wrapGuarded', () => {
  it('gives a "no loss" bound one word, and leaves out bounds that cannot break', () => {
    const bounds: GuardBound[] = [
      tokenBound(token, self, 0n),
      tokenBound(token, self, -UNLIMITED),
      {
        kind: 'balance',
        asset: { standard: 'erc721', address: nft, id: 7n },
        holder: self,
        leastChange: -1n,
      },
      { kind: 'allowance', grant: { via: 'token', token, spender: PAYEE }, most: UNLIMITED },
    ]
    const { data } = wrapGuarded(self, envelopeOf([], bounds))
    const { args } = decodeFunctionData({ abi: guardedAccountAbi, data })
    expect(args.slice(3)).toEqual([[], [expect.stringMatching(new RegExp(token, 'i'))], []])
  })

  it('does not take another holder\'s "no loss" for the wallet\'s', async () => {
    expect(await outcome([transfer(1n)], [tokenBound(token, PAYEE, 0n)])).toBe('ok')
  })

  it('refuses a call to the wallet with calldata, and an ERC-1155 bound with no id', () => {
    const selfCall = envelopeOf([transfer(1n), { to: self, value: 0n, data: '0x00' }])
    expect(() => wrapGuarded(self, selfCall)).toThrow('calls[1]: targets the wallet with calldata')
    const asset = { standard: 'erc1155', address: multi } as const
    const noId = envelopeOf([], [{ kind: 'balance', asset, holder: self, leastChange: 0n }])
    expect(() => wrapGuarded(self, noId)).toThrow('needs an id')
  })
})

describe('unwrapGuarded', () => {
  it('returns what was wrapped', () => {
    const bytes = (minLength: number, maxLength: number) =>
      fc.uint8Array({ minLength, maxLength }).map((array) => toHex(array))
    const word = fc.bigInt(0n, UNLIMITED)
    const calls = fc.array(fc.record({ to: bytes(20, 20), value: word, data: bytes(0, 70) }), {
      maxLength: 4,
    })
    const property = fc.property(fc.record({ calls, digest: bytes(32, 32), deadline: word }), (content) => {
      const wrapped = wrapGuarded(self, { ...content, bounds: [tokenBound(token, self, -1n)] })
      expect(unwrapGuarded(self, wrapped)).toEqual(content)
    })
    fc.assert(property, { numRuns: 50 })
  })

  it('knows no other call, and no other encoding', () => {
    const wrapped = wrapGuarded(self, envelopeOf([transfer(1n)]))
    const dirtyAddress = wrapped.data.replace(`00${token.slice(2)}`, `01${token.slice(2)}`)
    const others = [
      `${wrapped.data}00`,
      wrapped.data.slice(0, -64),
      dirtyAddress,
      calldata('freezeSwitch()'),
      '0x',
    ]
    for (const data of others) expect(unwrapGuarded(self, { ...wrapped, data: data as Hex })).toBeUndefined()
    expect(unwrapGuarded(self, { ...wrapped, to: PAYEE })).toBeUndefined()
    expect(unwrapGuarded(self, { ...wrapped, value: 1n })).toBeUndefined()
  })
})

describe('guardGasAllowance', () => {
  const proxied = async (kind: 'transparent' | 'beacon') =>
    behindProxy(chain, await chain.deployToken('TOKEN', 18), kind)

  it.each<[string, () => Promise<[Call, GuardBound[]]>]>([
    ['a bare call', async () => [transfer(1n), []]],
    ['ETH to a new account', async () => [{ to: chain.newAddress(), value: 1n, data: '0x' }, []]],
    ['long calldata', async () => [{ to: PAYEE, value: 0n, data: `0x${'ff'.repeat(60_001)}` }, []]],
    ['a proxied token', async () => [transfer(1n), [tokenBound(await proxied('transparent'), self, -1n)]]],
    ['a token behind a beacon', async () => [transfer(1n), [tokenBound(await proxied('beacon'), self, -1n)]]],
  ])('covers what the envelope adds to %s', async (_, arrange) => {
    const [inner, bounds] = await arrange()
    const envelope = envelopeOf([inner], bounds)
    const direct = await trial(chain, guard.wallet, inner)
    const guarded = await trial(chain, guard.wallet, wrapGuarded(self, envelope))

    expect([direct.status, guarded.status]).toEqual(['success', 'success'])
    expect(guarded.gasUsed - direct.gasUsed).toBeLessThanOrEqual(guardGasAllowance(envelope))
  })
})

it('knows the code of a guard by its registries', async () => {
  const code = await chain.client.getCode({ address: guard.delegate })
  expect(guardRuntimeCode(guard.registries)).toBe(code)
  expect(guardRuntimeCode({ ...guard.registries, freezeSwitch: PAYEE })).not.toBe(code)
})

it("lets Permit2 take the key's signature, until a freeze stops both it and the wallet's calls", async () => {
  const approval = call(token, 'approve(address,uint256)', [PERMIT2, 10n])
  const send = () => sendAs(chain, guard.wallet, wrapGuarded(self, envelopeOf([approval])))
  async function draw(nonce: bigint) {
    const message = { permitted: { token, amount: 1n }, spender: STRANGER, nonce, deadline: FAR_DEADLINE }
    const signature = await guard.wallet.account.signTypedData({
      domain: { name: 'Permit2', chainId: chain.client.chain.id, verifyingContract: PERMIT2 },
      primaryType: 'PermitTransferFrom',
      types: {
        PermitTransferFrom: [
          { name: 'permitted', type: 'TokenPermissions' },
          { name: 'spender', type: 'address' },
          { name: 'nonce', type: 'uint256' },
          { name: 'deadline', type: 'uint256' },
        ],
        TokenPermissions: [
          { name: 'token', type: 'address' },
          { name: 'amount', type: 'uint256' },
        ],
      },
      message,
    })
    const args = [[[token, 1n], nonce, FAR_DEADLINE], [PAYEE, 1n], self, signature]
    const method = 'permitTransferFrom(((address,uint256),uint256,uint256),(address,uint256),address,bytes)'
    await chain.write(PERMIT2, method, args)
  }
  const id = await chain.client.snapshot()

  expect((await send()).status).toBe('success')
  await draw(0n)
  await chain.write(guard.registries.freezeSwitch, 'freeze(address,string)', [self, 'test'])
  await expect(draw(1n)).rejects.toThrow('reverted')
  expect((await send()).status).toBe('reverted')
  expect(await chain.balanceOf(token, PAYEE)).toBe(1n)
  await chain.client.revert({ id })
})
