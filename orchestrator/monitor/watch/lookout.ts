import { max, toJson } from '../../base/index.ts'
import { atPriority, type Pulse, readPulse, timeAt } from '../../chain/index.ts'
import {
  afterOtherFreezes,
  type Effort,
  freezeChain,
  type Gate,
  isFarBehind,
  newestBlock,
  observeCurrent,
  policyInForce,
  type Standing,
} from '../../gate/index.ts'
import { Refusal } from '../../model/index.ts'
import { openSession, type Session } from '../reconcile/session.ts'
import { INSPECT_EVERY_MS } from './cadence.ts'
import { reviewControls } from './controls.ts'
import { followChain, readUnchecked, sweep } from './cursor.ts'
import { findDue, revokeDue, type Setbacks } from './defend.ts'
import type { Duties, Tick } from './duties.ts'
import { recordEvents, type WatchEvent } from './events.ts'
import { reviewLoans } from './loans.ts'
import { reviewSpenders } from './spenders.ts'
import { markStore, type Stillness, type Stir, stirInStore, stirOnChain, takeStillness } from './stillness.ts'

/** A full reading of the wallet. `quiet` is what the one before it saw, with the last pulse that showed no change. */
export type Inspection = { session: Session; quiet: Stillness | undefined }

/** What a watcher can do, apart from when it does so. None of it throws. */
export type Lookout = {
  /** What the last inspection saw, if it saw all that it should. */
  still(): Stillness | undefined
  /** What has changed since then. With `asksNode` off, only the store is asked. */
  feel(tick: Tick, asksNode: boolean): Promise<Stir>
  /** Reads the wallet and its spenders in full, and revokes what is due. A watcher that will run on gives an `effort`. */
  defend(tick: Tick, effort?: Effort): Promise<Inspection | undefined>
  /** Reconciles the blocks up to an inspection. */
  follow(tick: Tick, inspection: Inspection, signal?: AbortSignal): Promise<void>
  /** Passes the quiet blocks since. False if their logs call for an inspection. */
  sweep(tick: Tick): Promise<boolean>
}

/** Puts the store's freeze on chain too, where it outlasts a lost store or a re-delegation that is undone. */
async function carryFreeze(gate: Gate, { state, snapshot }: Standing): Promise<WatchEvent[]> {
  if (!state.freeze || snapshot.flagged || !(await gate.guardian())) return []
  const outcome = await afterOtherFreezes(gate, async () => {
    // The owner may have affirmed since the snapshot, or the node may have been behind.
    const now = await observeCurrent(gate)
    return now.state.freeze && !now.snapshot.flagged ? freezeChain(gate, now.state.freeze.reason) : undefined
  })
  if (!outcome) return []
  if ('problem' in outcome) throw new Refusal('FREEZE_NOT_SENT', outcome.problem)
  const message = `the wallet is frozen: ${state.freeze.reason}`
  const event: WatchEvent = { event: 'frozen', level: 'alert', message, details: outcome }
  await gate.ledger.write((tx) => recordEvents(tx, [event]))
  return [event]
}

/** Creates a lookout. With `freeze`, a bypass freezes the wallet. */
export function createLookout(gate: Gate, { perform, announce }: Duties, freeze: boolean): Lookout {
  const setbacks: Setbacks = new Map()
  let still: Stillness | undefined

  /** Whether the node has fallen behind. Its pulses would show no change, so an inspection is needed to report it. */
  async function isStale({ session }: Stillness, pulse: Pulse): Promise<boolean> {
    const newest = newestBlock(gate)
    newest.number = max(newest.number, pulse.block)
    const ageOf = (ms: number): number => (Date.now() - ms) / 1000
    // An idle development chain has an old head though nothing is wrong, so it gets an inspection only now and then.
    const age = Math.min(ageOf(Number(pulse.timestamp) * 1000), ageOf(session.moment.takenAt))
    return age > gate.settings.maxHeadAge || isFarBehind(gate, newest.number - pulse.block)
  }

  async function compare(tick: Tick, seen: Stillness, asksNode: boolean): Promise<Stir> {
    const { session, queries, last } = seen
    if (Math.abs(Date.now() - session.moment.takenAt) > INSPECT_EVERY_MS) return 'alarm'
    const pulse = asksNode
      ? await atPriority('urgent', () => readPulse(gate.rpc, gate.sender, queries))
      : last
    // The store is read second, so that it knows of every action that the pulse shows.
    const inStore = await stirInStore(gate, seen)
    if (asksNode && (await isStale(seen, pulse))) return 'alarm'
    // A lagging backend has nothing new to say.
    const isNewer = pulse.block >= last.block
    const onChain = isNewer ? stirOnChain(seen, pulse) : 'none'
    if (isNewer && onChain === 'none' && inStore === 'none') seen.last = pulse
    const now = Math.max(Number(pulse.timestamp), timeAt(session.snapshot.head.timestamp))
    const isDue = (await findDue(session, setbacks, now)).length > 0
    if (isDue || onChain === 'alarm' || (onChain === 'own' && inStore === 'none')) return 'alarm'
    Object.assign(tick, { block: String(seen.last.block), frozen: session.state.freeze !== undefined })
    return inStore
  }

  async function listUnchecked(tick: Tick, { moment }: Session): Promise<void> {
    const unchecked = await gate.ledger.read((db) => readUnchecked(db, moment.affirmedBlock))
    tick.unchecked = toJson(unchecked) as Tick['unchecked']
  }

  async function passQuiet(tick: Tick, { session, last }: Stillness): Promise<boolean> {
    const events = await sweep(session, last)
    announce(tick, events ?? [])
    await listUnchecked(tick, session)
    return events !== undefined
  }

  return {
    still: () => still,

    async feel(tick, asksNode) {
      const seen = still
      if (!seen) return 'alarm'
      return (await perform(tick, 'read the chain', () => compare(tick, seen, asksNode))) ?? 'none'
    },

    async defend(tick, effort) {
      const quiet = still
      still = undefined
      const opening = await perform(tick, 'read the chain', async () => ({
        before: await gate.ledger.read(markStore),
        standing: await observeCurrent(gate),
      }))
      if (!opening) return undefined
      const { before, standing } = opening
      const { head } = standing.snapshot
      Object.assign(tick, { block: String(head.number), frozen: standing.state.freeze !== undefined })
      await perform(tick, 'freeze on chain', async () => announce(tick, await carryFreeze(gate, standing)))
      // Stores keep a failing duty by its name, so this one keeps its name for every kind of account.
      await perform(tick, 'review the Safe', async () =>
        announce(tick, await reviewControls(gate, standing.snapshot)),
      )
      const session = await perform(tick, 'read the allowances', () => openSession(gate, standing, effort))
      if (!session) return undefined
      const mark = await perform(tick, 'review the spenders', async () => {
        const { grants } = await gate.ledger.read(markStore)
        const { events, isWhole } = await reviewSpenders(session)
        announce(tick, events)
        return isWhole ? { ...before, grants } : undefined
      })
      await perform(tick, 'revoke', async () => announce(tick, await revokeDue(session, setbacks)))
      await perform(tick, 'review the loans', async () => announce(tick, await reviewLoans(session)))
      const { coverage } = session.survey
      await perform(tick, 'search for approvals', async () => {
        if (coverage instanceof Refusal) throw coverage
      })
      // A search that cannot be done is no reason to inspect every time. One that is under way is.
      const isSearching = !(coverage instanceof Refusal) && coverage.to < head.number
      if (mark && !isSearching)
        still = await perform(tick, 'take the pulse', () => takeStillness(session, mark))
      return { session, quiet }
    },

    async follow(tick, { session, quiet }, signal) {
      const following = {
        freeze,
        announce: (events: readonly WatchEvent[]) => announce(tick, events),
        signal,
      }
      await perform(tick, 'find the policy in force', () => policyInForce(gate, session.snapshot.digest))
      await perform(tick, 'check the newest blocks', () =>
        atPriority('history', async () => {
          if (quiet && quiet.last.block < session.snapshot.head.number) await passQuiet(tick, quiet)
          await followChain(session, following)
          await listUnchecked(tick, session)
        }),
      )
      tick.frozen ||= tick.events.some(({ event }) => event === 'frozen')
    },

    async sweep(tick) {
      const seen = still
      if (!seen) return false
      const pass = () => atPriority('history', () => passQuiet(tick, seen))
      return (await perform(tick, 'check the newest blocks', pass)) ?? true
    },
  }
}
