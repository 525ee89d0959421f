import { type Address, pad } from 'viem'
import { min, sum } from '../base/math.ts'
import { ifServed } from '../chain/activity.ts'
import { allowanceFrom, allowanceQuery } from '../chain/holdings.ts'
import { scanLogs } from '../chain/logs.ts'
import { readAll, viewAt } from '../chain/reader.ts'
import type { Receipt } from '../chain/receipts.ts'
import { GRANT_TOPICS, TRANSFER_TOPICS, transfersIn } from '../chain/token-events.ts'
import { readTransaction } from '../chain/transactions.ts'
import type { Allowance, Grant } from '../intent/assets.ts'
import type { ApprovalChange, Claim } from '../invariants/claim.ts'
import { readAllowance } from '../store/allowances.ts'
import type { Plan } from '../store/records.ts'
import { findStepByTransaction } from '../store/steps.ts'
import type { Db } from '../store/store.ts'
import type { Gate } from './gate.ts'

// A spender can draw an old allowance between the verdict and the approval that replaces it, and so have both.

/** Whether an approval fell because the step's spender drew on it, rather than being set. No declaration decides that. */
export function isConsumed({ effects }: Plan, { grant, before, after }: ApprovalChange): boolean {
  return (
    after < before && effects.some((effect) => effect.kind === 'send' && effect.asset.address === grant.token)
  )
}

/** Some grants at the end of a block; none if the node has pruned it. The reconciler then finds a draw by its events. */
export async function readAllowancesAt(gate: Gate, grants: Grant[], block: bigint): Promise<Allowance[]> {
  const queries = grants.map((grant) => allowanceQuery(grant, gate.wallet))
  const answers = (await ifServed(readAll(viewAt(gate.rpc, block), queries))) ?? []
  return answers.length === 0
    ? []
    : grants.flatMap((grant, index) => allowanceFrom(grant, answers[index]) ?? [])
}

/** What was left of each allowance that a landed step replaced, at the moment it did. */
export async function readOverwritten(gate: Gate, plan: Plan, receipt: Receipt): Promise<Allowance[]> {
  const changes = plan.claim.approvals.filter((change) => change.before > 0n && !isConsumed(plan, change))
  const block = receipt.blockNumber - 1n
  const atStart =
    block === plan.order.block
      ? changes.map(({ grant, before }) => ({ grant, amount: before }))
      : await readAllowancesAt(
          gate,
          changes.map(({ grant }) => grant),
          block,
        )
  return Promise.all(
    atStart.map(async ({ grant, amount }) => ({
      grant,
      amount: amount - min(amount, await takenAhead(gate, grant.token, receipt)),
    })),
  )
}

/** What others took of a token earlier in a transaction's own block. No getter can show that, so events must. */
async function takenAhead({ rpc, store, wallet }: Gate, token: Address, receipt: Receipt): Promise<bigint> {
  if (receipt.transactionIndex === 0) return 0n
  const range = { fromBlock: receipt.blockNumber, toBlock: receipt.blockNumber }
  const topics = [[TRANSFER_TOPICS.transfer, GRANT_TOPICS.approval], pad(wallet)]
  let taken = 0n
  for await (const { logs } of scanLogs(rpc, { address: [token], topics, ...range })) {
    for (const log of logs) {
      if (log.transactionHash === receipt.hash) return taken
      const amount = sum(transfersIn(log).map((transfer) => transfer.amount))
      if (amount === 0n || (await store.read((db) => findStepByTransaction(db, log.transactionHash))))
        continue
      if ((await readTransaction(rpc, log.transactionHash))?.from !== wallet) taken += amount
    }
  }
  return taken
}

/** Claims as the budgets see them: to a spender that drew ahead of the last approval, the next one is all new. */
export async function distrustRacers(
  db: Db,
  plans: readonly Plan[],
  claims: readonly Claim[],
): Promise<Claim[]> {
  const seen: Claim[] = []
  for (const [index, claim] of claims.entries()) {
    const approvals: ApprovalChange[] = []
    for (const change of claim.approvals) {
      const plan = plans[index]
      const isReplaced = plan && change.before > 0n && change.after > 0n && !isConsumed(plan, change)
      approvals.push(
        isReplaced && (await readAllowance(db, change.grant)).raced ? { ...change, before: 0n } : change,
      )
    }
    seen.push({ ...claim, approvals })
  }
  return seen
}
