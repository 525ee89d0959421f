import { sha256 } from '@noble/hashes/sha2'
import { bytesToHex } from '@noble/hashes/utils'

// The little of Node that the trail's verifier uses, so that the page runs the code of `audit verify`.

const encoder = new TextEncoder()

/** SHA-256 in plain JavaScript: `crypto.subtle` is missing on plain HTTP, and costs a promise for each entry. */
export function hash(_algorithm: 'sha256', text: string): string {
  return bytesToHex(sha256(encoder.encode(text)))
}

/** Stands in for the global. */
export const Buffer = { byteLength: (text: string): number => encoder.encode(text).length }
