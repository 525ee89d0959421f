import { type Hex, zeroHash } from 'viem'
import { canonicalJson, type Json, sha256, toJson } from '../base/index.ts'
import type { EntryType } from '../model/index.ts'

/** One entry of the trail. `hash` is the SHA-256 of the other fields in RFC 8785 form. */
export type Entry = { seq: number; timestamp: string; type: string; payload: Json; prevHash: Hex; hash: Hex }

/** The `prevHash` of entry 0. */
export const GENESIS: Hex = zeroHash

/** Makes the entry that follows `last`, with its line of the export. */
export function nextEntry(
  last: Pick<Entry, 'seq' | 'hash'> | undefined,
  type: EntryType,
  payload: unknown,
): { entry: Entry; line: string } {
  const body = {
    seq: last ? last.seq + 1 : 0,
    timestamp: new Date().toISOString(),
    type,
    payload: toJson(payload),
    prevHash: last?.hash ?? GENESIS,
  }
  const text = canonicalJson(body)
  const hash = sha256(text)
  // "hash" sorts before every other key, so this is canonical too.
  return { entry: { ...body, hash }, line: `{"hash":"${hash}",${text.slice(1)}` }
}
