import { type Address, type Hex, toHex } from 'viem'
import { digestOf } from '../../base/index.ts'
import { InputError } from '../errors.ts'
import type { CallInput, ParsedAction, SafetyContext } from './action.ts'
import { parseAmount } from './amounts.ts'
import { encodeCall } from './arguments.ts'
import { NATIVE } from './assets.ts'
import type { Call } from './call.ts'
import { type Bound, resolveBounds } from './declaration.ts'
import { createEncodingRoom, type EncodingRoom } from './encoded-size.ts'
import { parseFunction } from './functions.ts'
import { type Names, resolveAddress } from './names.ts'
import { chainOf, readTypedData, type TypedData } from './typed-data.ts'
import type { Use } from './use.ts'

/** What an intent is, besides its chain and its wallet. Only transactions have calls. */
export type IntentBody =
  | { kind: 'calls'; calls: readonly Call[] }
  /** Points the wallet at an EIP-7702 delegate, in an otherwise empty transaction. */
  | { kind: 'delegation'; calls: readonly Call[]; delegate: Address }
  /** `uses` is unset if the types are unknown. `owner` is the account that the message names as the payer. */
  | { kind: 'typedData'; calls: readonly []; typedData: TypedData; uses?: Use[]; owner?: Address }
  | { kind: 'message'; calls: readonly []; message: Hex }

/** Exactly what would be signed, apart from gas, fees and nonce. It never changes once made. */
export type Intent = Readonly<IntentBody & { chainId: number; from: Address; hash: Hex }>

/** An intent, with what its caller says of it. */
export type Proposal = { intent: Intent; declared?: Bound[]; safetyContext?: SafetyContext }

function freezeDeep<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(freezeDeep)
  return value
}

/** Makes an intent. Its hash is the SHA-256 of the other fields in RFC 8785 form. */
function createIntent(chainId: number, from: Address, body: IntentBody): Intent {
  const fields = { ...structuredClone(body), chainId, from }
  return freezeDeep({ ...fields, hash: digestOf(fields) })
}

/** An intent's hash, worked out again from what it holds. */
export function hashOf({ hash: _, ...fields }: Intent): Hex {
  return digestOf(fields)
}

/** Makes an intent of calls or, with `delegate`, of a delegation. */
export function callsIntent(
  chainId: number,
  from: Address,
  given: readonly Call[],
  delegate?: Address,
): Intent {
  const calls = given.map(({ to, value, data }) => ({ to, value, data }))
  return createIntent(
    chainId,
    from,
    delegate ? { kind: 'delegation', calls, delegate } : { kind: 'calls', calls },
  )
}

/** Resolves an action's names, units and arguments. `chainId` is used if the action gives none. */
export function propose(names: Names, chainId: number, action: ParsedAction, source: string): Proposal {
  return {
    intent: resolveIntent(names, action.chainId ?? chainId, action, source),
    declared: action.expect && resolveBounds(names, action.expect, `${source}: expect`),
    safetyContext: action.safetyContext,
  }
}

function resolveIntent(names: Names, chainId: number, action: ParsedAction, source: string): Intent {
  const { wallet } = names
  if ('typedData' in action) {
    const where = `${source}: typedData`
    const domainChain = chainOf(names, action.typedData, where)
    if (action.chainId !== undefined && action.chainId !== domainChain)
      throw new InputError(
        `${source}: chainId`,
        `is ${action.chainId}, but the typed data's domain is for chain ${domainChain}`,
      )
    const known = readTypedData(names, action.typedData, where) ?? { typedData: action.typedData }
    return createIntent(domainChain, wallet, { kind: 'typedData', calls: [], ...known })
  }
  if ('message' in action) {
    const message = typeof action.message === 'string' ? toHex(action.message) : action.message.raw
    return createIntent(chainId, wallet, { kind: 'message', calls: [], message })
  }
  const room = createEncodingRoom()
  const calls =
    'calls' in action
      ? action.calls.map((call, index) => resolveCall(names, call, `${source}: calls[${index}].`, room))
      : [resolveCall(names, action, `${source}: `, room)]
  return callsIntent(chainId, wallet, calls)
}

function resolveCall(names: Names, call: CallInput, at: string, room: EncodingRoom): Call {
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
  return { to, value, data: encodeCall(names, to, fn, call.args ?? [], `${at}args`, room) }
}

/** What a client makes anew each time that it tries one payment. */
const FRESH = ['nonce', 'deadline', 'validAfter', 'validBefore']

/** A digest of a signed payment, less its nonce and its times. Nothing for any other intent. */
export function paymentTerms(intent: Intent): Hex | undefined {
  if (intent.kind !== 'typedData' || intent.uses?.[0]?.kind !== 'payment') return undefined
  const lasting = (values: object): object =>
    Object.fromEntries(
      Object.entries(values).flatMap(([key, value]) =>
        FRESH.includes(key) ? [] : [[key, typeof value === 'object' ? lasting(value) : value]],
      ),
    )
  const { domain, primaryType, message } = intent.typedData
  return digestOf({ domain, primaryType, message: lasting(message) })
}
