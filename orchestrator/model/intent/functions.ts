import {
  type Abi,
  type AbiFunction,
  type AbiParameter,
  type ContractFunctionName,
  decodeAbiParameters,
  encodeAbiParameters,
  type Hex,
  parseAbiItem,
  toFunctionSelector,
} from 'viem'
import { quote } from '../../base/index.ts'
import { InputError } from '../errors.ts'
import { encodedSize } from './encoded-size.ts'

/** A function's ABI with its selector. */
export type Fn = { abi: AbiFunction; selector: Hex }

/** Calldata read by one function. `trailing` is what follows the canonical encoding of `args`. */
export type Decoded = { args: readonly unknown[]; trailing: Hex }

/** Reads a signature such as `transfer(address to, uint256 amount)`. */
export function parseFunction(signature: string, where: string): Fn {
  try {
    const written = signature.trim().replace(/^function\s+/, '')
    const abi = parseAbiItem(`function ${written}` as string) as AbiFunction
    return { abi, selector: toFunctionSelector(abi) }
  } catch {
    throw new InputError(
      where,
      `${quote(signature)} is not a function signature`,
      'Write it like "transfer(address to, uint256 amount)", with tuples in round brackets.',
    )
  }
}

/** The first four bytes of calldata, or all of it if it is shorter. */
export function selectorOf(data: Hex): Hex {
  return data.slice(0, 10) as Hex
}

/**
 * Decodes calldata, and proves that it starts with the one canonical encoding of what was decoded.
 * Any other layout could show the policy one value and the contract another.
 */
export function decodeCanonical({ abi, selector }: Fn, data: Hex): Decoded | undefined {
  if (selectorOf(data) !== selector) return undefined
  const body: Hex = `0x${data.slice(10)}`
  if (abi.inputs.length === 0) return { args: [], trailing: body }
  try {
    const args = decodeAbiParameters(abi.inputs, body)
    // Offsets that share one value decode to far more than was given, which is not worth encoding again.
    const given = body.length / 2 - 1
    if (encodedSize(abi.inputs, args, given) > given) return undefined
    const canonical = encodeAbiParameters(abi.inputs, args).toLowerCase()
    return body.startsWith(canonical) ? { args, trailing: `0x${body.slice(canonical.length)}` } : undefined
  } catch {
    return undefined
  }
}

/** For an array parameter, its element and fixed length. */
export function elementOf(parameter: AbiParameter): { element: AbiParameter; length?: number } | undefined {
  const [, type, length] = /^(.*)\[(\d*)\]$/.exec(parameter.type) ?? []
  if (type === undefined) return undefined
  return { element: { ...parameter, type }, length: length ? Number(length) : undefined }
}

/** A tuple's members; none for any other type. */
export function componentsOf(parameter: AbiParameter): readonly AbiParameter[] {
  return 'components' in parameter ? parameter.components : []
}

/** Member `index` of a decoded tuple, which viem gives as an object when every member has a name. */
export function memberOf(tuple: unknown, components: readonly AbiParameter[], index: number): unknown {
  if (Array.isArray(tuple)) return tuple[index]
  return (tuple as Record<string, unknown>)[components[index]?.name ?? '']
}

/** Word `index` of hex digits that have no `0x`. Past their end it is zero. */
export function wordAt(digits: string, index: number): bigint {
  return BigInt(`0x0${digits.slice(64 * index, 64 * (index + 1))}`)
}

/** The selector of a function in the ABI of one of Interlock's own contracts. */
export function selectorIn<const T extends Abi>(abi: T, name: ContractFunctionName<T>): Hex {
  return toFunctionSelector(abi.find((item) => item.type === 'function' && item.name === name) as AbiFunction)
}
