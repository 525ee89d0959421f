import type { Address } from 'viem'
import { lowerAddress } from '../base/index.ts'
import {
  type Bound,
  type Call,
  componentsOf,
  type Decoded,
  type DecodedCall,
  decodeCanonical,
  type EventLog,
  type Fn,
  isBuilderCode,
  type KnownFunction,
  type Lending,
  memberOf,
  type Names,
  selectorOf,
  type Venue,
} from '../model/index.ts'

/** A call's entry in the protocols' table, if it has that meaning at the contract called. */
function knownFunction({ functions }: Names, call: Call): KnownFunction | undefined {
  const fn = functions.get(selectorOf(call.data))
  return fn?.at === undefined || fn.at === call.to ? fn : undefined
}

function decodeCall(fn: Fn, call: Call): (DecodedCall & Decoded) | undefined {
  const decoded = decodeCanonical(fn, call.data)
  if (!decoded) return undefined
  const address = (index: number): Address => lowerAddress(decoded.args[index] as string)
  return { ...decoded, call, address, amount: (index) => decoded.args[index] as bigint }
}

/** What a call says it does, if a protocol can read that. `logs` are those of its trace, if it has one. */
export function decodeDeclaration(
  names: Names,
  call: Call,
  logs: readonly EventLog[] = [],
): Bound[] | undefined {
  return ask(names, call, 'declare', (fn, decoded) => fn.declare?.(decoded, names, logs))
}

/** Why a call's protocol refuses it under any rule, if it does. */
export function objectionTo(names: Names, call: Call): string | undefined {
  return ask(names, call, 'objection', (fn, decoded) => fn.objection?.(decoded, names))
}

/** What a call does to the wallet's own loan, if anything. */
export function lendingOf(names: Names, call: Call, logs: readonly EventLog[]): Lending | undefined {
  return ask(names, call, 'lending', (fn, decoded) => fn.lending?.(decoded, names, logs))
}

/** The signed order that a call confirms or cancels. */
export function orderOf(names: Names, call: Call): ReturnType<NonNullable<KnownFunction['order']>> {
  return ask(names, call, 'order', (fn, decoded) => fn.order?.(decoded, names))
}

/** The venues that a call names. */
export function venuesOf(names: Names, call: Call): Venue[] {
  const venues = ask(names, call, 'venues', (fn, { args }) =>
    fn.venues?.(call.to, (index = 0, member) => {
      const input = fn.abi.inputs[index]
      return [
        input && member !== undefined ? memberOf(args[index], componentsOf(input), member) : args[index],
      ]
    }),
  )
  return venues ?? []
}

/** Decodes a call only if its function can answer the question. */
function ask<Answer>(
  names: Names,
  call: Call,
  question: keyof KnownFunction,
  answer: (fn: KnownFunction, decoded: DecodedCall) => Answer,
): Answer | undefined {
  const fn = knownFunction(names, call)
  const decoded = fn?.[question] ? decodeCall(fn, call) : undefined
  return fn && decoded && answer(fn, decoded)
}

/** The function of a call that has the form of a revoke. Only its observed effect can prove it one. */
export function revokeFunction(call: Call, names: Names): Fn | undefined {
  const fn = knownFunction(names, call)
  const decoded = fn?.revokes && decodeCall(fn, call)
  const isWhole = decoded && (decoded.trailing === '0x' || isBuilderCode(decoded.trailing))
  return call.value === 0n && isWhole && fn?.revokes?.(decoded) ? fn : undefined
}

/** Whether a call is to a function that may fail by returning false. */
export function mayReturnFalse(names: Names, call: Call): boolean {
  return knownFunction(names, call)?.mayReturnFalse === true
}
