import { KNOWN_CHAINS } from '../../orchestrator/base/chains.ts'
import type { ChainFacts } from '../../orchestrator/servers/console/source.ts'
import { payloadOf } from './row.ts'
import { createTrail, type Trail } from './trail.ts'
import { text } from './values.ts'

/** How long the server may be silent, and how long it may take over the chain, before the page stops vouching. */
const TRAIL_PATIENCE_MS = 4_000
const FACTS_PATIENCE_MS = 8_000
/** Every public chain that has a name here was past this block before Interlock existed. */
const YOUNG_CHAIN_BLOCKS = 1_000_000

/** All that the views are drawn from. */
export type Model = {
  trail: Trail
  /** Unset until they have arrived. */
  facts?: ChainFacts
  /** An export holds its own data. */
  isExport: boolean
  /** When the server last answered each request, by this machine's clock, whether it has failed one since, and why if it said. */
  heard: Record<'trail' | 'facts', { at: number; hasFailed?: boolean; refusal?: string }>
  /** How far the chain's clock is ahead of this machine's, in milliseconds. */
  clockLead: number
  /** Whether the token may approve, reject and freeze. */
  mayDecide: boolean
  /** Whether the trail has been read to its end at least once. */
  isComplete: boolean
  anchoring: Anchoring
  /** How an export falls short of what it says it holds. */
  cut?: string
  /** The hash of the first entry of the trail that this tab showed before the server's was replaced. */
  formerStart?: string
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

/** A model that has read nothing. */
export function createModel(isExport: boolean): Model {
  return {
    trail: createTrail(),
    isExport,
    heard: { trail: { at: Date.now() }, facts: { at: Date.now() } },
    clockLead: 0,
    mayDecide: false,
    isComplete: false,
    anchoring: { problems: [], notes: [] },
  }
}

/** Whether what is shown is a file, which never changes. */
export function isSnapshot({ isExport, facts }: Model): boolean {
  return isExport || facts?.file !== undefined
}

/** What may have changed unseen: everything if the server is silent, or else the chain's facts if it is slow with them. */
export function staleness(model: Model): 'all' | 'facts' | undefined {
  const { heard, isComplete, facts } = model
  if (isComplete && isSnapshot(model)) return undefined
  const isSilent = (part: keyof Model['heard'], patience: number): boolean =>
    Date.now() - heard[part].at > patience
  if (heard.trail.hasFailed || (isComplete && isSilent('trail', TRAIL_PATIENCE_MS))) return 'all'
  if (isSnapshot(model)) return undefined
  return heard.facts.hasFailed || (facts && isSilent('facts', FACTS_PATIENCE_MS)) ? 'facts' : undefined
}

/** The chain's time in Unix seconds. An export stays at the time when it was made. */
export function nowOf({ isExport, facts, clockLead }: Model): number {
  return (isExport ? facts?.chainTime : undefined) ?? (Date.now() + clockLead) / 1000
}

/** Whose trail it is. A local node only borrows its chain's id, so it gets neither that chain's name nor its explorer. */
export function identityOf({ trail, facts }: Model): { wallet: string; name: string; explorer?: string } {
  const { wallet, chainId } = facts?.status ?? payloadOf(trail.byType.get('store')?.[0])
  const id = text(chainId)
  const block = text(payloadOf(trail.byType.get('registry')?.at(-1)).block)
  const known = KNOWN_CHAINS.get(Number(id))
  const isLocal = facts?.isLocal ?? (known && block && Number(block) < YOUNG_CHAIN_BLOCKS ? true : undefined)
  if (isLocal) return { wallet: text(wallet), name: `Local chain ${id}` }
  const isPublic = isLocal === false || facts?.file !== undefined
  return { wallet: text(wallet), ...((isPublic && known) || { name: id && `Chain ${id}` }) }
}
