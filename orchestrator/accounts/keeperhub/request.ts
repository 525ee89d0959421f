import {
  type AbiFunction,
  type AbiParameter,
  decodeFunctionData,
  encodeFunctionData,
  formatEther,
  parseEther,
} from 'viem'
import { z } from 'zod'
import { type Json, lowerAddress } from '../../base/index.ts'
import { type Call, isBuilderCode, messageOf, type Order, Refusal } from '../../model/index.ts'

const requestSchema = z.discriminatedUnion('tool', [
  z.strictObject({
    tool: z.literal('execute_transfer'),
    args: z.strictObject({ chain_id: z.string(), to_address: z.string(), amount: z.string() }),
  }),
  z.strictObject({
    tool: z.literal('execute_contract_call'),
    args: z.strictObject({
      chain_id: z.string(),
      contract_address: z.string(),
      function_name: z.string(),
      function_args: z.string(),
      abi: z.string(),
      value: z.string().optional(),
    }),
  }),
])

/** A KeeperHub tool and its arguments, less `simulate` and `idempotency_key`. */
export type ToolRequest = z.infer<typeof requestSchema>

/**
 * Spells an order in the one form on which KeeperHub's simulator, sponsored sender and direct sender agree.
 * Throws a `Refusal` unless that form encodes back to the order's bytes.
 */
export function toRequest({ chainId, call, abi }: Pick<Order, 'chainId' | 'call' | 'abi'>): ToolRequest {
  const chain_id = String(chainId)
  if (call.data === '0x') {
    return {
      tool: 'execute_transfer',
      args: { chain_id, to_address: call.to, amount: formatEther(call.value) },
    }
  }
  assertNoBuilderCode(call.data)
  if (!abi) {
    throw inexpressible('no ABI is known for the calldata', 'Name the "function" in the rule that allows it.')
  }
  try {
    const request: ToolRequest = {
      tool: 'execute_contract_call',
      args: { chain_id, contract_address: call.to, ...spellCall(call, abi) },
    }
    const { data } = fromRequest(request).call
    assertNoBuilderCode(`0x${call.data.slice(data.length)}`)
    if (data !== call.data) {
      throw inexpressible('the calldata has extra bytes or is not the standard encoding of its arguments')
    }
    return request
  } catch (error) {
    throw error instanceof Refusal ? error : inexpressible(messageOf(error))
  }
}

/** The call that KeeperHub would make of a request. */
export function fromRequest({ tool, args }: ToolRequest): { chainId: number; call: Call } {
  const chainId = Number(args.chain_id)
  if (tool === 'execute_transfer') {
    return {
      chainId,
      call: { to: lowerAddress(args.to_address), value: parseEther(args.amount), data: '0x' },
    }
  }
  const data = encodeFunctionData({
    abi: JSON.parse(args.abi) as AbiFunction[],
    functionName: args.function_name,
    args: JSON.parse(args.function_args),
  })
  return {
    chainId,
    call: { to: lowerAddress(args.contract_address), value: parseEther(args.value ?? '0'), data },
  }
}

/** Reads back the request that an attempt stores. */
export function parseRequest(payload: string): ToolRequest {
  return requestSchema.parse(JSON.parse(payload))
}

function spellCall(call: Call, { name, inputs }: AbiFunction) {
  // KeeperHub sends nothing for a view, and no value unless payable. The selector covers neither.
  const stateMutability = call.value > 0n ? 'payable' : 'nonpayable'
  const only: AbiFunction = { type: 'function', name, stateMutability, inputs: renamed(inputs), outputs: [] }
  const { args = [] } = decodeFunctionData({ abi: [only], data: call.data })
  if (args.at(-1) === '') throw inexpressible('KeeperHub drops a last argument that is the empty string')
  return {
    function_name: name,
    function_args: JSON.stringify(only.inputs.map((input, index) => spellValue(input, args[index]))),
    abi: JSON.stringify([only]),
    ...(call.value > 0n && { value: formatEther(call.value) }),
  }
}

// Tuples travel as objects, so a missing, repeated or special name (`length`, `__proto__`) would lose a value.
function renamed(parameters: readonly AbiParameter[]): AbiParameter[] {
  return parameters.map((parameter, index) => {
    const { type } = parameter
    const components = 'components' in parameter ? renamed(parameter.components) : undefined
    if (components?.length === 0 || type.includes('[0]')) {
      throw inexpressible('encoders disagree on empty tuples and arrays of fixed length zero')
    }
    return { name: `arg${index}`, type, ...(components && { components }) }
  })
}

function spellValue(parameter: AbiParameter, value: unknown): Json {
  if (Array.isArray(value)) return value.map((item) => spellValue(parameter, item))
  if (!('components' in parameter)) return typeof value === 'boolean' ? value : String(value)
  const fields = value as Record<string, unknown>
  return Object.fromEntries(
    parameter.components.map((field) => [field.name, spellValue(field, fields[String(field.name)])]),
  )
}

function assertNoBuilderCode(suffix: string): void {
  if (isBuilderCode(suffix))
    throw inexpressible('it cannot add a builder code', 'Send it without one, or use the local executor.')
}

function inexpressible(reason: string, hint = 'The local executor sends any calldata.'): Refusal {
  return new Refusal('NOT_EXPRESSIBLE', `KeeperHub takes arguments, not raw calldata: ${reason}`, { hint })
}
