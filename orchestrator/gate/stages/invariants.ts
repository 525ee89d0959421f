import type { Address } from 'viem'
import { timeAt } from '../../chain/head.ts'
import type { Reading } from '../../effects/measure.ts'
import { balanceKey } from '../../effects/probes.ts'
import { usableAmount } from '../../intent/assets.ts'
import type { Names } from '../../intent/names.ts'
import { checkFees, checkMinBalances } from '../../invariants/balances.ts'
import { budgetsFor, checkBudgets } from '../../invariants/budgets.ts'
import { risesOf } from '../../invariants/claim.ts'
import { checkExposure } from '../../invariants/exposure.ts'
import { checkSlots } from '../../invariants/storage.ts'
import type { Db } from '../../store/store.ts'
import { scanApprovals } from '../approval-scan.ts'
import { absorbAllowances } from '../draws.ts'
import { type Outstanding, readOutstanding, readUses } from '../ledger.ts'
import { NotYet } from '../run.ts'
import { assertTraceCurrent, type Context, type Examined } from './effect.ts'

/** How long one pass spends catching up on approval events. */
const SCAN_BUDGET_MS = 15_000

/** Stage 3: the standing rules hold on the state after the calls, whatever was declared. */
export async function checkInvariants(context: Context, examined: Examined): Promise<void> {
  const { gate, permit, standing } = context
  const { names } = permit.policy
  const { head } = standing.snapshot
  const claims = examined.plans.map(({ claim }) => claim)
  if (claims.some((claim) => risesOf(claim).length > 0) && (examined.coverage?.to ?? -1n) < head.number) {
    const { to } = await scanApprovals(gate, names, head.number, SCAN_BUDGET_MS)
    throw new NotYet(
      'SCAN_BEHIND',
      `approvals have been searched up to block ${to} of ${head.number}, so the total exposure is not known yet`,
      'Run `interlock status`, which finishes the search, and try again.',
    )
  }
  await absorbAllowances(gate, head, [...(examined.measured.readings[0]?.allowances.values() ?? [])])
  checkSlots(
    names,
    await examined.slots,
    claims.every(({ isRevoke }) => isRevoke),
  )
  await gate.store.read((db) => judge(db, context, examined))
}

/** The invariants that depend on the ledger. They run again inside the transaction that reserves. */
export async function judge(db: Db, context: Context, { plans, measured }: Examined): Promise<Outstanding> {
  const { permit, standing, request } = context
  const { names, limits } = permit.policy
  const { snapshot } = standing
  const now = timeAt(snapshot.head.timestamp)
  const outstanding = await readOutstanding(db, snapshot, request.resumes)
  assertTraceCurrent(measured, outstanding.unseen, request)
  const claims = plans.map(({ claim }) => claim)
  const pending = outstanding.unseen.map(({ plan }) => plan.claim)
  const exposures = [...(measured.readings[0]?.allowances.values() ?? [])].map((allowance) => ({
    grant: allowance.grant,
    amount: usableAmount(allowance, BigInt(now)),
  }))
  checkExposure(names, limits, { claims, pending, exposures, registryCaps: snapshot.caps })
  checkFees(names, limits, claims)
  // A step that a reorg reopened has been charged already.
  const uncharged = request.resumes?.steps[request.resumes.position]?.charged ? [] : claims
  checkBudgets(
    names,
    limits,
    uncharged,
    await readUses(db, budgetsFor(limits, uncharged), outstanding.reserved, now),
  )
  checkMinBalances(names, limits, {
    claims,
    pending,
    balances: measured.readings.map((reading) => walletBalances(names, reading)),
  })
  return outstanding
}

/** The wallet's balance of each of the policy's tokens in one state. */
export function walletBalances(names: Names, { balances }: Reading): Map<Address, bigint> {
  return new Map(
    [...names.tokens.values()].map((token) => [
      token.address,
      balances.get(balanceKey(token, names.wallet)) ?? 0n,
    ]),
  )
}
