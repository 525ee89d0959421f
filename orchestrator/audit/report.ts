import type { Address, Hex } from 'viem'

/** Something wrong with a trail. `seq` and `line` are left out if it is about no single entry. */
export type TrailProblem = { seq?: number; line?: number; code: string; reason: string }

/** What a verification found, as plain JSON. */
export type TrailReport = {
  ok: boolean
  entries: number
  /** The hash of the last entry. */
  head?: Hex
  /** Whose trail it says it is. */
  chainId?: number
  wallet?: Address
  problems: TrailProblem[]
  /** The block that the anchors were read at. Unset if the chain was not consulted. */
  block?: string
  /** The anchors on chain that were looked for in the trail. */
  anchorsChecked: number
  /** The entries up to the newest anchored one that comes before any problem. */
  anchoredEntries: number
  unanchoredEntries: number
  /** The write-policy results that were verified again. */
  evidenceChecked: number
  notes: string[]
}
