import { type Address, type Hex, toFunctionSelector } from 'viem'
import { sum } from '../base/index.ts'
import {
  type Bound,
  type EventLog,
  exactly,
  type Fn,
  type Grant,
  type KnownFunction,
  type Names,
  parseFunction,
  UNLIMITED,
  type Venue,
} from '../model/index.ts'
import type { Preset } from './preset.ts'
import { movesIn } from './token-events.ts'

/** A family of contracts whose calls Interlock can read. `addresses` are names that every policy has. */
export type Protocol = {
  functions: readonly KnownFunction[]
  addresses?: Record<string, Address>
  /** The venues that a trace's events point to. */
  venuesIn?(logs: readonly EventLog[], wallet: Address): Venue[]
  presets?: readonly Preset[]
}

/** Makes a function's entry from its signature. */
export function defineFunction(
  signature: string,
  meaning: Omit<KnownFunction, keyof Fn | 'signature'> = {},
): KnownFunction {
  return { ...parseFunction(signature, 'protocol'), signature, ...meaning }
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

/** Declares that the wallet gains some. */
export function gainsSome(token: Address): Bound {
  return { kind: 'receive', token, least: 1n, most: UNLIMITED, isLoose: true }
}

/** Interest accrues between a trace and its block. This is an hour of it at 87% a year. */
const INTEREST_SHARE = 10_000n

/** Declares a loss that the calldata leaves open, as that of "all" or of shares: what was traced, and its interest. */
export function losesAsTraced(token: Address, { wallet }: Names, logs: readonly EventLog[]): Bound {
  const sent = movesIn(logs).filter(({ asset, from }) => asset.address === token && from === wallet)
  const traced = sum(sent.map(({ amount }) => amount))
  return { kind: 'send', token, least: 0n, most: traced + traced / INTEREST_SHARE + 2n, isLoose: true }
}

/** Declares an allowance's size afterwards. */
export function allows(grant: Grant, amount: bigint): Bound {
  return { kind: 'approve', grant, ...exactly(amount) }
}
