import { type AbiParameter, decodeAbiParameters, formatUnits, getAddress } from 'viem'
import { z } from 'zod'
import { printable, stringify, wireBytes } from '../../base/index.ts'
import { describeRevert, RpcError } from '../../chain/index.ts'
import { type Gate, readForCaller } from '../../gate/index.ts'
import {
  createEncodingRoom,
  type EncodingRoom,
  encodeCall,
  encodedSize,
  formatAmount,
  InputError,
  messageOf,
  type Names,
  nameField,
  Refusal,
  resolveAddress,
} from '../../model/index.ts'
import { createNames, NFT_READS } from '../../protocols/index.ts'
import { currentPolicy } from '../known-policy.ts'
import { type CallArguments, callShape, findFunction } from './functions.ts'
import { defineTool, KINDS, readResult, type Tool, type ToolCall, UNTRUSTED } from './tool.ts'

/** The longest text that a contract can put before a model in one value. */
const MAX_TEXT = 1_000
const MAX_RETURN_BYTES = 32_768
const MAX_RESULT_LENGTH = 8 * MAX_RETURN_BYTES
const MAX_CALLS = 100

/** The policy's names. Reads also work before any policy is anchored, by address. */
export function readNames(gate: Gate): Promise<Names> {
  return currentPolicy(gate).then(
    ({ names }) => names,
    () => createNames(gate.wallet),
  )
}

/** Outputs as one string: a single value plainly, and anything else as JSON. */
function spell(values: readonly unknown[]): string {
  const value = values.length === 1 ? values[0] : values
  const bound = (text: string): string => (/^0x[0-9a-f]*$/i.test(text) ? text : printable(text, MAX_TEXT))
  if (typeof value !== 'object') return bound(String(value))
  return stringify(JSON.parse(stringify(value), (_, item) => (typeof item === 'string' ? bound(item) : item)))
}

function decode(outputs: readonly AbiParameter[], data: `0x${string}`): string {
  const tooLarge = (): never => {
    throw new Refusal(
      'RESULT_TOO_LARGE',
      `what the contract returned comes to more than ${MAX_RETURN_BYTES} bytes`,
    )
  }
  if (data.length > 2 + 2 * MAX_RETURN_BYTES) tooLarge()
  const values = decodeValues(outputs, data)
  // Offsets can share one value, and every tuple repeats its members' names.
  if (encodedSize(outputs, values, MAX_RETURN_BYTES) > MAX_RETURN_BYTES) tooLarge()
  const text = spell(values)
  return text.length > MAX_RESULT_LENGTH ? tooLarge() : text
}

function decodeValues(outputs: readonly AbiParameter[], data: `0x${string}`): readonly unknown[] {
  try {
    return decodeAbiParameters(outputs, data)
  } catch {
    const why =
      data === '0x' ? 'nothing: is there a contract at this address?' : 'data that does not fit the ABI'
    throw new Refusal('BAD_RETURN', `the call returned ${why}`)
  }
}

/** One `eth_call`. A contract's request for an off-chain lookup is a revert like any other. */
async function read(gate: Gate, names: Names, input: CallArguments, at: string, room?: EncodingRoom) {
  const to = resolveAddress(names, input.contractAddress, `${at}contractAddress`)
  const fn = findFunction(input, to, [], at)
  if (fn.abi.outputs.length === 0)
    throw new InputError(`${at}functionName`, 'has no outputs', 'End the signature like "returns (uint256)".')
  const params = [{ to, data: encodeCall(names, to, fn, input.args ?? [], `${at}args`, room) }, 'latest']
  const data = await readForCaller(gate, () =>
    gate.rpc.request('eth_call', params, wireBytes, { alone: true }),
  ).catch((error) => {
    if (!(error instanceof RpcError && error.kind === 'rejected')) throw error
    const reason = describeRevert(error.data, error.nodeMessage)
    throw new Refusal('REVERTED', `the call reverted: ${reason}`, { hint: UNTRUSTED })
  })
  return { result: decode(fn.abi.outputs, data), abiSource: fn.abiSource }
}

/** Gives a way to ask one contract for single values. */
async function open({ gate, name }: ToolCall, contractAddress: string) {
  const names = await readNames(gate)
  const ask = async (functionName: string, ...args: unknown[]): Promise<string> =>
    (await read(gate, names, { contractAddress, functionName, args }, `${name}: `)).result
  return { ask, names, token: names.tokens.get(resolveAddress(names, contractAddress, name)) }
}

const getTokenBalance = defineTool(
  KINDS.read,
  "An address's balance of an ERC-20 token.",
  { address: nameField, tokenAddress: nameField },
  async ({ address, tokenAddress }, call) => {
    const { ask, token } = await open(call, tokenAddress)
    const [raw, symbol, places] = await Promise.all([
      ask('balanceOf', address),
      token?.name ?? ask('symbol'),
      token?.decimals ?? ask('decimals'),
    ])
    const decimals = Number(places)
    if (decimals > 255) throw new Refusal('BAD_RETURN', "the token's decimals() is not a uint8")
    const balance = {
      raw,
      formatted: formatUnits(BigInt(raw), decimals),
      symbol: symbol.slice(0, 64),
      decimals,
    }
    return readResult({
      network: call.network,
      tokenAddress,
      address,
      balance,
      notice: token ? undefined : UNTRUSTED,
    })
  },
)

const getAllowance = defineTool(
  KINDS.read,
  'How much of an ERC-20 token a spender may take, in base units. The owner is the wallet unless given.',
  { tokenAddress: nameField, spenderAddress: nameField, ownerAddress: nameField.optional() },
  async ({ tokenAddress, spenderAddress, ownerAddress }, call) => {
    const owner = ownerAddress ?? getAddress(call.gate.wallet)
    const { ask, token, names } = await open(call, tokenAddress)
    const allowance = await ask('allowance', owner, spenderAddress)
    const inWhole = token
      ? ` For approve_token_spending, that is "${formatAmount(names, token.address, BigInt(allowance))}".`
      : ''
    const message =
      allowance === '0' ? 'The spender may take nothing.' : `The allowance is in base units.${inWhole}`
    return readResult({ network: call.network, tokenAddress, owner, spenderAddress, allowance, message })
  },
)

const readContract = defineTool(
  KINDS.read,
  'Call a view function. Those of ERC-20 need no ABI. Several outputs, or a struct, come as JSON text.',
  callShape,
  async (input, { gate, name }) => {
    const { contractAddress, functionName, args } = input
    const answer = await read(gate, await readNames(gate), input, `${name}: `)
    const echo = { contractAddress, function: functionName, args: args?.length ? args : undefined }
    return readResult({ ...echo, ...answer, notice: UNTRUSTED })
  },
)

const multicall = defineTool(
  KINDS.read,
  'Several read_contract calls at once.',
  { calls: z.array(z.strictObject(callShape)).min(1).max(MAX_CALLS), allowFailure: z.boolean().optional() },
  async ({ calls, allowFailure = true }, { gate, name, network }) => {
    const names = await readNames(gate)
    const room = createEncodingRoom()
    const results = await Promise.all(
      calls.map(async (input, index) => {
        const { abiJson: _, ...echo } = input
        try {
          const { result } = await read(gate, names, input, `${name}: calls[${index}].`, room)
          return { ...echo, result, status: 'success' }
        } catch (error) {
          if (!allowFailure) throw error
          return { ...echo, error: messageOf(error), status: 'failure' }
        }
      }),
    )
    const successfulCalls = results.filter(({ status }) => status === 'success').length
    const counts = { totalCalls: calls.length, successfulCalls, failedCalls: calls.length - successfulCalls }
    return readResult({ network, ...counts, results, notice: UNTRUSTED })
  },
)

const getNftInfo = defineTool(
  KINDS.read,
  "An ERC-721 token's collection name, symbol and URI.",
  { contractAddress: nameField, tokenId: z.string() },
  async ({ contractAddress: contract, tokenId }, call) => {
    const { ask } = await open(call, contract)
    const [name, symbol, tokenURI] = await Promise.all([
      ask('name'),
      ask('symbol'),
      ask(NFT_READS.tokenURI, tokenId),
    ])
    return readResult({ network: call.network, contract, tokenId, name, symbol, tokenURI, notice: UNTRUSTED })
  },
)

const getErc1155Balance = defineTool(
  KINDS.read,
  "An address's balance of an ERC-1155 token.",
  { contractAddress: nameField, tokenId: z.string(), address: nameField },
  async ({ contractAddress: contract, tokenId, address: owner }, call) => {
    const { ask } = await open(call, contract)
    const balance = await ask(NFT_READS.balanceOfId, owner, tokenId)
    return readResult({ network: call.network, contract, tokenId, owner, balance })
  },
)

/** evm-mcp-server's tools that read contracts. */
export const CONTRACT_TOOLS: Record<string, Tool> = {
  get_token_balance: getTokenBalance,
  get_allowance: getAllowance,
  read_contract: readContract,
  multicall,
  get_nft_info: getNftInfo,
  get_erc1155_balance: getErc1155Balance,
}
