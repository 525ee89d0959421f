import type { Address } from 'viem'
import { max } from '../base/math.ts'
import { allowanceFrom, allowanceQuery } from '../chain/holdings.ts'
import { readAll, viewAt } from '../chain/reader.ts'
import type { Receipt } from '../chain/receipts.ts'
import type { Transfer } from '../chain/token-events.ts'
import { frameSchema, readCallTree } from '../effects/call-tree.ts'
import { loggedLoss, sentOf, shareOut } from '../effects/claim.ts'
import { walletTransfers } from '../effects/probes.ts'
import { type Allowance, ETHER, type Grant } from '../intent/assets.ts'
import type { ApprovalChange } from '../invariants/claim.ts'
import type { Plan, StepResult } from '../store/records.ts'
import type { Gate } from './gate.ts'
import { findPolicy } from './policies.ts'

/** What a successful transaction really did. */
export type Actuals = Pick<StepResult, 'outflows' | 'gains'> & {
  transfers: Transfer[]
  /** The allowances that it overwrote, as they stood in the block before. */
  overwritten: Allowance[]
  /** The allowances that an atomic bundle changed, as its block left them. */
  leftOver: Allowance[]
}

/** Whether an approval fell because the step's spender drew on it, rather than being set. */
export function isConsumed({ claim }: Plan, { grant, before, after }: ApprovalChange): boolean {
  return after < before && claim.outflows.some(({ token }) => token === grant.token)
}

/** Reads what a landed step did. A plain transfer needs nothing but its receipt. */
export async function readActuals(gate: Gate, plan: Plan, receipt: Receipt): Promise<Actuals> {
  const { wallet } = gate
  const [moves, overwritten, leftOver, policy] = await Promise.all([
    readMoves(gate, plan, receipt),
    readOverwritten(gate, plan, receipt),
    readLeftOver(gate, plan, receipt),
    findPolicy(gate, plan.digest),
  ])
  const transfers = walletTransfers(wallet, { moves, logs: receipt.logs })
  const claimed = plan.claim.outflows.map(({ token }) => token)
  const listed = transfers
    .map(({ asset }) => asset.address)
    .filter((token) => policy?.names.tokens.has(token))
  const actuals: Actuals = { outflows: [], gains: [], transfers, overwritten, leftOver }
  for (const token of new Set<Address>([...claimed, ...listed])) {
    const logged = loggedLoss(transfers, token, wallet)
    const amount = max(0n, logged) + (plan.unlogged.find((one) => one.token === token)?.amount ?? 0n)
    const otherwise = plan.claim.outflows.find((charge) => charge.token === token)?.to ?? plan.order.call.to
    if (amount > 0n)
      actuals.outflows.push(
        ...shareOut({ token, amount, rules: plan.claim.rules }, sentOf(transfers, token, wallet), otherwise),
      )
    else if (logged < 0n) actuals.gains.push({ token, amount: -logged })
  }
  return actuals
}

/** A refund counts only if the landed transaction's own trace shows it. */
async function readMoves({ rpc, wallet }: Gate, plan: Plan, receipt: Receipt): Promise<Transfer[]> {
  const paid = plan.calls.map(({ to, value }) => ({ asset: ETHER, from: wallet, to, amount: value }))
  if (!plan.getsEther) return paid
  return rpc
    .request('debug_traceTransaction', [receipt.hash, { tracer: 'callTracer' }], frameSchema, { alone: true })
    .then((root) => readCallTree(root).moves)
    .catch(() => paid)
}

/** A spender can draw on an old allowance between the verdict and the approval that replaces it. */
async function readOverwritten(gate: Gate, plan: Plan, receipt: Receipt): Promise<Allowance[]> {
  const grants = plan.claim.approvals
    .filter((change) => change.before > 0n && !isConsumed(plan, change))
    .map(({ grant }) => grant)
  const block = receipt.blockNumber - 1n
  return block === plan.order.block ? [] : readAllowancesAt(gate, grants, block)
}

/** A bundle may set an allowance and draw on it, so its claim holds only the most that can be left. */
function readLeftOver(gate: Gate, { calls, claim }: Plan, receipt: Receipt): Promise<Allowance[]> {
  const grants = calls.length > 1 ? claim.approvals.map(({ grant }) => grant) : []
  return readAllowancesAt(gate, grants, receipt.blockNumber)
}

async function readAllowancesAt(gate: Gate, grants: Grant[], block: bigint): Promise<Allowance[]> {
  if (grants.length === 0) return []
  const queries = grants.map((grant) => allowanceQuery(grant, gate.wallet))
  // A node may have pruned that state. The reconciler then finds such a draw by its events.
  const answers = await readAll(viewAt(gate.rpc, block), queries).catch(() => [])
  return answers.length === 0
    ? []
    : grants.flatMap((grant, index) => allowanceFrom(grant, answers[index]) ?? [])
}
