import { type Address, formatUnits, parseUnits } from 'viem'
import { InputError } from '../base/errors.ts'
import { quote } from '../base/text.ts'
import { NATIVE, UNLIMITED } from './assets.ts'
import type { AmountInput } from './fields.ts'
import { type Names, nameOf } from './names.ts'

type Unit = { address: Address; decimals: number }

const ETHER_UNITS = new Map([
  ['ETH', 18],
  ['ether', 18],
  ['gwei', 9],
  ['wei', 0],
])

/** Unit words that no token or address may be named. */
export const RESERVED_UNITS: readonly string[] = [...ETHER_UNITS.keys()]

/**
 * Reads an amount into base units, never rounding. With `token`, any other token's unit is an error.
 *
 * @example parseAmount(names, '2.5 USDC', 'args[1]') // 2500000n
 */
export function parseAmount(names: Names, input: AmountInput, where: string, token?: Address): bigint {
  const text = String(input).trim()
  if (text === 'unlimited') return UNLIMITED
  const likelyUnit = (token && names.tokens.get(token)?.name) ?? 'USDC'
  const example = `"2.5 ${likelyUnit}"`
  const fail = (
    problem: string,
    hint = `Write it like ${example}, or as an integer in base units.`,
  ): never => {
    throw new InputError(where, `${quote(input)} ${problem}`, hint)
  }
  if (typeof input === 'number' && Math.abs(input) > Number.MAX_SAFE_INTEGER)
    fail('is too large to be exact as a number', 'Pass it as a string.')
  const match = /^(\d+|0x[0-9a-fA-F]+)(?:\.(\d+))?(?:\s+(\S+))?$/.exec(text)
  const [, whole = '', fraction = '', unitName] = match ?? fail(whyUnreadable(text))
  let amount = BigInt(whole)
  if (unitName === undefined) {
    if (fraction)
      fail(
        'is a fraction with no unit',
        `Add its unit, as in "${text} ${likelyUnit}", or write an integer in base units.`,
      )
  } else {
    if (whole.startsWith('0x')) fail('mixes hex digits with a unit')
    const unit =
      findUnit(names, unitName) ?? fail('has a unit that is not ETH, gwei, wei or a token in the policy')
    if (token && unit.address !== token)
      fail(`is in ${unitName}, but this is an amount of ${nameOf(names, token)}`)
    if (fraction.replace(/0+$/, '').length > unit.decimals)
      fail(
        `has more than the ${unit.decimals} decimals of ${unitName}`,
        'Round it yourself; Interlock never does.',
      )
    amount = parseUnits(`${whole}.${fraction.slice(0, unit.decimals) || '0'}`, unit.decimals)
  }
  return amount <= UNLIMITED ? amount : fail('does not fit in 256 bits')
}

function whyUnreadable(text: string): string {
  if (text.startsWith('-')) return 'is negative'
  if (/\d[,_' ]\d/.test(text)) return 'has a separator in it; use only digits and a decimal point'
  if (/^[\d.]+e[+-]?\d/i.test(text)) return 'has an exponent; write the digits out'
  if (/^[\d.]+[a-z]/i.test(text)) return 'needs a space before its unit'
  return 'is not an amount'
}

function findUnit(names: Names, name: string): Unit | undefined {
  const decimals = ETHER_UNITS.get(name)
  if (decimals !== undefined) return { address: NATIVE, decimals }
  const address = names.addresses.get(name)
  return address && names.tokens.get(address)
}

/** Writes an amount exactly, in whole tokens where the policy pins the decimals. `parseAmount` reads it back. */
export function formatAmount(names: Names, token: Address, amount: bigint): string {
  if (amount >= UNLIMITED) return 'unlimited'
  const known = names.tokens.get(token)
  return known ? `${formatUnits(amount, known.decimals)} ${known.name}` : String(amount)
}

/** Like `formatAmount`, for a sentence: it always says which token. */
export function describeAmount(names: Names, token: Address, amount: bigint): string {
  const text = formatAmount(names, token, amount)
  if (text === 'unlimited') return `unlimited ${nameOf(names, token)}`
  return names.tokens.has(token) ? text : `${text} base units of ${nameOf(names, token)}`
}

/** The token whose unit an amount was written in, if it has one. */
export function unitOf(names: Names, input: AmountInput): Address | undefined {
  return findUnit(names, String(input).trim().split(/\s+/)[1] ?? '')?.address
}
