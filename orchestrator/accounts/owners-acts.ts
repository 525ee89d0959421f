import { readAll, type StateView, wordOf } from '../chain/index.ts'
import type { History } from './account.ts'

/** How many transactions a wallet's owners have made. A wallet with no owners gives nothing, and costs no node call. */
export async function countOwnersActs(
  { ownersActCount }: History,
  view: StateView,
): Promise<number | undefined> {
  if (!ownersActCount) return undefined
  const [made] = await readAll(view, [ownersActCount])
  return Number(wordOf(made) ?? 0n)
}
