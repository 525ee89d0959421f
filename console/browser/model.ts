import { KNOWN_CHAINS } from '../../orchestrator/base/chains.ts'
import type { ChainFacts } from '../../orchestrator/servers/console/source.ts'
import { payloadOf, type Trail } from './trail.ts'
import { text } from './values.ts'

/** All that the views are drawn from. */
export type Model = {
  trail: Trail
  /** Unset until they have arrived. */
  facts?: ChainFacts
  /** The last line that the server has sent. */
  cursor: number
  link: 'loading' | 'live' | 'lost' | 'snapshot'
  /** Whether the trail has been read to its end at least once. */
  isComplete: boolean
  anchoring: Anchoring
}

/** The trail against the anchors on chain. */
export type Anchoring = {
  /** How many rows the anchors cover. Unset if there were none to compare with. */
  reach?: number
  /** The block of the anchor that reaches furthest. */
  block?: string
  problems: string[]
  notes: string[]
}

/** Whose trail it is. A local node only borrows its chain's id, so it has no explorer. */
export function identityOf({ trail, facts }: Model): { wallet: string; name: string; explorer?: string } {
  const { wallet, chainId } = facts?.status ?? payloadOf(trail.byType.get('store')?.[0])
  const id = text(chainId)
  const chain = facts?.isLocal ? { name: `Local chain ${id}` } : KNOWN_CHAINS.get(Number(id))
  return { wallet: text(wallet), ...(chain ?? { name: id && `Chain ${id}` }) }
}
