import {
  type Address,
  domainSeparator,
  erc20Abi,
  type Hex,
  parseEventLogs,
  parseSignature,
  toHex,
  zeroAddress,
} from 'viem'
import { afterAll, expect, it, onTestFinished } from 'vitest'
import { sandboxWethAbi } from '../../../generated/contracts.ts'
import { createRpc } from '../../../orchestrator/chain/index.ts'
import { PERMIT2 } from '../../../orchestrator/model/index.ts'
import { placeBaseContracts, usdcOn, WETH } from '../../../sandbox/base-contracts.ts'
import { createCheats } from '../../../sandbox/cheats.ts'
import { STRANGER, startChain, type TestChain } from '../../support/chain.ts'

async function likeBase(chainId: number): Promise<TestChain> {
  const started = await startChain({ chainId })
  const rpc = createRpc({ urls: [started.url] })
  await placeBaseContracts(createCheats(rpc), chainId).finally(rpc.close)
  return started
}

const chain = await likeBase(84532)
afterAll(chain.stop)
const usdc = usdcOn(84532)
const domain = { name: 'USDC', version: '2', chainId: 84532, verifyingContract: usdc }
const fields = (text: string) =>
  text
    .split(',')
    .map((field) => ({ type: field.split(' ')[0] as string, name: field.split(' ')[1] as string }))

it.each([
  [8453, '0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913', 'USD Coin'],
  [84532, '0x036CbD53842c5426634e7929541eC2318f3dCF7e', 'USDC'],
  [31337, '0x036CbD53842c5426634e7929541eC2318f3dCF7e', 'USDC'],
] as const)(
  'on chain %i, USDC and Permit2 have their signing domains, and Multicall3 reads them',
  async (chainId, address, name) => {
    const { client, read, stop } = await likeBase(chainId)
    onTestFinished(stop)
    const contracts = (['name', 'symbol', 'decimals'] as const).map((functionName) => ({
      address,
      abi: erc20Abi,
      functionName,
    }))
    const multicallAddress = '0xcA11bde05977b3631167028862bE2a173976CA11'
    expect(await client.multicall({ contracts, multicallAddress, allowFailure: false })).toEqual([
      name,
      'USDC',
      6,
    ])
    expect(await read(address, 'version() returns (string)')).toBe('2')
    const separatorOf = (at: Address) => read<Hex>(at, 'DOMAIN_SEPARATOR() returns (bytes32)')
    expect([await separatorOf(address), await separatorOf(PERMIT2)]).toEqual([
      domainSeparator({ domain: { name, version: '2', chainId, verifyingContract: address } }),
      domainSeparator({ domain: { name: 'Permit2', chainId, verifyingContract: PERMIT2 } }),
    ])
  },
)

it.each(['bytes', 'uint8,bytes32,bytes32'])(
  "USDC takes each signature once, and only its holder's, as %s",
  async (form) => {
    const [holder, thief] = [await chain.newAccount(), await chain.newAccount()]
    await chain.write(usdc, 'mint(address,uint256)', [holder.address, 100n])
    const payment =
      'address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce'
    const [never, nonce] = [2n ** 40n, (n: number) => toHex(n, { size: 32 })]
    const messages: [string, string, unknown[]][] = [
      ['TransferWithAuthorization', payment, [holder.address, thief.address, 1n, 0n, never, nonce(1)]],
      ['ReceiveWithAuthorization', payment, [holder.address, STRANGER, 2n, 0n, never, nonce(2)]],
      ['CancelAuthorization', 'address authorizer,bytes32 nonce', [holder.address, nonce(3)]],
      [
        'Permit',
        'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline',
        [holder.address, STRANGER, 4n, 0n, never],
      ],
    ]
    for (const [primaryType, text, values] of messages) {
      const types = fields(text)
      const message = Object.fromEntries(types.map(({ name }, at) => [name, values[at]]))
      const passed = types.filter(({ name }) => primaryType !== 'Permit' || name !== 'nonce')
      const signature = `${primaryType.replace(/./, (first) => first.toLowerCase())}(${passed.map(({ type }) => type)},${form})`
      const submitAs = async ({ account }: typeof holder) => {
        const signed = await account.signTypedData({
          domain,
          types: { [primaryType]: types },
          primaryType,
          message,
        })
        const { v, r, s } = parseSignature(signed)
        return chain.write(usdc, signature, [
          ...passed.map(({ name }) => message[name]),
          ...(form === 'bytes' ? [signed] : [v, r, s]),
        ])
      }
      await expect(submitAs(thief)).rejects.toThrow('revert')
      await submitAs(holder)
      await expect(submitAs(holder)).rejects.toThrow('revert')
    }
    expect([
      await chain.balanceOf(usdc, holder.address),
      await chain.allowance(usdc, holder.address, STRANGER),
    ]).toEqual([97n, 4n])
    expect(
      await chain.read(usdc, 'authorizationState(address,bytes32) returns (bool)', [
        holder.address,
        nonce(3),
      ]),
    ).toBe(true)
  },
)

it('WETH logs no transfer for wrapping, and keeps to balances and allowances', async () => {
  const { address: from } = await chain.newAccount()
  const receipts = [
    await chain.pay(WETH, 10n, { from }),
    await chain.write(WETH, 'withdraw(uint256)', [3n], { from }),
  ]
  const logs = parseEventLogs({ abi: sandboxWethAbi, logs: receipts.flatMap((receipt) => receipt.logs) })
  expect(logs.map(({ eventName }) => eventName)).toEqual(['Deposit', 'Withdrawal'])
  await chain.write(WETH, 'approve(address,uint256)', [STRANGER, 3n], { from })
  const draw = () => chain.write(WETH, 'transferFrom(address,address,uint256)', [from, zeroAddress, 2n])
  await draw()
  await expect(draw()).rejects.toThrow('revert')
  await expect(chain.write(WETH, 'withdraw(uint256)', [6n], { from })).rejects.toThrow('revert')
  expect([await chain.balanceOf(WETH, from), await chain.balanceOf('ETH', WETH)]).toEqual([5n, 7n])
})
