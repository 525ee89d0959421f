import { type Address, pad } from 'viem'
import { min, sum } from '../../base/index.ts'
import { ifServed, type Receipt, readGrants, readTransaction, scanLogs, viewAt } from '../../chain/index.ts'
import { type Db, findStepByTransaction, readAllowance } from '../../ledger/index.ts'
import {
  type Allowance,
  type AllowanceChange,
  type Claim,
  type Grant,
  grantKey,
  isConsumed,
  type Plan,
} from '../../model/index.ts'
import { GRANT_TOPICS, TRANSFER_TOPICS, transfersIn } from '../../protocols/index.ts'
import type { Gate } from '../wallet/index.ts'

/** Some grants at the end of a block; none if the node has pruned it. The reconciler then finds a draw by its events. */
export async function readAllowancesAt(gate: Gate, grants: Grant[], block: bigint): Promise<Allowance[]> {
  const found = await ifServed(readGrants(viewAt(gate.rpc, block), grants, gate.wallet))
  return found?.filter((allowance) => allowance !== undefined) ?? []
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
async function takenAhead({ rpc, ledger, wallet }: Gate, token: Address, receipt: Receipt): Promise<bigint> {
  if (receipt.transactionIndex === 0) return 0n
  const range = { fromBlock: receipt.blockNumber, toBlock: receipt.blockNumber }
  const topics = [[TRANSFER_TOPICS.transfer, GRANT_TOPICS.approval], pad(wallet)]
  let taken = 0n
  for await (const { logs } of scanLogs(rpc, { address: [token], topics, ...range })) {
    for (const log of logs) {
      if (log.transactionHash === receipt.hash) return taken
      const amount = sum(transfersIn(log).map((transfer) => transfer.amount))
      if (amount === 0n || (await ledger.read((db) => findStepByTransaction(db, log.transactionHash))))
        continue
      if ((await readTransaction(rpc, log.transactionHash))?.from !== wallet) taken += amount
    }
  }
  return taken
}

/**
 * Claims as the budgets see them. An allowance is all new if its spender drew ahead of the last replacement,
 * or if it is from before Interlock and is made to last longer.
 */
export async function distrustRacers(
  db: Db,
  plans: readonly Plan[],
  claims: readonly Claim[],
): Promise<Claim[]> {
  async function isAllNew(plan: Plan | undefined, change: AllowanceChange): Promise<boolean> {
    if (!plan || change.before === 0n || change.after === 0n || isConsumed(plan, change)) return false
    const { raced = false, rules } = await readAllowance(db, change.grant)
    const isRenewed = plan.effects.some(
      (one) =>
        one.kind === 'approve' &&
        one.isNew &&
        one.after <= one.before &&
        grantKey(one.grant) === grantKey(change.grant),
    )
    return raced || (isRenewed && rules.length === 0)
  }
  const seen: Claim[] = []
  for (const [index, claim] of claims.entries()) {
    const approvals: AllowanceChange[] = []
    for (const change of claim.approvals)
      approvals.push((await isAllNew(plans[index], change)) ? { ...change, before: 0n } : change)
    seen.push({ ...claim, approvals })
  }
  return seen
}
