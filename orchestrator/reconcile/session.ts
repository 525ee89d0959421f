import type { Address } from 'viem'
import { z } from 'zod'
import { trailPages } from '../audit/trail.ts'
import { Refusal } from '../base/errors.ts'
import { wireWord } from '../base/wire.ts'
import { readAnchorHistory } from '../chain/registries.ts'
import { SPONSOR_STATION } from '../executors/keeperhub/constants.ts'
import type { Gate } from '../gate/gate.ts'
import { grantsInMotion } from '../gate/ledger.ts'
import { observe, type Standing } from '../gate/observe.ts'
import { findPolicy } from '../gate/policies.ts'
import { findStoreFault } from '../gate/stages/freeze.ts'
import { type Survey, surveyAllowances } from '../gate/survey.ts'
import { createNames, type Names } from '../intent/names.ts'
import type { Policy } from '../policy/policy.ts'
import { liveAllowances, type TrackedAllowance } from '../store/allowances.ts'
import { grantedTokens } from '../store/granted-tokens.ts'
import { addUnchecked, type Books, openBooks } from './books.ts'
import type { Sight } from './follow.ts'
import type { Moment } from './report.ts'

/** How a reconciliation is made. */
export type ReconcileOptions = {
  /** Whether a duplicate or unauthorized act freezes the wallet. It does by default. */
  freeze?: boolean
  /** The sponsor's gas station, if it is not KeeperHub's. */
  station?: Address
}

/** The wallet at one block, with what spenders have drawn up to it booked. */
export type Session = Sight & {
  state: Standing['state']
  moment: Moment
  policy: Policy | undefined
  names: Names
  survey: Survey
  /** The allowances that the ledger followed before that. */
  earlier: TrackedAllowance[]
  /** Tokens with an allowance that was changing or unreadable, so that the gate may book its draws later. */
  unbooked: Address[]
}

/** Reads the wallet's standing and allowances. Refuses in a store whose trail is not the wallet's. */
export async function openSession(gate: Gate, options: ReconcileOptions, known?: Standing): Promise<Session> {
  const standing = known ?? (await observe(gate))
  const { snapshot, state, takenAt } = standing
  if (snapshot.epoch === 0)
    throw new Refusal(
      'NOT_AFFIRMED',
      'the owner has not affirmed this wallet, so it has no history to check',
      {
        hint: 'The owner runs `interlock unfreeze`.',
      },
    )
  const fault = await gate.store.read((db) => findStoreFault(db, standing))
  if (fault) throw fault
  const policy = await findPolicy(gate, snapshot.digest)
  const names = policy?.names ?? createNames(gate.wallet)
  const earlier = await gate.store.read(liveAllowances)
  const moving = await gate.store.read(grantsInMotion)
  const survey = await surveyAllowances(gate, names, snapshot.head)
  const unbooked = [...moving.values(), ...survey.unreadable].map(({ token }) => token)
  const { rpc, chainId, wallet } = gate
  return {
    ...{ gate, snapshot, state, policy, names, survey, earlier, unbooked },
    lens: { rpc, chainId, wallet, station: options.station ?? SPONSOR_STATION },
    granted: await gate.store.read(grantedTokens),
    moment: { takenAt, affirmedBlock: snapshot.affirmedBlock },
  }
}

const payloadOf = <T>(schema: z.ZodType<T>, line: string): T => schema.parse(JSON.parse(line).payload)

/** Empty books that start at the first affirmation of this store. What another store kept is unchecked. */
export async function openFirstBooks({ gate, snapshot }: Session): Promise<Books> {
  const where = { ...gate.registries, wallet: gate.wallet, block: snapshot.head.number }
  const { affirmations } = await readAnchorHistory(gate.rpc, where)
  const storeIds = new Set<string>()
  for await (const lines of trailPages(gate.store, { types: ['store'] }))
    for (const line of lines) storeIds.add(payloadOf(z.object({ storeId: wireWord }), line).storeId)
  const start = affirmations.find(({ storeId }) => storeIds.has(storeId))?.block ?? snapshot.affirmedBlock
  const books = openBooks(start)
  const first = affirmations[0]?.block ?? start
  if (first < start)
    addUnchecked(books, {
      fromBlock: first,
      toBlock: start - 1n,
      reason: 'another store kept the trail then',
    })
  return books
}
