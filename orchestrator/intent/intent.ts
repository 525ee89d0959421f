import type { Address, Hex } from 'viem'
import { InputError } from '../base/errors.ts'
import { digestOf } from '../base/json.ts'
import type { CallInput, ParsedAction } from './action.ts'
import { parseAmount } from './amounts.ts'
import { encodeCall } from './arguments.ts'
import { NATIVE } from './assets.ts'
import type { Call } from './call.ts'
import { type Bound, resolveBounds } from './declaration.ts'
import { parseFunction } from './functions.ts'
import { type Names, resolveAddress } from './names.ts'

/** Exactly what would be signed, apart from gas, fees and nonce. It never changes once made. */
export type Intent = {
  readonly kind: 'calls'
  readonly chainId: number
  readonly from: Address
  readonly calls: readonly Call[]
  readonly hash: Hex
}

/** An intent, with what its caller says it does. */
export type Proposal = { intent: Intent; declared?: Bound[] }

/** Makes an intent of calls. Its hash is the SHA-256 of the other fields in RFC 8785 form. */
export function callsIntent(chainId: number, from: Address, calls: readonly Call[]): Intent {
  const frozen = Object.freeze(calls.map(({ to, value, data }) => Object.freeze({ to, value, data })))
  const body = { kind: 'calls', chainId, from, calls: frozen } as const
  return Object.freeze({ ...body, hash: digestOf(body) })
}

/** Resolves an action's names, units and arguments. `chainId` is used if the action gives none. */
export function propose(names: Names, chainId: number, action: ParsedAction, source: string): Proposal {
  const calls =
    'calls' in action
      ? action.calls.map((call, index) => resolveCall(names, call, `${source}: calls[${index}].`))
      : [resolveCall(names, action, `${source}: `)]
  return {
    intent: callsIntent(action.chainId ?? chainId, names.wallet, calls),
    declared: action.expect && resolveBounds(names, action.expect, `${source}: expect`),
  }
}

function resolveCall(names: Names, call: CallInput, at: string): Call {
  const to = resolveAddress(names, call.to, `${at}to`)
  const value = call.value === undefined ? 0n : parseAmount(names, call.value, `${at}value`, NATIVE)
  if (call.function === undefined) {
    if (call.args) throw new InputError(`${at}args`, 'needs "function", the signature to encode them with')
    return { to, value, data: call.data ?? '0x' }
  }
  if (call.data !== undefined)
    throw new InputError(
      `${at}data`,
      'cannot stand beside "function"',
      'Give "data", or "function" with "args".',
    )
  const fn = parseFunction(call.function, `${at}function`)
  return { to, value, data: encodeCall(names, to, fn, call.args ?? [], `${at}args`) }
}
