import { type Address, type Hex, toHex, zeroHash } from 'viem'
import { z } from 'zod'
import { wireAddress, wireBytes, wireQuantity, wireWord } from '../../base/index.ts'
import type { StateOverrides } from '../reader.ts'

const accounts = z.record(
  wireAddress,
  z.object({
    balance: wireQuantity.optional(),
    nonce: z.int().min(0).optional(),
    code: wireBytes.optional(),
    storage: z.record(wireWord, wireWord).optional(),
  }),
)

/** `prestateTracer`'s answer in diff mode. One with no `pre` and `post` is a failure, not "nothing changed". */
export const stateDiffSchema = z.object({ pre: accounts, post: accounts })

/** What a call changed. */
export type StateDiff = z.output<typeof stateDiffSchema>

/** Lays a diff over earlier overrides, to give the state after its call. */
export function applyDiff(earlier: StateOverrides, { pre, post }: StateDiff): StateOverrides {
  const state = { ...earlier }
  for (const address of Object.keys({ ...pre, ...post }) as Address[]) {
    // An account missing from `post` was deleted, and a slot missing from it became zero.
    const { balance, nonce, code, storage } = post[address] ?? { balance: 0n, nonce: 0, code: '0x' as const }
    const cleared = Object.keys(pre[address]?.storage ?? {}).map((slot) => [slot, zeroHash])
    const stateDiff: Record<Hex, Hex> = {
      ...state[address]?.stateDiff,
      ...Object.fromEntries(cleared),
      ...storage,
    }
    state[address] = {
      ...state[address],
      ...(balance !== undefined && { balance: toHex(balance) }),
      ...(nonce !== undefined && { nonce: toHex(nonce) }),
      ...(code !== undefined && { code }),
      ...(Object.keys(stateDiff).length > 0 && { stateDiff }),
    }
  }
  return state
}

/** Whether a diff changes an account's code or storage. */
export function changeTo({ pre, post }: StateDiff, account: Address): 'code' | 'storage' | undefined {
  const [before, after] = [pre[account], post[account]]
  if (after?.code !== undefined && after.code !== (before?.code ?? '0x')) return 'code'
  return Object.keys({ ...before?.storage, ...after?.storage }).length > 0 ? 'storage' : undefined
}
