import type { Address } from 'viem'
import { min } from '../../base/index.ts'
import {
  type Db,
  liveAllowances,
  liveSignatures,
  readAllowance,
  signaturesEndedAfter,
  type TrackedAllowance,
} from '../../ledger/index.ts'
import { type Grant, grantKey } from '../../model/index.ts'
import type { Session } from '../reconcile/session.ts'
import { readSignedGrants, type SignedGrant } from './signed-grants.ts'

/** What one spender holds, or held at the last inspection: allowances, and signatures that are still live. */
export type Holding = { tracked: TrackedAllowance[]; signed: SignedGrant[] }

/** Every spender that holds something now, did before the session's survey, or is `watched`. */
export async function readHolders(
  db: Db,
  { earlier, earlierSignatures }: Session,
  watched: Record<Address, { grants: Grant[]; signed?: SignedGrant[] }>,
): Promise<Map<Address, Holding>> {
  const holders = new Map<Address, Holding>()
  const holdingOf = (spender: Address): Holding => {
    const holding = holders.get(spender) ?? { tracked: [], signed: [] }
    holders.set(spender, holding)
    return holding
  }
  const add = (one: TrackedAllowance): void => {
    const { tracked } = holdingOf(one.grant.spender)
    if (!tracked.some(({ grant }) => grantKey(grant) === grantKey(one.grant))) tracked.push(one)
  }
  for (const spender of Object.keys(watched)) holdingOf(spender as Address)
  const baselines = Object.values(watched)
  const known = [...earlier, ...(await liveAllowances(db))].map(({ grant }) => grant)
  const grants = [...known, ...baselines.flatMap((one) => one.grants)]
  for (const grant of new Map(grants.map((one) => [grantKey(one), one])).values())
    add(await readAllowance(db, grant))
  const live = await liveSignatures(db)
  for (const one of await readSignedGrants(db, live)) holdingOf(one.grant.spender).signed.push(one)

  // A signature may have been submitted and drawn in full since the last inspection.
  const liveIds = new Set(live.map(({ actionId }) => actionId))
  const ended = earlierSignatures.filter(({ actionId }) => !liveIds.has(actionId))
  const given = [...(await readSignedGrants(db, ended)), ...baselines.flatMap(({ signed = [] }) => signed)]
  for (const { grant, block } of given) {
    const tracked = await readAllowance(db, grant)
    if (tracked.sinceBlock > block) add(tracked)
  }
  return holders
}

/** The block since which a spender has held something without a break, as an allowance or a signature. */
export async function readHeldSince(
  db: Db,
  spender: Address,
  holding: Holding,
  head: bigint,
): Promise<bigint> {
  const blocks = [
    ...holding.tracked.map(({ openedBlock, sinceBlock }) => openedBlock ?? sinceBlock),
    ...holding.signed.map(({ block }) => block),
  ]
  const opened = min(head, ...blocks.filter((block) => block > 0n))
  const rows = await signaturesEndedAfter(db, opened - 1n)
  const own = rows.filter(({ uses }) => uses.some(({ party }) => party === spender))
  return min(opened, ...(await readSignedGrants(db, own)).map(({ block }) => block))
}
