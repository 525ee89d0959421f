import { type AbiParameter, type Address, encodeAbiParameters, type Hex } from 'viem'
import { count, quote } from '../../base/index.ts'
import { InputError } from '../errors.ts'
import { fromJsonText } from '../retype.ts'
import { parseAmount } from './amounts.ts'
import { UNLIMITED } from './assets.ts'
import { createEncodingRoom, type EncodingRoom } from './encoded-size.ts'
import { isHexBytes } from './fields.ts'
import { componentsOf, elementOf, type Fn } from './functions.ts'
import { type Names, resolveAddress } from './names.ts'

/** Encodes a call from arguments as people write them: with names, and amounts in units. */
export function encodeCall(
  names: Names,
  to: Address,
  fn: Fn,
  given: readonly unknown[],
  where: string,
  room: EncodingRoom = createEncodingRoom(),
): Hex {
  const { inputs, name } = fn.abi
  if (given.length !== inputs.length)
    throw new InputError(
      where,
      `${name} takes ${count(inputs.length, 'argument')}, but ${given.length} given`,
    )
  const args = inputs.map((input, index) =>
    elementOf(input) || input.type === 'tuple' ? fromJsonText(given[index]) : given[index],
  )
  room.take(inputs, args, where)
  const values: unknown[] = []
  const { ownAmount, gives, at } = names.functions.get(fn.selector) ?? {}
  const tokenOf = (index: number): Address | undefined => {
    if (index === ownAmount) return to
    const isOfNamedToken = to === at && index === gives?.amount && gives.token !== undefined
    return isOfNamedToken ? (values[gives.token as number] as Address) : undefined
  }
  for (const [index, input] of inputs.entries())
    values.push(parseArgument(names, input, args[index], `${where}[${index}]`, tokenOf(index)))
  return `${fn.selector}${encodeAbiParameters(inputs, values).slice(2).toLowerCase()}`
}

/** Reads one value of an ABI type. With `token`, an integer may only be in that token's unit. */
export function parseArgument(
  names: Names,
  parameter: AbiParameter,
  value: unknown,
  where: string,
  token?: Address,
): unknown {
  const { type } = parameter
  const expected = (what: string): never => {
    throw new InputError(where, `expected ${what} for ${type}, got ${quote(value)}`)
  }
  const array = elementOf(parameter)
  if (array) {
    if (!Array.isArray(value)) return expected('a list')
    if (array.length !== undefined && value.length !== array.length) expected(`a list of ${array.length}`)
    return value.map((item, index) => parseArgument(names, array.element, item, `${where}[${index}]`))
  }
  if (type === 'tuple') return parseTuple(names, componentsOf(parameter), value, where)
  if (type === 'bool') {
    if (typeof value === 'boolean') return value
    return value === 'true' || value === 'false' ? value === 'true' : expected('true or false')
  }
  if (/^u?int/.test(type)) {
    const isScalar = typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint'
    return isScalar ? parseInteger(names, type, value, where, token) : expected('an integer or an amount')
  }
  if (type === 'string' && (typeof value === 'bigint' || Number.isSafeInteger(value))) return String(value)
  if (typeof value !== 'string') return expected('text in quotes')
  if (type === 'address') return resolveAddress(names, value, where)
  if (type === 'string') return value
  const size = /^bytes(\d*)$/.exec(type)?.[1] ?? expected('a supported type')
  // Bridges name a recipient as an address in a word.
  if (size === '32' && (names.addresses.has(value) || /^0x[0-9a-fA-F]{40}$/.test(value)))
    return `0x${resolveAddress(names, value, where).slice(2).padStart(64, '0')}`
  if (!isHexBytes(value)) expected('0x and an even number of hex digits')
  if (size && value.length !== 2 + 2 * Number(size)) expected(`exactly ${size} bytes`)
  return value.toLowerCase()
}

function parseTuple(
  names: Names,
  components: readonly AbiParameter[],
  value: unknown,
  where: string,
): unknown[] {
  const keys = components.map(({ name }, index) => name || String(index))
  const shape = `a list of ${keys.length}, or an object with the keys ${keys.join(', ')}`
  if (typeof value !== 'object' || value === null || Object.keys(value).length !== keys.length)
    throw new InputError(where, `expected ${shape}, got ${quote(value)}`)
  return components.map((component, index) => {
    const key = Array.isArray(value) ? String(index) : (keys[index] as string)
    if (!Object.hasOwn(value, key)) throw new InputError(`${where}.${key}`, `is missing; expected ${shape}`)
    return parseArgument(names, component, (value as Record<string, unknown>)[key], `${where}.${key}`)
  })
}

function parseInteger(
  names: Names,
  type: string,
  value: string | number | bigint,
  where: string,
  token?: Address,
): bigint {
  const isSigned = type.startsWith('int')
  const highest = 2n ** (BigInt(type.replace(/\D/g, '') || 256) - (isSigned ? 1n : 0n)) - 1n
  const isNegative = isSigned && String(value).startsWith('-')
  const unsigned = typeof value === 'string' ? value.slice(1) : -value
  const size = parseAmount(names, isNegative ? unsigned : value, where, token)
  if (size === UNLIMITED && value === 'unlimited') return highest
  if (size > highest + (isNegative ? 1n : 0n))
    throw new InputError(where, `${quote(value)} does not fit in ${type}`)
  return isNegative ? -size : size
}
