import type { Address, Hex } from 'viem'
import { lensOf } from '../../accounts/index.ts'
import { readAnchorHistory, stillStands } from '../../chain/index.ts'
import {
  type Effort,
  findPolicy,
  findStoreFault,
  type Gate,
  isStoreBehind,
  observeCurrent,
  type Standing,
  type Survey,
  surveyAllowances,
} from '../../gate/index.ts'
import {
  allGrants,
  grantsInMotion,
  liveAllowances,
  liveSignatures,
  type SignatureRow,
  type TrackedAllowance,
  trailEvents,
} from '../../ledger/index.ts'
import { type Names, PAYLOADS, Refusal } from '../../model/index.ts'
import type { Policy } from '../../policy/index.ts'
import { createNames } from '../../protocols/index.ts'
import { addUnchecked, type Books, openBooks } from './books.ts'
import type { Moment } from './report.ts'
import type { Sight } from './sight.ts'

/** How a reconciliation is made. */
export type ReconcileOptions = {
  /** Whether a duplicate or unauthorized act freezes the wallet. It does by default. */
  freeze?: boolean
}

/** The wallet at one block, with what spenders have drawn up to it booked. */
export type Session = Sight & {
  state: Standing['state']
  moment: Moment
  policy: Policy | undefined
  /** The policy's. While its text is unknown, those of the last one in force that is known. */
  names: Names
  /** False if there is no such policy either, so that nothing says which tokens matter. */
  knowsTokens: boolean
  survey: Survey
  /** The allowances that the ledger followed before that. */
  earlier: TrackedAllowance[]
  /** The signatures that were live before that. */
  earlierSignatures: SignatureRow[]
  /** Tokens with an allowance that was changing or unreadable, so that the gate may book its draws later. */
  unbooked: Address[]
}

/** Reads the wallet's standing and allowances. Refuses in a store whose trail is not the wallet's. */
export async function openSession(gate: Gate, seen?: Standing, effort?: Effort): Promise<Session> {
  const standing = seen ?? (await observeCurrent(gate))
  const { snapshot, state, takenAt } = standing
  if (snapshot.epoch === 0)
    throw new Refusal(
      'NOT_AFFIRMED',
      'the owner has not affirmed this wallet, so it has no history to check',
      {
        hint: 'The owner runs `interlock unfreeze`.',
      },
    )
  const fault = await gate.ledger.read((db) => findStoreFault(db, standing))
  if (fault) throw fault
  const policy = await findPolicy(gate, snapshot.digest)
  const known = policy ?? (await findLastPolicy(gate))
  const names = known?.names ?? createNames(gate.wallet)
  const earlier = await gate.ledger.read(liveAllowances)
  const earlierSignatures = await gate.ledger.read(liveSignatures)
  const moving = await gate.ledger.read(grantsInMotion)
  const survey = await surveyAllowances(gate, names, standing, { isReconciling: true, effort })
  const unbooked = [...moving.values(), ...survey.unreadable].map(({ token }) => token)
  return {
    ...{ gate, snapshot, state, policy, names, survey, earlier, earlierSignatures, unbooked },
    knowsTokens: known !== undefined,
    lens: lensOf(gate),
    isShort: survey.isShort,
    isBehind: await gate.ledger.read((db) => isStoreBehind(db, standing)),
    grants: await gate.ledger.read(allGrants),
    moment: { takenAt, affirmedBlock: snapshot.affirmedBlock },
  }
}

/** The newest policy that the trail saw in force and whose text is known. */
async function findLastPolicy(gate: Gate): Promise<Policy | undefined> {
  const digests: Hex[] = []
  const registry = PAYLOADS.registry.pick({ digest: true })
  for await (const { payload } of trailEvents(gate.ledger, { registry })) digests.push(payload.digest)
  for (const digest of new Set(digests.reverse())) {
    const policy = await findPolicy(gate, digest)
    if (policy) return policy
  }
  return undefined
}

/** Empty books that start at the first affirmation of this store. What another store kept is unchecked. */
export async function openFirstBooks({ gate, snapshot }: Session): Promise<Books> {
  const where = { ...gate.registries, wallet: gate.sender, block: snapshot.head.number }
  const { affirmations } = await readAnchorHistory(gate.rpc, where)
  const storeIds = new Set<string>()
  for await (const { payload } of trailEvents(gate.ledger, { store: PAYLOADS.store }))
    storeIds.add(payload.storeId)
  const start = affirmations.find(({ storeId }) => storeIds.has(storeId))?.block ?? snapshot.affirmedBlock
  const books = { ...openBooks(start), nonce: await nonceWhenFirstAffirmed(gate, start) }
  const first = affirmations[0]?.block ?? start
  if (first < start)
    addUnchecked(books, {
      fromBlock: first,
      toBlock: start - 1n,
      reason: 'another store kept the trail then',
    })
  return books
}

/** The trail outlasts the node's state. */
async function nonceWhenFirstAffirmed({ ledger }: Gate, block: bigint): Promise<number | undefined> {
  const registry = PAYLOADS.registry.pick({ affirmedBlock: true, nextNonce: true })
  for await (const { payload } of trailEvents(ledger, { registry }))
    if (payload.affirmedBlock === block) return payload.nextNonce
  return undefined
}

/** Whether the last block that some books read is still on the chain. */
export async function isOnChain({ gate, snapshot }: Session, { block, hash }: Books): Promise<boolean> {
  return block <= snapshot.head.number && (await stillStands(gate.rpc, block, hash))
}
