import { type Address, getAddress, type Hex } from 'viem'
import { z } from 'zod'
import { auditAnchorAbi } from '../../../generated/contracts.ts'
import { digestOf, max, storedBigint, wireAddress } from '../../base/index.ts'
import {
  type Control,
  controlRecord,
  ifServed,
  type Query,
  readAll,
  readControls,
  viewAt,
  wordOf,
  wordQuery,
} from '../../chain/index.ts'
import type { Gate } from '../../gate/index.ts'
import { clearSpenderFlag, defineNote, flagSpender } from '../../ledger/index.ts'
import { grantRecord, nameOf, selectorIn } from '../../model/index.ts'
import type { Session } from '../reconcile/session.ts'
import { recordEvents, type WatchEvent } from './events.ts'
import { type Holding, readHeldSince, readHolders } from './holders.ts'
import { signedGrantRecord } from './signed-grants.ts'

const KEYED_DIGEST = selectorIn(auditAnchorAbi, 'keyedDigest')

const baselineRecord = z.object({
  control: controlRecord,
  grants: z.array(grantRecord),
  signed: z.array(signedGrantRecord).optional(),
  /** The block at which it was seen to differ. Set until the owner clears it. */
  flaggedAt: storedBigint.optional(),
})

type Baseline = z.output<typeof baselineRecord>

/** Each watched spender's baseline. */
export const baselinesNote = defineNote('spender-baselines', z.record(wireAddress, baselineRecord))

const FIELDS: Record<keyof Control, [kind: 'implementation' | 'control', label: string]> = {
  code: ['implementation', 'own code'],
  implementation: ['implementation', 'implementation'],
  beacon: ['implementation', 'beacon'],
  beaconImplementation: ['implementation', "beacon's implementation"],
  zeppelinosImplementation: ['implementation', 'implementation'],
  admin: ['control', 'proxy admin'],
  zeppelinosAdmin: ['control', 'proxy admin'],
  adminOwner: ['control', "proxy admin's owner"],
  beaconOwner: ['control', "beacon's owner"],
  owner: ['control', 'owner'],
}

function findChange(was: Control, now: Control): { kind: string; reason: string } | undefined {
  const field = (Object.keys(FIELDS) as (keyof Control)[]).find((name) => was[name] !== now[name])
  if (!field) return undefined
  const [kind, label] = FIELDS[field]
  const show = (address?: Address): string => (address ? getAddress(address) : 'none')
  const how = field === 'code' ? '' : ` from ${show(was[field])} to ${show(now[field])}`
  return { kind, reason: `its ${label} changed${how}` }
}

function acceptanceKey({ wallet }: Gate, spender: Address): Hex {
  return digestOf({ purpose: 'clear spender', wallet, spender })
}

/**
 * What the owner anchors to clear a flag. It names this flag and the spender as it now is, so it
 * can clear no later flag, and accepts no later change.
 */
export function acceptanceAnchor(
  gate: Gate,
  spender: Address,
  flaggedAt: bigint,
  control: Control,
): [Hex, Hex] {
  return [acceptanceKey(gate, spender), digestOf({ flaggedAt, control })]
}

/** Asks for what the owner last anchored to clear a spender. */
export function acceptanceQuery({ gate, snapshot }: Session, spender: Address): Query {
  return wordQuery(
    gate.registries.auditAnchor,
    KEYED_DIGEST,
    snapshot.owner,
    BigInt(acceptanceKey(gate, spender)),
  )
}

type Review = Holding & { spender: Address; baseline: Baseline | undefined; now: Control }
type Verdict = { next: Baseline | undefined; events?: WatchEvent[]; flag?: string; clears?: boolean }

async function reviewFlagged(session: Session, review: Review, flaggedAt: bigint): Promise<Verdict> {
  const { gate, snapshot, names } = session
  const { spender, baseline, tracked, now } = review
  const [, digest] = acceptanceAnchor(gate, spender, flaggedAt, now)
  const [answer] = await readAll(viewAt(gate.rpc, snapshot.head.number), [acceptanceQuery(session, spender)])
  if (wordOf(answer) !== BigInt(digest)) return { next: baseline }
  const message = `the owner cleared ${nameOf(names, spender)}`
  const event: WatchEvent = { event: 'cleared', level: 'info', message, details: { spender } }
  return { next: { control: now, grants: tracked.map(({ grant }) => grant) }, events: [event], clears: true }
}

async function readControlAt(session: Session, review: Review, block: bigint): Promise<Control | undefined> {
  if (block >= session.snapshot.head.number) return review.now
  return (await ifServed(readControls(session.gate.rpc, [review.spender], block)))?.get(review.spender)
}

/** A spender as it was when it was first trusted, or else as it is, with the alert that says so. */
async function takeBaseline(
  session: Session,
  review: Review,
): Promise<{ control: Control; events: WatchEvent[] }> {
  const { gate, snapshot, names } = session
  const { spender, now } = review
  const head = snapshot.head.number
  const since = await gate.ledger.read((db) => readHeldSince(db, spender, review, head))
  const control = await readControlAt(session, review, since)
  if (control) return { control, events: [] }
  const message = `the node keeps no state for block ${since}, so a change of ${nameOf(names, spender)} between then and block ${head} would not show`
  const details = { spender, grantedAt: String(since), block: String(head) }
  return { control: now, events: [{ event: 'baseline-late', level: 'alert', message, details }] }
}

async function reviewSpender(session: Session, review: Review): Promise<Verdict> {
  const { snapshot, names } = session
  const { spender, baseline, tracked, signed, now } = review
  if (baseline?.flaggedAt !== undefined) return reviewFlagged(session, review, baseline.flaggedAt)
  if (tracked.length + signed.length === 0) return { next: undefined }
  const head = snapshot.head.number
  const { control, events } = baseline ? { ...baseline, events: [] } : await takeBaseline(session, review)
  const grants = tracked.filter(({ amount }) => amount > 0n).map(({ grant }) => grant)
  const holds = grants.length + signed.length > 0
  // A spender with no allowance left is judged as it was when it last had one. It may have been changed to draw it all.
  const lastHeld = holds ? head : max(0n, ...tracked.map(({ block }) => block))
  const last = (await readControlAt(session, review, lastHeld)) ?? now
  const change = findChange(control, last)
  const next = { control, grants, ...(signed.length > 0 && { signed }) }
  if (!change) return { next: holds ? next : undefined, events }
  const name = nameOf(names, spender)
  const changed: WatchEvent = {
    event: `${change.kind}-changed`,
    level: 'alert',
    message: `${name} is flagged: ${change.reason}`,
    details: { spender, block: String(head), was: control, now: last },
  }
  const message = `a signed grant to ${name} STILL STANDS: a signature cannot be revoked before it is submitted`
  const live: WatchEvent = { event: 'revoke-failed', level: 'alert', message, details: { spender } }
  return {
    next: { ...next, flaggedAt: head },
    events: [...events, changed, ...(signed.length > 0 ? [live] : [])],
    flag: change.reason,
  }
}

/** Compares every spender with its baseline. It flags those that changed, and clears those that the owner has accepted. */
export async function reviewSpenders(session: Session): Promise<{ events: WatchEvent[]; isWhole: boolean }> {
  let isWhole = true
  const { gate, snapshot } = session
  const { baselines, bySpender } = await gate.ledger.read(async (db) => {
    const baselines = (await baselinesNote.read(db)) ?? {}
    return { baselines, bySpender: await readHolders(db, session, baselines) }
  })
  const controls = await readControls(gate.rpc, [...bySpender.keys()], snapshot.head.number)
  const reviewed = await Promise.all(
    [...controls].map(async ([spender, now]) => {
      const { tracked, signed } = bySpender.get(spender) as Holding
      // A grant made since this block was read is left for the next inspection.
      const blocks = [...tracked.map(({ sinceBlock }) => sinceBlock), ...signed.map(({ block }) => block)]
      if (blocks.some((block) => block > snapshot.head.number)) {
        isWhole = false
        return []
      }
      const verdict = await reviewSpender(session, {
        spender,
        baseline: baselines[spender],
        tracked,
        signed,
        now,
      })
      return isSame(verdict.next, baselines[spender]) ? [] : [{ spender, ...verdict }]
    }),
  )
  if (reviewed.flat().length === 0) return { events: [], isWhole }
  return gate.ledger.write(async (tx) => {
    const current = (await baselinesNote.read(tx)) ?? {}
    // Another watcher may have dealt with some of them meanwhile.
    const verdicts = reviewed.flat().filter(({ spender }) => isSame(current[spender], baselines[spender]))
    for (const { spender, next, flag, clears } of verdicts) {
      if (next) current[spender] = next
      else delete current[spender]
      if (flag) await flagSpender(tx, spender, flag)
      if (clears) await clearSpenderFlag(tx, spender)
    }
    await baselinesNote.save(tx, current)
    const events = verdicts.flatMap(({ events }) => events ?? [])
    await recordEvents(tx, events)
    return { events, isWhole }
  })
}

function isSame(one: Baseline | undefined, other: Baseline | undefined): boolean {
  return digestOf(one ?? null) === digestOf(other ?? null)
}
