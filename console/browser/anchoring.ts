import type { Hex } from 'viem'
import { judgeAnchors, type Sightings } from '../../orchestrator/audit/anchors.ts'
import type { ChainFacts } from '../../orchestrator/servers/console/source.ts'
import type { Anchoring } from './model.ts'
import { payloadOf } from './row.ts'
import type { Trail } from './trail.ts'

/** Looks for each anchor among the hashes that the page computed. The trail must have been read after the facts. */
export function compareAnchors(trail: Trail, facts: ChainFacts | undefined): Anchoring {
  if (!facts?.history || !facts.status) return { problems: [], notes: [] }
  const dated = <T extends { block: string }>(one: T) => ({ ...one, block: BigInt(one.block) })
  const history = {
    anchors: facts.history.anchors.map(dated),
    affirmations: facts.history.affirmations.map(dated),
  }
  const seen: Sightings = { stores: new Map(), unaffirmed: 0, heads: new Map() }
  for (const row of trail.byType.get('store') ?? []) {
    const claimed = payloadOf(row).storeId as Hex
    if (!history.affirmations.some(({ storeId }) => storeId === claimed)) seen.unaffirmed++
    else if (!seen.stores.has(claimed)) seen.stores.set(claimed, row.index)
  }
  let furthest: { reach: number; block?: string } = { reach: 0 }
  for (const { digest, block } of history.anchors) {
    const index = trail.byHash.get(digest)?.index
    if (index === undefined) continue
    seen.heads.set(digest, index)
    const isSound = index < (trail.firstBroken?.index ?? Infinity)
    if (isSound && index >= furthest.reach) furthest = { reach: index + 1, block: String(block) }
  }
  const { problems, notes } = judgeAnchors(history, seen, facts.status.safe?.operator ?? facts.status.wallet)
  return { ...furthest, problems: problems.map(({ reason }) => reason), notes }
}
