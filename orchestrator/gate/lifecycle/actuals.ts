import type { Address } from 'viem'
import { max, sum } from '../../base/index.ts'
import { frameSchema, type Receipt, readCallTree } from '../../chain/index.ts'
import { loggedLoss, sentOf, shareOut, walletTransfers } from '../../effects/index.ts'
import type { Actuals } from '../../ledger/index.ts'
import {
  type Allowance,
  type Charge,
  ETHER,
  ignoreRefusal,
  type Plan,
  underOwnRules,
} from '../../model/index.ts'
import { isGrantable } from '../../policy/index.ts'
import type { Transfer } from '../../protocols/index.ts'
import { readAllowancesAt, readOverwritten } from '../check/index.ts'
import { findPolicy, type Gate } from '../wallet/index.ts'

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
    .filter((token) => policy?.names.tokens.has(token) && !policy.names.tokens.get(token)?.debtOf)
  const actuals: Actuals = {
    outflows: [],
    gains: [],
    paid: [],
    transfers,
    overwritten,
    leftOver,
    isGrantable: (token, amount) => policy !== undefined && isGrantable(policy.limits, token, amount),
  }
  for (const token of new Set<Address>([...claimed, ...listed])) {
    const { to: otherwise = plan.order.call.to, rules = plan.claim.rules } =
      plan.claim.outflows.find((charge) => charge.token === token) ?? {}
    actuals.paid.push(...paidOut(transfers, token, wallet, rules))
    const logged = loggedLoss(transfers, token, wallet)
    const amount = max(0n, logged) + (plan.unlogged.find((one) => one.token === token)?.amount ?? 0n)

    if (amount > 0n)
      actuals.outflows.push(
        ...shareOut({ token, amount, rules }, sentOf(transfers, token, wallet), otherwise),
      )
    else if (logged < 0n) actuals.gains.push({ token, amount: -logged })
  }
  if (!plan.claim.parts) return actuals
  const byCall = (charges: Charge[]): Charge[] => charges.flatMap((one) => underOwnRules([plan.claim], one))
  return { ...actuals, outflows: byCall(actuals.outflows), paid: byCall(actuals.paid) }
}

/** A refund counts only if the landed transaction's own trace shows it. */
async function readMoves({ rpc, wallet }: Gate, plan: Plan, receipt: Receipt): Promise<Transfer[]> {
  const paid = plan.calls.map(({ to, value }) => ({ asset: ETHER, from: wallet, to, amount: value }))
  if (!plan.getsEther) return paid
  return rpc
    .request('debug_traceTransaction', [receipt.hash, { tracer: 'callTracer' }], frameSchema, {
      alone: true,
      isOptional: true,
    })
    .then((root) => readCallTree(root).moves)
    .catch((error) => ignoreRefusal(error) ?? paid)
}

/** A call that draws may take more or less than it did in the trace, and a bundle's claim holds only the most that can be left. */
function readLeftOver(gate: Gate, { calls, claim }: Plan, receipt: Receipt): Promise<Allowance[]> {
  const transfers = walletTransfers(gate.wallet, { moves: [], logs: receipt.logs })
  const unsure = claim.approvals.filter(({ grant, before, after }) => {
    const sent = sum(sentOf(transfers, grant.token, gate.wallet).map(({ amount }) => amount))
    return calls.length > 1 || (sent > 0n && sent !== before - after)
  })
  return readAllowancesAt(
    gate,
    unsure.map(({ grant }) => grant),
    receipt.blockNumber,
  )
}

/** What each recipient was paid of a token, less what came back from that same recipient. */
function paidOut(transfers: readonly Transfer[], token: Address, wallet: Address, rules: string[]): Charge[] {
  const recipients = new Set(sentOf(transfers, token, wallet).map(({ to }) => to))
  return [...recipients]
    .map((to) => ({
      token,
      to,
      rules,
      amount: loggedLoss(
        transfers.filter((one) => [one.from, one.to].includes(to)),
        token,
        wallet,
      ),
    }))
    .filter(({ amount }) => amount > 0n)
}
