import { type Address, formatUnits, parseUnits } from 'viem'
import { quote } from '../../base/index.ts'
import { InputError } from '../errors.ts'
import { NATIVE, UNLIMITED } from './assets.ts'
import type { AmountInput } from './fields.ts'
import { type Names, nameOf, type Token } from './names.ts'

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
  return String(input).trim() === 'unlimited' ? UNLIMITED : readFigure(names, input, where, { token })
}

/** Reads a field whose bare figures are whole tokens. It may name the token's own unit. */
export function parseWholeTokens(
  names: Names,
  input: string,
  where: string,
  token: Pick<Token, 'name' | 'address'>,
): bigint {
  return readFigure(names, input, where, { token: token.address, bareUnit: token.name })
}

/** What a field counts, if that is known, and the unit of a figure written with none: base units unless given. */
type Field = { token?: Address; bareUnit?: string }

/** How to write an amount in one field. It never guesses a token, or names a unit that the field would misread. */
function howToWrite(names: Names, { token, bareUnit }: Field, figure = '2.5'): string {
  if (!token)
    return `Write an integer in base units, or "${figure} NAME" with the name of the token that it counts.`
  const known = names.tokens.get(token)
  if (!known) return 'Write an integer in base units: the policy does not list this token.'
  if (known.decimals === 0) return `Write a whole number of ${known.name}.`
  if (bareUnit) return `Write it in ${bareUnit} with plain digits, like "${figure}".`
  return `Add its unit, as in "${figure} ${known.name}", or write an integer in base units.`
}

function readFigure(names: Names, input: AmountInput, where: string, field: Field): bigint {
  const { token, bareUnit } = field
  const text = String(input).trim()
  const fail = (problem: string, hint = howToWrite(names, field)): never => {
    throw new InputError(where, `${quote(input)} ${problem}`, hint)
  }
  if (typeof input === 'number' && Math.abs(input) > Number.MAX_SAFE_INTEGER)
    fail('is too large to be exact as a number', 'Pass it as a string.')
  const match = /^(\d+|0x[0-9a-fA-F]+)(?:\.(\d+))?(?:\s+(\S+))?$/.exec(text)
  const [, whole = '', fraction = '', unitName = bareUnit] =
    match ?? fail(whyUnreadable(text), respell(names, text, field))
  let amount = BigInt(whole)
  if (unitName === undefined) {
    if (fraction) fail('is a fraction with no unit', howToWrite(names, field, text))
  } else {
    if (whole.startsWith('0x')) fail(`is in hex, which cannot count ${quote(unitName)}`)
    const unit =
      findUnit(names, unitName) ?? fail('has a unit that is not ETH, gwei, wei or a token in the policy')
    if (token && unit.address !== token)
      fail(
        `is in ${unitName}, but this is an amount of ${nameOf(names, token)}`,
        names.tokens.has(token) ? `Give the amount in ${nameOf(names, token)}, with that unit.` : undefined,
      )
    if (fraction.replace(/0+$/, '').length > unit.decimals)
      fail(
        `has more than the ${unit.decimals} decimals of ${unitName}`,
        'Round it yourself; Interlock never does.',
      )
    amount = parseUnits(`${whole}.${fraction.slice(0, unit.decimals) || '0'}`, unit.decimals)
  }
  return amount <= UNLIMITED ? amount : fail('does not fit in 256 bits')
}

/** Spells out a figure that has an exponent or no space before its unit, if its unit is beyond doubt. */
function respell(names: Names, text: string, { token, bareUnit }: Field): string | undefined {
  const [, whole, fraction = '', exponent = '0', unitName = bareUnit] =
    /^(\d*)(?:\.(\d+))?(?:[eE]([+-]?\d{1,2}))?\s*([a-zA-Z]\S*)?$/.exec(text) ?? []
  const unit = unitName === undefined ? undefined : findUnit(names, unitName)
  if (!(whole || fraction) || !unit || (token && unit.address !== token)) return undefined
  const places = fraction.length - Number(exponent)
  const digits = BigInt(`${whole}${fraction}`) * 10n ** BigInt(Math.max(0, -places))
  return `Write "${formatUnits(digits, Math.max(0, places))} ${unitName}".`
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
