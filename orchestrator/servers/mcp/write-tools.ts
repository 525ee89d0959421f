import { type Address, getAddress, maxUint256, toFunctionSignature } from 'viem'
import { z } from 'zod'
import {
  type Action,
  type Decision,
  encodeCall,
  expectListSchema,
  InputError,
  JSON_TEXT_FIELDS,
  NATIVE,
  type Names,
  nameField,
  parseRequest,
  parseRequestText,
  parseWholeTokens,
  resolveAddress,
  type Token,
  typedDataSchema,
} from '../../model/index.ts'
import { policyFor } from '../../policy/index.ts'
import { APPROVE, createNames, TRANSFER } from '../../protocols/index.ts'
import { currentPolicy } from '../known-policy.ts'
import { explainDecision, hashOfDecision } from '../outcome.ts'
import { callShape, findFunction } from './functions.ts'
import { actionResult, defineTool, KINDS, type Tool, type ToolCall } from './tool.ts'

const party = nameField.describe('An address, or a name from the policy.')
const amountOf = (unit: string) => z.string().max(200).describe(`In ${unit}, such as "0.5". Never rounded.`)
const idempotencyKey = z.string().optional().describe('Repeat it when you retry, and it is never done twice.')
const common = {
  expect: expectListSchema
    .optional()
    .describe('All that the wallet may lose or approve, and the least it must gain.'),
  idempotencyKey,
}
const UNLIMITED_WORDS = ['max', 'unlimited', String(maxUint256)]

/** Sends an action, with the `expect` and `idempotencyKey` among a tool's arguments. */
function send(
  { interlock, name, signal }: ToolCall,
  { expect, idempotencyKey }: Pick<Action, 'expect' | 'idempotencyKey'>,
  action: Action,
): Promise<Decision> {
  return interlock.send({ ...action, expect, idempotencyKey }, { signal, source: name })
}

const sent = (decision: Decision) => ({
  txHash: hashOfDecision(decision),
  message: explainDecision(decision),
})
const walletOf = ({ gate }: ToolCall): Address => getAddress(gate.wallet)

function ether({ gate, name }: ToolCall, text: string, field: string): bigint {
  return parseWholeTokens(createNames(gate.wallet), text, `${name}: ${field}`, {
    name: 'ETH',
    address: NATIVE,
  })
}

/** A token's decimals come from the policy, because a hostile token could answer `decimals()` with anything. */
function pinnedToken(names: Names, text: string, where: string): Token {
  const token = names.tokens.get(resolveAddress(names, text, where))
  if (token?.standard === 'erc20') return token
  throw new InputError(where, 'is not an ERC-20 token of the policy', 'get_policy lists the tokens.')
}

const transferNative = defineTool(
  KINDS.write,
  "Send the chain's own coin.",
  { to: party, amount: amountOf('ether'), ...common },
  async (args, call) => {
    const { to, amount } = args
    const decision = await send(call, args, { to, value: ether(call, amount, 'amount') })
    return actionResult(decision, {
      network: call.network,
      from: walletOf(call),
      to,
      amount,
      ...sent(decision),
    })
  },
)

const transferErc20 = defineTool(
  KINDS.write,
  'Send an ERC-20 token that the policy lists.',
  { tokenAddress: party, to: party, amount: amountOf('whole tokens'), ...common },
  async (args, call) => {
    const { tokenAddress, to, amount } = args
    const { names } = await currentPolicy(call.gate)
    const token = pinnedToken(names, tokenAddress, `${call.name}: tokenAddress`)
    const decision = await send(call, args, {
      to: token.address,
      function: toFunctionSignature(TRANSFER.abi),
      args: [
        resolveAddress(names, to, `${call.name}: to`),
        parseWholeTokens(names, amount, `${call.name}: amount`, token),
      ],
    })
    const { name: symbol, decimals } = token
    const fields = { network: call.network, tokenAddress, from: walletOf(call), to, amount, symbol, decimals }
    return actionResult(decision, { ...fields, ...sent(decision) })
  },
)

const approveTokenSpending = defineTool(
  KINDS.write,
  'Set how much of an ERC-20 token a spender may take. "0" revokes, and "max" is unlimited.',
  { tokenAddress: party, spenderAddress: party, amount: amountOf('whole tokens'), ...common },
  async (args, call) => {
    const { tokenAddress, spenderAddress: spender, amount } = args
    const { names } = await currentPolicy(call.gate)
    const where = `${call.name}: tokenAddress`
    // Nothing and everything need no decimals, so a token outside the policy can be revoked too.
    const plain = amount === '0' ? 0n : UNLIMITED_WORDS.includes(amount) ? maxUint256 : undefined
    const decision = await send(call, args, {
      to: resolveAddress(names, tokenAddress, where),
      function: toFunctionSignature(APPROVE.abi),
      args: [
        resolveAddress(names, spender, `${call.name}: spenderAddress`),
        plain ??
          parseWholeTokens(names, amount, `${call.name}: amount`, pinnedToken(names, tokenAddress, where)),
      ],
    })
    const fields = {
      network: call.network,
      tokenAddress,
      owner: walletOf(call),
      spender,
      approvalAmount: amount,
    }
    return actionResult(decision, { ...fields, ...sent(decision) })
  },
)

const writeContract = defineTool(
  KINDS.write,
  "Call a contract function. With no abiJson, the policy's rule supplies the signature.",
  { ...callShape, value: amountOf('ether').optional(), ...common },
  async (input, call) => {
    const { contractAddress, functionName, args = [], value } = input
    const { names, rules } = policyFor(await currentPolicy(call.gate), call.interlock.agent).binding
    const at = `${call.name}: `
    const to = resolveAddress(names, contractAddress, `${at}contractAddress`)
    const fn = findFunction(input, to, rules, at)
    const wei = value === undefined ? 0n : ether(call, value, 'value')
    const { stateMutability } = fn.abi
    if (stateMutability === 'view' || stateMutability === 'pure')
      throw new InputError(`${at}functionName`, 'changes nothing', 'Use read_contract.')
    // A bare signature does not say whether it is payable. Then the trace does.
    if (wei > 0n && stateMutability === 'nonpayable' && input.abiJson !== undefined)
      throw new InputError(`${at}value`, 'is given, but the function is not payable', 'Leave it out.')
    const decision = await send(call, input, {
      to,
      value: wei,
      data: encodeCall(names, to, fn, args, `${at}args`),
    })
    const { txHash, message } = sent(decision)
    return actionResult(decision, {
      network: call.network,
      contractAddress,
      function: functionName,
      args: args.length > 0 ? args : undefined,
      value,
      from: walletOf(call),
      txHash,
      abiSource: fn.abiSource,
      message,
    })
  },
)

const signMessage = defineTool(
  KINDS.write,
  'Sign text (EIP-191), such as a Sign-In with Ethereum message. For bytes, use send_action.',
  { message: z.string(), idempotencyKey },
  async (args, call) => {
    const { message } = args
    const decision = await send(call, args, { message })
    const { signature } = decision
    return actionResult(decision, {
      message,
      signature,
      signer: walletOf(call),
      messageType: 'personal_sign',
    })
  },
)

const json = z.string().describe('JSON, as a string.').register(JSON_TEXT_FIELDS)

const signTypedData = defineTool(
  KINDS.write,
  'Sign an ERC-2612 permit, a Permit2 permit or an ERC-3009 payment (EIP-712). It counts as spending.',
  { domainJson: json, typesJson: json, primaryType: z.string(), messageJson: json, ...common },
  async (args, call) => {
    const read = (key: 'domainJson' | 'typesJson' | 'messageJson'): unknown =>
      parseRequestText(args[key], `${call.name}: ${key}`)
    const given = { domain: read('domainJson'), types: read('typesJson'), message: read('messageJson') }
    const typedData = parseRequest(typedDataSchema, { ...given, primaryType: args.primaryType }, call.name)
    const decision = await send(call, args, { typedData })
    const { signature } = decision
    return actionResult(decision, { ...typedData, signature, signer: walletOf(call), messageType: 'EIP-712' })
  },
)

/** evm-mcp-server's tools that write or sign, each through the gate. */
export const WRITE_TOOLS: Record<string, Tool> = {
  transfer_native: transferNative,
  transfer_erc20: transferErc20,
  approve_token_spending: approveTokenSpending,
  write_contract: writeContract,
  sign_message: signMessage,
  sign_typed_data: signTypedData,
}
