import { type Address, encodeDeployData, getAddress, parseUnits, toHex } from 'viem'
import { z } from 'zod'
import { sandboxTokenAbi, sandboxTokenBytecode } from '../generated/contracts.ts'
import { lowerAddress, wireBytes, wireWord } from '../orchestrator/base/index.ts'
import type { Action, Token } from '../orchestrator/model/index.ts'
import { PERMIT2 } from '../orchestrator/model/index.ts'
import { DEV_APPROVER } from '../orchestrator/owner/index.ts'
import { BASE_SEPOLIA, type PolicyFiles, SEPOLIA_USDC } from '../orchestrator/workspace/index.ts'
import { WETH } from './base-contracts.ts'
import type { Cheats } from './cheats.ts'

/** The sandbox's token stands at USDC's address, so that a policy written here carries over to Base Sepolia. */
export const USDC: Address = lowerAddress(SEPOLIA_USDC.address)

/** The addresses that the sandbox's policy names. Nobody has their keys. */
export const PARTIES = {
  treasury: '0x1000000000000000000000000000000000000001',
  exchange: '0x2000000000000000000000000000000000000002',
  lender: '0x3000000000000000000000000000000000000003',
  bridge: '0x4000000000000000000000000000000000000004',
} as const satisfies Record<string, Address>

/** An address that no rule names. */
export const STRANGER: Address = getAddress('0xbad0000000000000000000000000000000000bad')

type Listed = Pick<Token, 'name' | 'address' | 'decimals'>

/** The slots in which a test token keeps its name and symbol. */
const TEXT_SLOTS = [3, 4]

/** The sandbox's rules, with any further recipients of ETH. */
export function sandboxPolicy(
  alsoPay: Address[] = [],
  { chainId, usdc } = { chainId: BASE_SEPOLIA, usdc: SEPOLIA_USDC.address },
): PolicyFiles {
  return {
    policy: {
      version: 1,
      chainId,
      tokens: { USDC: { ...SEPOLIA_USDC, address: usdc } },
      addresses: PARTIES,
      rules: [
        { name: 'pay-eth', to: ['treasury', 'self', ...alsoPay], maxValue: '0.01 ETH' },
        {
          name: 'pay-usdc',
          to: ['USDC'],
          function: 'transfer(address to, uint256 amount)',
          args: { to: { in: ['treasury'] }, amount: { max: '100 USDC' } },
        },
        {
          name: 'approve',
          to: ['USDC'],
          function: 'approve(address spender, uint256 amount)',
          args: { spender: { in: ['exchange', 'lender', 'bridge'] }, amount: { max: '100 USDC' } },
        },
        { name: 'revoke', revokes: true },
      ],
    },
    invariants: {
      version: 1,
      allowances: [{ token: 'USDC', perSpender: '3 USDC', aggregate: '5 USDC' }],
      outflows: [
        { asset: 'ETH', max: '0.001 ETH', window: '24h' },
        { asset: 'USDC', max: '500 USDC', window: '7d' },
      ],
    },
  }
}

/** Whom the sample paid API has its callers pay. */
export const API: Address = '0x5000000000000000000000000000000000000005'

/** Whom the sandbox pays only once a person has approved. */
const VENDOR: Address = '0x6000000000000000000000000000000000000006'

/** The sandbox's rules, those that it takes to pay the sample API in every form, and one that an `approver` decides. */
export function devPolicy(approver?: Address): PolicyFiles {
  const { policy, invariants } = sandboxPolicy() as PolicyFiles & { policy: { rules: object[] } }
  const payment = {
    sign: 'payment',
    token: 'USDC',
    to: ['api'],
    max: '0.05 USDC',
    maxLifetime: '10m',
  }
  const rules = [
    ...policy.rules,
    { name: 'x402', ...payment, hosts: ['127.0.0.1'] },
    {
      name: 'permit2',
      to: ['USDC'],
      function: 'approve(address spender, uint256 amount)',
      args: { spender: { in: [getAddress(PERMIT2)] }, amount: { max: '3 USDC' } },
    },
  ]
  const addresses = { ...PARTIES, api: API, ...(approver && { vendor: VENDOR, [DEV_APPROVER]: approver }) }
  if (approver)
    rules.push({
      name: 'pay-vendor',
      to: ['USDC'],
      function: 'transfer(address to, uint256 amount)',
      args: { to: { in: ['vendor'] }, amount: { max: '100 USDC' } },
      approval: { approvers: [DEV_APPROVER] },
    })
  return { policy: { ...policy, addresses, rules }, invariants }
}

/** A transfer of the sandbox's token. */
export function payUsdc(to: string, amount: string): Action {
  return { to: 'USDC', function: 'transfer(address,uint256)', args: [to, amount] }
}

/** An action that sets an allowance of the sandbox's token. */
export function approveUsdc(spender: string, amount: string): Action {
  return { to: 'USDC', function: 'approve(address,uint256)', args: [spender, amount] }
}

/** Gives the wallet whole tokens. An address that has no token yet gets a test token. */
export async function stockToken(
  cheats: Cheats,
  wallet: Address,
  whole: string,
  token: Listed = { name: 'USDC', address: USDC, decimals: SEPOLIA_USDC.decimals },
): Promise<void> {
  const { address } = token
  const amount = parseUnits(whole, token.decimals)
  if (address === WETH) {
    await cheats.setBalance(wallet, (await cheats.balanceOf(wallet)) + amount)
    return cheats.callAs(wallet, WETH, 'deposit()', [], amount)
  }
  if ((await cheats.rpc.request('eth_getCode', [address, 'latest'], wireBytes)) === '0x')
    await placeTestToken(cheats, wallet, token)
  await cheats.callAs(wallet, address, 'mint(address,uint256)', [wallet, amount])
}

async function placeTestToken(
  cheats: Cheats,
  payer: Address,
  { name, address, decimals }: Listed,
): Promise<void> {
  const { rpc } = cheats
  const creation = { abi: sandboxTokenAbi, bytecode: sandboxTokenBytecode }
  const model = await cheats.deployAs(payer, encodeDeployData({ ...creation, args: [name, name, decimals] }))
  const code = await rpc.request('eth_getCode', [model, 'latest'], wireBytes)
  await rpc.request('anvil_setCode', [address, code], z.unknown())
  for (const slot of TEXT_SLOTS.map((index) => toHex(index))) {
    const word = await rpc.request('eth_getStorageAt', [model, slot, 'latest'], wireWord)
    await rpc.request('anvil_setStorageAt', [address, slot, word], z.unknown())
  }
}
