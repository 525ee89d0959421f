import { hash } from 'node:crypto'
import canonicalizeModule from 'canonicalize'
import type { Hex } from 'viem'

// The package's types declare a default export that its CommonJS build does not have.
const canonicalize = canonicalizeModule as unknown as (value: unknown) => string

/** A value that JSON can hold. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json | undefined }

/** A deep copy as plain JSON: bigints become decimal strings, and undefined members are dropped. */
export function toJson(value: unknown): Json {
  return JSON.parse(stringify(value))
}

/** `JSON.stringify`, with bigints as decimal strings and broken surrogate pairs replaced. */
export function stringify(value: unknown, indent?: number): string {
  return JSON.stringify(value, spell, indent)
}

/** The size of a value as JSON, in bytes. */
export function jsonBytes(value: object): number {
  return Buffer.byteLength(stringify(value))
}

function spell(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value)
  return typeof value === 'string' ? value.toWellFormed() : value
}

/** The RFC 8785 form of a JSON value. */
export function canonicalJson(value: Json): string {
  return canonicalize(value)
}

/** The 0x-prefixed SHA-256 of a text's UTF-8 bytes. */
export function sha256(text: string): Hex {
  return `0x${hash('sha256', text)}`
}

/** The SHA-256 of a value's RFC 8785 form, with bigints as decimal strings. */
export function digestOf(value: unknown): Hex {
  return sha256(canonicalJson(toJson(value)))
}
