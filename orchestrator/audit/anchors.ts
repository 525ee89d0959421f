import type { Address, Hex } from 'viem'
import { count } from '../base/index.ts'
import type { Anchor, AnchorHistory } from '../chain/index.ts'
import type { TrailProblem } from './report.ts'

/** What a trail showed of a wallet's history. */
export type Sightings = {
  /** The ids in its `store` entries that the owner has ever affirmed, each with the first entry that names it. */
  stores: Map<Hex, number>
  /** Its `store` entries whose id was never affirmed. */
  unaffirmed: number
  /** The anchored heads that it holds, with their entries. */
  heads: Map<Hex, number>
}

type Findings = { problems: TrailProblem[]; notes: string[] }

/** Why an anchor is not in the trail. */
type Absence = 'lost' | 'acknowledged' | 'later-store' | 'earlier-store'

/** Judges a trail by the anchors that it lacks, and by the stores that the owner affirmed. */
export function judgeAnchors(history: AnchorHistory, seen: Sightings, wallet: Address): Findings {
  const current = history.affirmations.at(-1)
  if (!current || seen.stores.size === 0) {
    const reason = `the owner never affirmed this trail's store for ${wallet} in this FreezeSwitch: the trail is forged, or of another deployment or a second store`
    return { problems: [{ code: 'STORE_NEVER_AFFIRMED', reason }], notes: [] }
  }
  const absent: Record<Absence, Anchor[]> = {
    lost: [],
    acknowledged: [],
    'later-store': [],
    'earlier-store': [],
  }
  for (const anchor of history.anchors)
    if (!seen.heads.has(anchor.digest)) absent[explain(history, seen, anchor)].push(anchor)

  const { problems, notes }: Findings = { problems: [], notes: [] }
  if (absent.lost.length > 0)
    problems.push({
      code: 'ANCHOR_MISSING',
      reason: `the trail lacks ${describe(absent.lost)}: it was cut short, hashed again, rolled back, or exported before then`,
    })
  const superseded = `this trail's store is no longer the affirmed one: the owner affirmed ${current.storeId} in block ${current.block}`
  // A trail cut just before its next `store` entry looks exactly like a retired store's.
  if (absent['later-store'].length > 0)
    problems.push({
      code: 'STORE_SUPERSEDED',
      reason: `${superseded}, and the trail lacks ${describe(absent['later-store'])}; it is a retired store's trail, or was cut short`,
    })
  else if (!seen.stores.has(current.storeId)) notes.push(superseded)
  if (absent.acknowledged.length > 0)
    notes.push(
      `the trail lacks ${describe(absent.acknowledged)}; the owner acknowledged a loss by affirming a new store id, and nothing vouches for what was lost`,
    )
  if (absent['earlier-store'].length > 0)
    notes.push(
      `the trail lacks ${describe(absent['earlier-store'])}, made while its store was not the affirmed one`,
    )
  if (seen.unaffirmed > 0)
    notes.push(
      `the owner has not affirmed the id in ${count(seen.unaffirmed, '"store" entry', '"store" entries')}`,
    )
  return { problems, notes }
}

function explain({ affirmations }: AnchorHistory, { stores }: Sightings, anchor: Anchor): Absence {
  // A store anchors only once it has seen its affirmation in a sealed block, so an anchor in
  // that very block is its predecessor's, wherever in the block it stands.
  const tenure = affirmations.findLastIndex(({ block }) => block < anchor.block)
  const maker = affirmations[tenure]
  const position = maker && stores.get(maker.storeId)
  const later = affirmations.slice(tenure + 1).filter(({ storeId }) => stores.has(storeId))
  if (position === undefined) return later.length > 0 ? 'earlier-store' : 'later-store'
  const known = new Set(affirmations.slice(0, tenure + 1).map(({ storeId }) => storeId))
  const isRenamed = later.some(({ storeId }) => !known.has(storeId) && (stores.get(storeId) ?? 0) > position)
  return isRenamed ? 'acknowledged' : 'lost'
}

function describe(anchors: readonly Anchor[]): string {
  const { digest, block, author } = anchors[0] as Anchor
  const which = anchors.length > 1 ? 'the first is ' : ''
  return `${count(anchors.length, 'anchored head')} (${which}${digest}, by ${author} in block ${block})`
}
