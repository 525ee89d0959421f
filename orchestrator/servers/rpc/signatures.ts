import type { Hex } from 'viem'
import { z } from 'zod'
import {
  type Action,
  addressField,
  isHexBytes,
  parseInput,
  parseRequest,
  parseRequestText,
  typedDataSchema,
} from '../../model/index.ts'
import { decisionError } from './errors.ts'
import { assertOwnAccount, type Method, type RpcCall, sendAction } from './method.ts'

async function sign(call: RpcCall, account: unknown, action: Action): Promise<Hex> {
  assertOwnAccount(call.gate, parseInput(addressField, account, `${call.method}: the account`))
  const decision = await sendAction(call, action)
  if (!decision.signature) throw decisionError(decision)
  return decision.signature
}

/** `personal_sign`. As in wallets, hex is taken for bytes and anything else for text. */
export const personalSign: Method = (call) => {
  const text = parseInput(z.string(), call.params[0], `${call.method}: the message`)
  return sign(call, call.params[1], { message: isHexBytes(text) ? { raw: text } : text })
}

/** `eth_signTypedData_v4`, with the typed data as an object or as JSON text. */
export const signTypedData: Method = (call) => {
  const [account, given] = call.params
  const where = `${call.method}: the typed data`
  const document = typeof given === 'string' ? parseRequestText(given, where) : given
  return sign(call, account, { typedData: parseRequest(typedDataSchema, document, where) })
}
