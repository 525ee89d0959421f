import {
  type Abi,
  type AbiFunction,
  type Address,
  decodeFunctionData,
  encodeFunctionData,
  erc20Abi,
  isAddress,
  parseUnits,
  toFunctionSignature,
} from 'viem'
import { z } from 'zod'
import { STABLECOIN_LIMIT_USD } from '../../orchestrator/accounts/index.ts'
import { lowerAddress } from '../../orchestrator/base/index.ts'
import { type Call, messageOf } from '../../orchestrator/model/index.ts'
import { argumentsToSend, argumentsToSimulate } from './arguments.ts'
import { RestError } from './rest.ts'
import type { Sender } from './sender.ts'

const common = {
  chain_id: z.string(),
  gas_limit_multiplier: z.string().optional(),
  simulate: z.boolean().optional(),
  idempotency_key: z.string().trim().max(255).optional(),
}

/** The arguments of `execute_transfer`. */
export const transferSchema = z.object({
  ...common,
  to_address: z.string(),
  amount: z.string(),
  token_address: z.string().optional(),
})

/** The arguments of `execute_contract_call`. */
export const contractCallSchema = z.object({
  ...common,
  contract_address: z.string(),
  function_name: z.string(),
  function_args: z.string().optional(),
  abi: z.string().optional(),
  value: z.string().optional(),
})

/** A request that has passed the route's input checks. */
export type Write = {
  type: 'transfer' | 'contract-call'
  to: Address
  value: bigint
  /** The ABI marks the function `view` or `pure`, so nothing is sent. */
  isRead: boolean
  /** A full signature for a name makes the sponsor's encoder throw, and the write goes out directly. */
  canBeSponsored: boolean
  /** Throws on arguments that the path refuses. */
  encode(path: 'simulate' | 'send'): Call
}

/** Checks the input of `execute_transfer`. */
export async function readTransfer(args: z.infer<typeof transferSchema>, sender: Sender): Promise<Write> {
  const recipient = addressOf(args.to_address, 'recipientAddress')
  const token = args.token_address === undefined ? undefined : addressOf(args.token_address, 'tokenAddress')
  const amount = unitsOf(args.amount, token ? await decimalsOf(sender, token) : 18, 'amount')
  const transfer = encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args: [recipient, amount] })
  const call: Call = token
    ? { to: token, value: 0n, data: transfer }
    : { to: recipient, value: amount, data: '0x' }
  return { type: 'transfer', ...call, isRead: false, canBeSponsored: true, encode: () => call }
}

/** Checks the input of `execute_contract_call`. */
export function readContractCall(args: z.infer<typeof contractCallSchema>): Write {
  const to = addressOf(args.contract_address, 'contractAddress')
  const value = unitsOf(args.value ?? '0', 18, 'value')
  if (!args.abi) throw new RestError(400, 'ABI is required. The contract is not verified.', { field: 'abi' })
  const abi = listOf(args.abi, 'abi') as Abi
  const values = listOf(args.function_args ?? '[]', 'functionArgs')
  const name = args.function_name
  const first = abi.find(
    (item): item is AbiFunction =>
      item.type === 'function' && [item.name, toFunctionSignature(item)].includes(name),
  )
  if (!first) throw new RestError(400, `Function ${name} not found in ABI`, { field: 'functionName' })
  const canBeSponsored = first.name === name
  return {
    type: 'contract-call',
    to,
    value,
    isRead: ['view', 'pure'].includes(first.stateMutability),
    canBeSponsored,
    encode(path) {
      const isSent = path === 'send'
      if (isSent && value > 0n && first.stateMutability !== 'payable')
        throw new Error(`${name} is not payable`)
      const data = encodeFunctionData({
        // Given the whole ABI, the sender may pick another overload than the simulator did.
        abi: isSent && canBeSponsored ? abi : [first],
        functionName: first.name,
        args: (isSent ? argumentsToSend : argumentsToSimulate)(first.inputs, values),
      })
      return { to, value, data }
    },
  }
}

/** The refusal for a transfer or approval of a listed stablecoin above the limit, if this is one. */
export async function stablecoinExcess(
  sender: Sender,
  { to, data }: Call,
  stablecoins: readonly Address[],
): Promise<string | undefined> {
  if (!stablecoins.includes(to) || !/^0x(a9059cbb|095ea7b3)/.test(data)) return undefined
  const { functionName, args } = decodeFunctionData({ abi: erc20Abi, data })
  const amount = BigInt(args?.[1] ?? 0n)
  if (amount <= parseUnits(String(STABLECOIN_LIMIT_USD), await decimalsOf(sender, to))) return undefined
  const what = functionName === 'approve' ? 'approval' : 'transfer'
  return `Stablecoin ${what} of ${amount} base units exceeds the limit of ${STABLECOIN_LIMIT_USD} USD`
}

function decimalsOf({ client }: Sender, address: Address): Promise<number> {
  return client.readContract({ address, abi: erc20Abi, functionName: 'decimals' })
}

function addressOf(text: string, field: string): Address {
  if (!isAddress(text)) throw new RestError(400, 'Invalid address', { field })
  return lowerAddress(text)
}

function unitsOf(text: string, decimals: number, field: string): bigint {
  const match = /^\d+(?:\.(\d+))?$/.exec(text)
  if (!match || (match[1] ?? '').length > decimals) throw new RestError(400, 'Invalid amount', { field })
  return parseUnits(text, decimals)
}

function listOf(text: string, field: string): unknown[] {
  try {
    return z.array(z.unknown()).parse(JSON.parse(text))
  } catch (error) {
    throw new RestError(400, 'Expected a JSON array', { field, details: messageOf(error) })
  }
}
