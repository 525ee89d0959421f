import { type Address, zeroAddress } from 'viem'
import { stringify } from '../../base/index.ts'
import {
  type Answer,
  allowanceQuery,
  balanceQuery,
  controlGetters,
  controlSlots,
  type Pulse,
  type PulseQueries,
  permitQueries,
  readPulse,
  registryQueries,
  slotQuery,
  venueQueries,
  wordOf,
} from '../../chain/index.ts'
import { contractsOf, type Gate } from '../../gate/index.ts'
import { type Db, knownGrants, readWalletState, trailHead, trailPages } from '../../ledger/index.ts'
import { type Grant, grantKey, PERMIT2, tokensWithBalance } from '../../model/index.ts'
import type { Session } from '../reconcile/session.ts'
import { haveLoansStirred } from './loans.ts'
import { acceptanceQuery, baselinesNote } from './spenders.ts'

// An inspection costs about twenty node calls. Between two, the watcher takes a pulse: one or two calls that ask the
// same getters each time. It inspects again when the answers, or the store, differ from what it last saw.

/** The trail entries that say that the gate has acted. */
const ACT_ENTRIES = ['attempt', 'execution', 'settlement', 'signature'] as const

/** The store as an inspection found it, before it reviewed the spenders. */
export type StoreMark = { seq: number; grants: Grant[] }

/**
 * What an inspection saw, to compare later pulses with. The getters come in four groups, in this order: controls (of the
 * registries, the wallet and its spenders), signs of an act (counters and allowances), balances, and loans.
 */
export type Stillness = StoreMark & {
  session: Session
  queries: PulseQueries
  /** Where the later groups start among the getters. */
  starts: { acts: number; balances: number; loans: number }
  /** The newest pulse that showed no change. */
  last: Pulse
  /** Whether a spender is watched. */
  hasSpenders: boolean
}

/** What has changed since an inspection: nothing, what the gate's `own` actions may explain, or what needs an inspection now. */
export type Stir = 'none' | 'own' | 'alarm'

/** Reads the store's side of a `Stillness`. */
export async function markStore(db: Db): Promise<StoreMark> {
  return { seq: (await trailHead(db))?.seq ?? -1, grants: await knownGrants(db) }
}

/** Takes the pulse at a session's head. Gives nothing on a chain whose EVM shows neither its own height nor a nonce. */
export async function takeStillness(session: Session, mark: StoreMark): Promise<Stillness | undefined> {
  const { gate, snapshot, names, lens } = session
  const { rpc, wallet, sender, account } = gate
  const spenders = Object.entries((await gate.ledger.read(baselinesNote.read)) ?? {})
  const tokens = tokensWithBalance(names)
  const controls = [
    ...registryQueries(gate.registries, sender, snapshot.guardians),
    ...(account.controls?.queries ?? []),
    ...spenders.flatMap(([spender, { control, flaggedAt }]) => [
      ...controlGetters(spender as Address, control),
      ...(flaggedAt === undefined ? [] : [acceptanceQuery(session, spender as Address)]),
    ]),
  ]
  const acts = [
    slotQuery(sender, lens.history.relaySlot),
    ...(lens.history.ownersActCount ? [lens.history.ownersActCount] : []),
    ...contractsOf(names).flatMap((address) => (address === PERMIT2 ? [] : permitQueries(address, wallet))),
    ...mark.grants.map((grant) => allowanceQuery(grant, wallet)),
  ]
  const queries = {
    getters: [
      ...controls,
      ...acts,
      ...tokens.map((token) => balanceQuery(token, wallet)),
      ...venueQueries(session.policy?.places.venues ?? [], wallet),
    ],
    slots: spenders.flatMap(([spender]) => controlSlots(spender as Address)),
  }
  const last = await readPulse(rpc, sender, queries, snapshot.head.number)
  if (last.block !== snapshot.head.number || last.created === zeroAddress) return undefined
  const balances = controls.length + acts.length
  const starts = { acts: controls.length, balances, loans: balances + tokens.length }
  return { ...mark, session, queries, starts, last, hasSpenders: spenders.length > 0 }
}

/** What the store has learned since an inspection, at no cost to the node. */
export async function stirInStore({ ledger }: Gate, { session, seq, grants }: Stillness): Promise<Stir> {
  const [state, known] = await ledger.read(
    async (db) => [await readWalletState(db), await knownGrants(db)] as const,
  )
  const watched = new Set(grants.map(grantKey))
  const isAsSeen =
    stringify([state.freeze, state.seen]) === stringify([session.state.freeze, session.state.seen])
  if (!isAsSeen || known.some((grant) => !watched.has(grantKey(grant)))) return 'alarm'
  for await (const lines of trailPages(ledger, { after: seq, types: ACT_ENTRIES }))
    if (lines.length > 0) return 'own'
  return 'none'
}

/** How a pulse differs from the last one that showed no change. Income and interest do not count as changes. */
export function stirOnChain({ last, starts, session }: Stillness, now: Pulse): Stir {
  const controls = ({ getters, slots }: Pulse): string => stringify([getters.slice(0, starts.acts), slots])
  if (controls(now) !== controls(last)) return 'alarm'
  const acts = ({ getters, created }: Pulse): string =>
    stringify([getters.slice(starts.acts, starts.balances), created])
  const hasFallen = now.getters.some(
    (answer, at) =>
      at >= starts.balances &&
      at < starts.loans &&
      (wordOf(answer) ?? -1n) < (wordOf(last.getters[at]) ?? -1n),
  )
  const loans = ({ getters }: Pulse): Answer[] => getters.slice(starts.loans)
  return hasFallen || haveLoansStirred(session.policy, loans(last), loans(now)) || acts(now) !== acts(last)
    ? 'own'
    : 'none'
}
