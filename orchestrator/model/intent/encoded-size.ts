import type { AbiParameter } from 'viem'
import { InputError } from '../errors.ts'

/** The most that one request may encode to. Nodes refuse a transaction over 128 KB. */
const MAX_ENCODED_BYTES = 150_000

const WORD = 32

/** An ABI type, read once, since reading it for each of its values would cost more than measuring them. */
type Layout = { name?: string; type: string; isDynamic: boolean; element?: Layout; members?: Layout[] }

function layoutOf(parameter: AbiParameter): Layout {
  const { name, type } = parameter
  if (type.endsWith(']')) {
    const element = layoutOf({ ...parameter, type: type.slice(0, type.lastIndexOf('[')) })
    return { name, type, element, isDynamic: type.endsWith('[]') || element.isDynamic }
  }
  if (!('components' in parameter) || type !== 'tuple')
    return { name, type, isDynamic: type === 'bytes' || type === 'string' }
  const members = parameter.components.map(layoutOf)
  return { name, type, members, isDynamic: members.some(({ isDynamic }) => isDynamic) }
}

/**
 * How many bytes the ABI encoding of some values takes, without making it. It stops counting once
 * past `limit`. Values may be as a caller wrote them, or as viem decoded them.
 */
export function encodedSize(parameters: readonly AbiParameter[], values: unknown, limit: number): number {
  let bytes = 0
  function add({ type, isDynamic, element, members }: Layout, value: unknown): void {
    if (isDynamic) bytes += WORD
    if (element) {
      if (type.endsWith('[]')) bytes += WORD
      for (const item of Array.isArray(value) ? value : []) {
        if (bytes > limit) return
        const before = bytes
        add(element, item)
        // An item of no width still takes work.
        bytes = Math.max(bytes, before + WORD)
      }
    } else if (members) addMembers(members, value)
    else bytes += WORD + (isDynamic ? Math.ceil(lengthOf(type, value) / WORD) * WORD : 0)
  }
  function addMembers(members: Layout[], tuple: unknown): void {
    for (const [index, member] of members.entries())
      add(member, Object(tuple)[Array.isArray(tuple) ? index : member.name || index])
  }
  addMembers(parameters.map(layoutOf), values)
  return bytes
}

function lengthOf(type: string, value: unknown): number {
  if (typeof value !== 'string') return 0
  return type === 'bytes' ? Math.max(0, value.length / 2 - 1) : Buffer.byteLength(value)
}

/** What is left of the limit for one request, whose calls share it. */
export type EncodingRoom = { take(parameters: readonly AbiParameter[], values: unknown, where: string): void }

/** Starts with the whole limit. `take` throws an `InputError` for values that do not fit in what is left. */
export function createEncodingRoom(): EncodingRoom {
  let left = MAX_ENCODED_BYTES
  return {
    take(parameters, values, where) {
      const bytes = encodedSize(parameters, values, left)
      if (bytes > left)
        throw new InputError(
          where,
          `once encoded, the request is larger than the limit of ${MAX_ENCODED_BYTES} bytes`,
          'Split it into smaller ones. Each value takes 32 bytes, and each list 64 more.',
        )
      left -= bytes
    },
  }
}
