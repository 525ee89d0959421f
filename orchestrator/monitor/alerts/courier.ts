import { setTimeout as sleep } from 'node:timers/promises'
import type { Entry } from '../../audit/index.ts'
import { unlessAborted } from '../../base/index.ts'
import type { Gate } from '../../gate/index.ts'
import { isAlive, type Lease, type Tx, withLease } from '../../ledger/index.ts'
import { recordEvents } from '../watch/events.ts'
import { cursorOf, deliveryOf, type Quiet, readCursor, readWanted } from './backlog.ts'
import { readConsoleUrl } from './console-url.ts'
import type { Destination, DestinationName, Outcome } from './destination.ts'

/** Longer than any destination takes over one entry. */
const LEASE_MS = 30_000
/** A pause up to this long is waited out. After a longer one, a later round goes on. */
const SHORT_PAUSE_MS = 5_000
/** No service's word stops alerts for longer than this. */
const LONGEST_PAUSE_MS = 600_000
/** After this many failures running, the other destinations are told. */
const TRIES_BEFORE_ALERT = 3

/** How a round of delivery ended. After a `problem`, the next one starts with the entry that failed. */
export type Round = Pick<Outcome, 'problem' | 'status'> & { delivered: number }

/** What a round needs besides its destination. */
export type RoundOptions = { consoleUrl?: string; signal?: AbortSignal }

function quietAfter({ pauseMs = 0 }: Outcome): Quiet {
  const from = Date.now()
  return { from, until: from + Math.min(pauseMs, LONGEST_PAUSE_MS) }
}

/** The milliseconds left of a pause. One that starts far in the future was dated by a wrong clock. */
function leftOf({ from, until }: Quiet = { from: 0, until: 0 }): number {
  return Date.now() > from - LEASE_MS ? Math.max(until - Date.now(), 0) : 0
}

/** Takes the right to send an entry, or says how long the service wants quiet. Another process may have been first. */
async function takeTurn(
  tx: Tx,
  name: DestinationName,
  { seq }: Entry,
  lease: Lease,
): Promise<'mine' | 'theirs' | { waitMs: number }> {
  const delivery = (await deliveryOf(name).read(tx)) ?? {}
  if (isAlive(delivery.holder) || (await readCursor(tx, name)) >= seq) return 'theirs'
  const waitMs = leftOf(delivery.quiet)
  if (waitMs > 0) return { waitMs }
  await deliveryOf(name).save(tx, { ...delivery, holder: lease })
  return 'mine'
}

async function advance(tx: Tx, name: DestinationName, seq: number): Promise<void> {
  await cursorOf(name).save(tx, Math.max(seq, (await cursorOf(name).read(tx)) ?? -1))
}

async function settle(tx: Tx, name: DestinationName, { seq }: Entry, outcome: Outcome): Promise<void> {
  const { problem } = outcome
  const quiet = quietAfter(outcome)
  const now = Date.now()
  if (!problem) await advance(tx, name, seq)
  const { since = new Date(now).toISOString(), tries = 0 } = (await deliveryOf(name).read(tx))?.failure ?? {}
  if (!problem && tries >= TRIES_BEFORE_ALERT) {
    const message = `can deliver events to ${name} again`
    await recordEvents(tx, [{ event: 'recovered', level: 'info', message, details: { destination: name } }])
  }
  if (!problem) return deliveryOf(name).save(tx, { quiet })
  await deliveryOf(name).save(tx, { quiet, failure: { problem, since, at: now, tries: tries + 1 } })
  if (tries + 1 !== TRIES_BEFORE_ALERT) return
  const message = `could not deliver events: ${problem}`
  const details = { destination: name, subject: name }
  await recordEvents(tx, [{ event: 'problem', level: 'alert', message, details }])
}

/** Sends one entry. It gives nothing if that is not this process's to do now. */
async function carry(
  gate: Gate,
  destination: Destination,
  entry: Entry,
  options: RoundOptions,
): Promise<Outcome | undefined> {
  const { ledger } = gate
  const { name } = destination
  const { signal } = options
  while (!signal?.aborted) {
    const turn = await withLease(LEASE_MS, false, async (lease) => {
      const whose = await ledger.write((tx) => takeTurn(tx, name, entry, lease))
      if (whose !== 'mine') return whose
      const outcome = await destination.send(gate, entry, options.consoleUrl ?? (await readConsoleUrl(gate)))
      await ledger.write((tx) => settle(tx, name, entry, outcome))
      return { outcome }
    })
    if (turn === 'theirs') return undefined
    if ('outcome' in turn) return turn.outcome
    if (turn.waitMs > SHORT_PAUSE_MS) {
      const { failure } = (await ledger.read(deliveryOf(name).read)) ?? {}
      return failure && { problem: failure.problem }
    }
    await sleep(turn.waitMs, undefined, { signal }).catch(unlessAborted)
  }
  return undefined
}

/** Sends an entry that is no part of the trail, at the service's pace. A destination that takes it is no longer failing. */
export async function carrySample(
  gate: Gate,
  { name, send }: Destination,
  entry: Entry,
  consoleUrl: string,
): Promise<Outcome> {
  const note = deliveryOf(name)
  const waitMs = leftOf((await gate.ledger.read(note.read))?.quiet)
  if (waitMs <= SHORT_PAUSE_MS) await sleep(waitMs)
  const outcome = await send(gate, entry, consoleUrl)
  if (!outcome.problem)
    await gate.ledger.write(async (tx) =>
      note.save(tx, { ...(await note.read(tx)), failure: undefined, quiet: quietAfter(outcome) }),
    )
  return outcome
}

/**
 * Sends a destination what it has not had, in order. Of any number of processes, one sends each entry; only a crash
 * or a lost answer repeats one. A destination that fails is reported, not thrown.
 */
export async function deliver(
  gate: Gate,
  destination: Destination,
  options: RoundOptions = {},
): Promise<Round> {
  const { ledger } = gate
  const { name } = destination
  // Until a new destination's place is saved it moves with the clock, and would pass what comes while nothing runs.
  if ((await ledger.read(cursorOf(name).read)) === undefined)
    await ledger.write(async (tx) => advance(tx, name, await readCursor(tx, name)))
  let delivered = 0
  for (let hasMore = true; hasMore; ) {
    const after = await ledger.read((db) => readCursor(db, name))
    const page = await readWanted(gate, name, after)
    for (const entry of page.entries) {
      const outcome = await carry(gate, destination, entry, options)
      if (!outcome) return { delivered }
      if (outcome.problem) return { delivered, problem: outcome.problem, status: outcome.status }
      delivered++
    }
    if (page.end > (page.entries.at(-1)?.seq ?? after))
      await ledger.write((tx) => advance(tx, name, page.end))
    hasMore = page.hasMore
  }
  return { delivered }
}
