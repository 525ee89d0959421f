import type { Address } from 'viem'
import { lowerAddress } from '../base/index.ts'
import {
  type Bound,
  type Call,
  type Decoded,
  type DecodedCall,
  decodeCanonical,
  type Fn,
  type KnownFunction,
  type Names,
  selectorOf,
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

/** What a call says it does, if a protocol can read that from its calldata. */
export function decodeDeclaration(names: Names, call: Call): Bound[] | undefined {
  const fn = knownFunction(names, call)
  const decoded = fn?.declare && decodeCall(fn, call)
  return decoded && fn?.declare?.(decoded, names)
}

/** The function of a call that has the form of a revoke. Only its observed effect can prove it one. */
export function revokeFunction(call: Call, names: Names): Fn | undefined {
  const fn = knownFunction(names, call)
  const decoded = fn?.revokes && decodeCall(fn, call)
  return call.value === 0n && decoded?.trailing === '0x' && fn?.revokes?.(decoded) ? fn : undefined
}

/** Whether a call is to a function that may fail by returning false. */
export function mayReturnFalse(names: Names, call: Call): boolean {
  return knownFunction(names, call)?.mayReturnFalse === true
}
