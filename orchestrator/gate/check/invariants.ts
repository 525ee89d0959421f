import type { Address } from 'viem'
import { RpcError, timeAt } from '../../chain/index.ts'
import { balanceKey, type Effect, type Reading } from '../../effects/index.ts'
import {
  assertReservationsKnown,
  type Db,
  meterSince,
  readFlags,
  readOutstanding,
} from '../../ledger/index.ts'
import {
  type Claim,
  type Names,
  NotYet,
  nameOf,
  type Plan,
  partsOf,
  Refusal,
  risesOf,
  tokensWithBalance,
  usableAmount,
} from '../../model/index.ts'
import {
  checkMinBalances,
  checkSlots,
  hasGrown,
  isMet,
  judgeClaims,
  type MeterReader,
  type Need,
} from '../../policy/index.ts'
import { bookDraws, FEW_PAGES, scanAllowances, settleSignatures } from '../draws/index.ts'
import { type Gate, hasOperator } from '../wallet/index.ts'
import type { Context, Examined } from './context.ts'
import { assertTraceCurrent } from './in-flight.ts'
import { distrustRacers } from './overwrites.ts'

/** How long one pass spends catching up on `Approval` events. */
const SCAN_BUDGET_MS = 15_000

/** The claims that may land ahead of an action, and the approvals that it still needs. */
export type Judgement = { pending: Claim[]; needs: Need[] }

/** Stage 3: the standing rules hold on the state after the calls, whatever was declared. */
export async function checkInvariants(context: Context, examined: Examined): Promise<Judgement> {
  const { gate, ruling, standing } = context
  const { names } = ruling.policy
  const { head } = standing.snapshot
  const { claims } = examined
  examined.appraisal.check()
  // Owners may give any allowance at any time, so no verdict could wait to know them all.
  const raises =
    !gate.account.history.allowsOutsideActs &&
    claims.flatMap(partsOf).some((part) => risesOf(part).length > 0)
  if (raises && (examined.coverage?.to ?? -1n) < head.number) {
    const { to } = await scanAllowances(gate, {
      names,
      head,
      snapshot: standing.snapshot,
      budgetMs: SCAN_BUDGET_MS,
      mostPages: FEW_PAGES,
    })
    throw new NotYet(
      'SCAN_BEHIND',
      `approvals have been searched up to block ${to} of ${head.number}, so the total exposure is not known yet`,
      'Run `interlock status`, which finishes the search, and try again.',
    )
  }
  await settleSignatures(gate, head)
  const isRevoke = claims.every((claim) => claim.isRevoke)
  const [before] = examined.readings
  if (before) {
    const booking = {
      ...ruling.policy,
      snapshot: standing.snapshot,
      allowances: [...before.allowances.values()],
      balances: walletBalances(names, before),
    }
    await bookDraws(gate, booking, { isHurried: true }).catch((error) => {
      // A revoke needs no budget, so it goes on where the node cannot show the draws.
      if (!isRevoke || !(error instanceof RpcError)) throw error
    })
  }
  checkSlots(names, await examined.slots, isRevoke)
  return gate.ledger.read((db) => judge(db, context, examined))
}

/** The invariants that depend on the ledger. They run again inside the transaction that reserves. */
export async function judge(
  db: Db,
  context: Context,
  { route, plans, claims, readings, runsCode, prices }: Examined,
): Promise<Judgement> {
  const { gate, ruling, standing, request } = context
  const { names, limits } = ruling.policy
  const { snapshot } = standing
  const now = timeAt(snapshot.head.timestamp)
  await assertReservationsKnown(db, claims)
  const submitted = claims.flatMap(({ submits = [] }) => submits)
  const { unseen, pending, reserved, commitments } = await readOutstanding(
    db,
    snapshot,
    request.resumes,
    submitted,
  )
  assertTraceCurrent(context, runsCode, unseen)
  await assertNotFlagged(db, names, claims)
  route?.assertRoom?.(unseen.map(({ plan }) => plan))
  const exposures = [...(readings[0]?.allowances.values() ?? [])].map((allowance) => ({
    grant: allowance.grant,
    amount: usableAmount(allowance, BigInt(now)),
  }))
  // A step that a reorg reopened has been charged already.
  const isCharged = request.resumes?.steps[request.resumes.position]?.charged
  const budgeted = isCharged ? [] : await asBudgeted(db, plans, claims)
  const spentSince: MeterReader = (meter, since) => meterSince(db, meter, since)
  const view = { spentSince, reserved, pending, commitments, exposures, registryCaps: snapshot.caps, prices }
  const needs = await judgeClaims(ruling.policy, view, { claims, budgeted, rules: ruling.rules, now })
  checkMinBalances(names, limits, {
    claims: claims.map((claim) => asWalletPays(gate, claim)),
    pending: pending.map((claim) => asWalletPays(gate, claim)),
    balances: readings.map((reading) => walletBalances(names, reading)),
  })
  return { pending, needs: needs.filter((need) => !isAgreed(context, need, claims, now)) }
}

/** A claim less the fee, if that comes from another balance than the wallet's. */
export function asWalletPays(gate: Gate, claim: Claim): Claim {
  return hasOperator(gate) ? { ...claim, fee: 0n } : claim
}

/** Claims as the budgets see them, an atomic bundle's call by call. */
async function asBudgeted(db: Db, plans: readonly Plan[], claims: readonly Claim[]): Promise<Claim[]> {
  const [plan] = plans
  if (!plan?.claim.parts) return distrustRacers(db, plans, claims)
  // Whether an allowance was drawn on or replaced shows in what that one call sends.
  const steps = plan.claim.parts.map(
    ({ outflows }): Plan => ({
      ...plan,
      effects: [
        ...outflows.map(
          ({ token: address, amount }): Effect => ({
            kind: 'send',
            asset: { standard: 'erc20', address },
            amount,
          }),
        ),
        ...plan.effects.filter(({ kind }) => kind === 'approve'),
      ],
    }),
  )
  return [{ ...plan.claim, parts: await distrustRacers(db, steps, plan.claim.parts) }]
}

/** An approval or an authorization holds only in the epoch and under the policy that it was given for. */
function stillHolds({ standing }: Context, given: Pick<Plan, 'epoch' | 'digest'> | undefined): boolean {
  return given?.epoch === standing.snapshot.epoch && given.digest === standing.snapshot.digest
}

/** The rules whose demands people have met for this action. */
export function agreedRules(context: Context): string[] | undefined {
  const { approved, resumes } = context.request
  const plan = resumes?.steps[resumes.position]?.plan
  if (!stillHolds(context, approved ?? plan)) return undefined
  return approved
    ? approved.demands.filter((demand) => isMet(demand, approved.approvedBy)).map(({ rule }) => rule)
    : plan?.agreed
}

function isAgreed(context: Context, need: Need, claims: readonly Claim[], now: number): boolean {
  const { approved, resumes } = context.request
  if (agreedRules(context)?.includes(need.rule)) return !approved || now <= approved.expiresAt
  // Actions that came later have counted what these steps reserved, so they cannot push them over a threshold.
  const earlier = resumes?.steps.slice(resumes.position).map(({ plan }) => plan) ?? []
  const reserved = earlier.map(({ claim }) => claim)
  return stillHolds(context, earlier[0]) && !hasGrown(need, claims, reserved)
}

async function assertNotFlagged(db: Db, names: Names, claims: readonly Claim[]): Promise<void> {
  const spenders = claims
    .flatMap(partsOf)
    .flatMap(({ approvals }) => approvals)
    .filter(({ before, after }) => after > 0n && after >= before)
  const flags = spenders.length > 0 ? await readFlags(db) : {}
  for (const { grant } of spenders) {
    const flag = flags[grant.spender]
    if (!flag) continue
    throw new Refusal(
      'SPENDER_FLAGGED',
      `${nameOf(names, grant.spender)} gets no new approval: ${flag.reason}`,
      {
        hint: `Once it is trusted again, the owner runs \`interlock watch clear ${nameOf(names, grant.spender)}\`.`,
      },
    )
  }
}

/** The wallet's balance of each of the policy's tokens that has one, in one state. */
export function walletBalances(names: Names, { balances }: Reading): Map<Address, bigint> {
  const counted = tokensWithBalance(names)
  return new Map(counted.map((token) => [token.address, balances.get(balanceKey(token, names.wallet)) ?? 0n]))
}
