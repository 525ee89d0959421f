import { type Address, type Hex, toFunctionSelector } from 'viem'
import {
  type Bound,
  exactly,
  type Fn,
  type Grant,
  type KnownFunction,
  parseFunction,
  UNLIMITED,
} from '../model/index.ts'

/** A family of contracts whose calls Interlock can read. `addresses` are names that every policy has. */
export type Protocol = { functions: readonly KnownFunction[]; addresses?: Record<string, Address> }

/** Makes a function's entry from its signature. */
export function defineFunction(
  signature: string,
  meaning: Omit<KnownFunction, keyof Fn> = {},
): KnownFunction {
  return { ...parseFunction(signature, 'protocol'), ...meaning }
}

/** Turns named signatures into named selectors. */
export function selectorsOf<Name extends string>(signatures: Record<Name, string>): Record<Name, Hex> {
  const entries = Object.entries<string>(signatures).map(([name, text]) => [name, toFunctionSelector(text)])
  return Object.fromEntries(entries)
}

/** Declares that the wallet loses exactly this much. */
export function loses(token: Address, amount: bigint): Bound {
  return { kind: 'send', token, ...exactly(amount) }
}

/** Declares that the wallet gains at least this much. */
export function gains(token: Address, least: bigint): Bound {
  return { kind: 'receive', token, least, most: UNLIMITED }
}

/** Declares an allowance's size afterwards. */
export function allows(grant: Grant, amount: bigint): Bound {
  return { kind: 'approve', grant, ...exactly(amount) }
}
