import { toHex } from 'viem'
import { z } from 'zod'
import { assertNotFrozen, type Gate } from '../../gate/index.ts'
import { findWalletState } from '../../ledger/index.ts'
import {
  addressField,
  bytesField,
  type Call,
  expectListSchema,
  InputError,
  parseRequest,
  Refusal,
} from '../../model/index.ts'
import { matchCall, policyFor } from '../../policy/index.ts'
import { lastSeenPolicy } from '../known-policy.ts'
import { hashOfDecision } from '../outcome.ts'
import { decisionError } from './errors.ts'
import { askNode, assertOwnAccount, type Method, quantityField, sendAction } from './method.ts'

/** The estimate for a call that is not put to the node. No transaction is ever signed with it. */
const NOMINAL_GAS = 1_000_000

const ignored = z.unknown().optional()
const refused = (why: string) =>
  z
    .unknown()
    .refine((value) => value == null || (Array.isArray(value) && value.length === 0), why)
    .optional()

/** The target of a call. Without one, a transaction would create a contract. */
export const targetField: typeof addressField = z
  .custom<string>((to) => Boolean(to), 'is missing: Interlock does not create contracts')
  .pipe(addressField)

const transactionSchema = z.strictObject({
  from: addressField.nullish(),
  to: targetField,
  value: quantityField.nullish(),
  data: bytesField.nullish(),
  input: bytesField.nullish(),
  chainId: quantityField.nullish(),
  expect: expectListSchema.optional(),
  idempotencyKey: z.string().optional(),
  // Libraries fill these in unasked. The gate sets its own.
  gas: ignored,
  gasLimit: ignored,
  gasPrice: ignored,
  maxFeePerGas: ignored,
  maxPriorityFeePerGas: ignored,
  nonce: ignored,
  type: ignored,
  accessList: ignored,
  authorizationList: refused('is refused: only the owner may delegate the wallet'),
  blobs: refused('is refused: Interlock sends no blobs'),
  blobVersionedHashes: refused('is refused: Interlock sends no blobs'),
})

function callOf({ to, value, data, input }: z.output<typeof transactionSchema>, method: string): Call {
  if (data && input && data !== input)
    throw new InputError(`${method}: input`, 'differs from "data"', 'Give one of the two.')
  return { to, value: value ?? 0n, data: data ?? input ?? '0x' }
}

/** `eth_sendTransaction`. As from a node, a transaction that is pending or reverted gives its hash. */
export const sendTransaction: Method = async (call) => {
  const transaction = parseRequest(transactionSchema, call.params[0], call.method)
  const { from, chainId, expect, idempotencyKey } = transaction
  assertOwnAccount(call.gate, from)
  const decision = await sendAction(call, {
    ...callOf(transaction, call.method),
    chainId: chainId == null ? undefined : Number(chainId),
    expect,
    idempotencyKey,
  })
  const hash = hashOfDecision(decision)
  if (!hash) throw decisionError(decision)
  return hash
}

/**
 * `eth_estimateGas`. Libraries ask it before they send, and give up on an error without showing it. So the
 * wallet's own calls always get a figure, and the send that follows gets the gate's reason.
 */
export const estimateGas: Method = async (call) => {
  const { gate, method, params } = call
  const { from } = parseRequest(z.looseObject({ from: addressField.nullish() }), params[0], method)
  if (from != null && from !== gate.wallet) return askNode(call)
  try {
    const { to, value, data } = callOf(parseRequest(transactionSchema, params[0], method), method)
    if (await mayShowNode(gate, { to, value, data }, call.interlock.agent))
      return await askNode({
        ...call,
        params: [{ from: gate.wallet, to, value: toHex(value), data }, ...params.slice(1)],
      })
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof InputError)) throw error
  }
  return toHex(NOMINAL_GAS)
}

/** Throws a `Refusal` for a call that the store's freeze or the policy stops, so that the node never sees it. */
async function mayShowNode(gate: Gate, call: Call, agent: string | undefined): Promise<boolean> {
  assertNotFrozen(await gate.ledger.read(findWalletState))
  const policy = await lastSeenPolicy(gate)
  return policy !== undefined && matchCall(policyFor(policy, agent).allowing, call).rules.length > 0
}
