import { type Address, getAddress, type Hex } from 'viem'
import { z } from 'zod'
import { digestOf } from '../base/json.ts'
import { max, min } from '../base/math.ts'
import { storedBigint, wireAddress } from '../base/wire.ts'
import { ifServed } from '../chain/activity.ts'
import { readAll, viewAt, wordOf, wordQuery } from '../chain/reader.ts'
import { type Control, controlRecord, readControls } from '../chain/spender-control.ts'
import type { Gate } from '../gate/gate.ts'
import { grantKey } from '../intent/assets.ts'
import { nameOf } from '../intent/names.ts'
import type { Session } from '../reconcile/session.ts'
import { liveAllowances, readAllowance, type TrackedAllowance } from '../store/allowances.ts'
import { clearSpenderFlag, flagSpender } from '../store/flags.ts'
import { defineNote } from '../store/notes.ts'
import { grantRecord } from '../store/records.ts'
import { recordEvents, type WatchEvent } from './events.ts'

const KEYED_DIGEST = '0x108ba06f'

const baselineRecord = z.object({
  control: controlRecord,
  grants: z.array(grantRecord),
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

/**
 * What the owner anchors to clear a flag. It names this flag and the spender as it now is, so it
 * can clear no later flag, and accepts no later change.
 */
export function clearance(gate: Gate, spender: Address, flaggedAt: bigint, control: Control): [Hex, Hex] {
  const key = digestOf({ purpose: 'clear spender', wallet: gate.wallet, spender })
  return [key, digestOf({ flaggedAt, control })]
}

type Review = { spender: Address; baseline: Baseline | undefined; tracked: TrackedAllowance[]; now: Control }
type Verdict = { next: Baseline | undefined; event?: WatchEvent; flag?: string; clears?: boolean }

async function reviewFlagged(
  { gate, snapshot, names }: Session,
  review: Review,
  flaggedAt: bigint,
): Promise<Verdict> {
  const { spender, baseline, tracked, now } = review
  const [key, digest] = clearance(gate, spender, flaggedAt, now)
  const query = wordQuery(gate.registries.auditAnchor, KEYED_DIGEST, snapshot.owner, BigInt(key))
  const [answer] = await readAll(viewAt(gate.rpc, snapshot.head.number), [query])
  if (wordOf(answer) !== BigInt(digest)) return { next: baseline }
  const message = `the owner cleared ${nameOf(names, spender)}`
  const event: WatchEvent = { event: 'cleared', level: 'info', message, details: { spender } }
  return { next: { control: now, grants: tracked.map(({ grant }) => grant) }, event, clears: true }
}

async function reviewSpender(session: Session, review: Review): Promise<Verdict> {
  const { gate, snapshot, names } = session
  const { spender, baseline, tracked, now } = review
  if (baseline?.flaggedAt !== undefined) return reviewFlagged(session, review, baseline.flaggedAt)
  const head = snapshot.head.number
  const controlAt = async (block: bigint): Promise<Control> =>
    (block < head && (await ifServed(readControls(gate.rpc, [spender], block)))?.get(spender)) || now
  const standing = tracked.filter(({ amount }) => amount > 0n)
  const grantedAt = min(head, ...tracked.map(({ sinceBlock }) => sinceBlock).filter((block) => block > 0n))
  const control = baseline?.control ?? (await controlAt(grantedAt))
  // One that holds nothing now is judged as it was when it last did: it may have been changed to take it all.
  const last = standing.length > 0 ? now : await controlAt(max(0n, ...tracked.map(({ block }) => block)))
  const change = findChange(control, last)
  const grants = standing.map(({ grant }) => grant)
  if (!change) return { next: grants.length > 0 ? { control, grants } : undefined }
  const event: WatchEvent = {
    event: `${change.kind}-changed`,
    level: 'alert',
    message: `${nameOf(names, spender)} is flagged: ${change.reason}`,
    details: { spender, block: String(head), was: control, now: last },
  }
  return { next: { control, grants, flaggedAt: head }, event, flag: change.reason }
}

/** Compares every spender with its baseline. It flags those that changed, and clears those that the owner has accepted. */
export async function reviewSpenders(session: Session): Promise<WatchEvent[]> {
  const { gate, snapshot, earlier } = session
  const { baselines, bySpender } = await gate.store.read(async (db) => {
    const baselines = (await baselinesNote.read(db)) ?? {}
    const bySpender = new Map(
      Object.keys(baselines).map((key) => [key as Address, new Map<string, TrackedAllowance>()]),
    )
    const known = [...earlier, ...(await liveAllowances(db))].map(({ grant }) => grant)
    for (const grant of [...known, ...Object.values(baselines).flatMap(({ grants }) => grants)]) {
      const own = bySpender.get(grant.spender) ?? new Map<string, TrackedAllowance>()
      if (!own.has(grantKey(grant))) own.set(grantKey(grant), await readAllowance(db, grant))
      bySpender.set(grant.spender, own)
    }
    return { baselines, bySpender }
  })
  const controls = await readControls(gate.rpc, [...bySpender.keys()], snapshot.head.number)
  const reviewed = await Promise.all(
    [...controls].map(async ([spender, now]) => {
      const tracked = [...(bySpender.get(spender)?.values() ?? [])]
      // A grant made since this block was read is left for the next look.
      if (tracked.some(({ sinceBlock }) => sinceBlock > snapshot.head.number)) return []
      const verdict = await reviewSpender(session, { spender, baseline: baselines[spender], tracked, now })
      return isSame(verdict.next, baselines[spender]) ? [] : [{ spender, ...verdict }]
    }),
  )
  if (reviewed.flat().length === 0) return []
  return gate.store.write(async (tx) => {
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
    const events = verdicts.flatMap(({ event }) => event ?? [])
    await recordEvents(tx, events)
    return events
  })
}

function isSame(one: Baseline | undefined, other: Baseline | undefined): boolean {
  return digestOf(one ?? null) === digestOf(other ?? null)
}
