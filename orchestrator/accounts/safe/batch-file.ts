import { type Address, getAddress, type Hex, keccak256, stringToHex } from 'viem'
import type { Json } from '../../base/index.ts'

/** A call as a file for Safe's Transaction Builder holds it. */
type BatchCall = { to: Address; value: string; data: Hex }

/** What the Transaction Builder takes its checksum of: an object is its sorted keys, and then each value. */
function flatten(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(flatten).join()}]`
  if (value === null || typeof value !== 'object') return JSON.stringify(value)
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))
  return `{${JSON.stringify(members.map(([key]) => key))}${members.map(([, member]) => `${flatten(member as Json)},`).join('')}}`
}

/** Calls as a file that Safe's Transaction Builder imports, to be made in one transaction. */
export function batchFile(chainId: number, name: string, calls: readonly BatchCall[]): Json {
  const meta = { name, description: '', createdFromSafeAddress: '', createdFromOwnerAddress: '' }
  const file = {
    version: '1.0',
    chainId: String(chainId),
    createdAt: Date.now(),
    meta,
    transactions: calls.map(({ to, value, data }) => ({ to: getAddress(to), value, data })),
  }
  const checksum = keccak256(stringToHex(flatten({ ...file, meta: { ...meta, name: null } })))
  return { ...file, meta: { ...meta, checksum } }
}
