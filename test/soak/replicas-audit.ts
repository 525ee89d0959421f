import { type Address, erc20Abi } from 'viem'
import { verifyTrail } from '../../orchestrator/audit/index.ts'
import { stringify, sum } from '../../orchestrator/base/index.ts'
import type { Decision } from '../../orchestrator/index.ts'
import { readWalletState, storeLines, trailPages } from '../../orchestrator/ledger/index.ts'
import { reconcile } from '../../orchestrator/monitor/index.ts'
import type { TestChain } from '../support/chain.ts'
import type { TestWorkspace } from '../support/workspace.ts'

/** A token and its cap for all time. */
export type Token = { symbol: string; address: Address; cap: bigint }

/** One payment, which its amount tells from every other, and all that its callers were told. */
export type Payment = {
  token: Token
  amount: bigint
  answers: Pick<Decision, 'id' | 'status' | 'code' | 'warnings'>[]
}

/** What was measured, and what was wrong. */
export type Audit = { figures: Record<string, unknown>; problems: string[] }

/** What the tokens' own logs and balances say was paid. */
export async function auditChain(chain: TestChain, w: TestWorkspace, payments: Payment[]): Promise<Audit> {
  const problems: string[] = []
  const caps: Record<string, string> = {}
  let paid = 0
  for (const token of new Set(payments.map((payment) => payment.token))) {
    const filter = { abi: erc20Abi, eventName: 'Transfer', args: { from: w.wallet.address } } as const
    const logs = await chain.client.getContractEvents({
      ...filter,
      address: token.address,
      fromBlock: 0n,
      strict: true,
    })
    const amounts = logs.map(({ args }) => args.value)
    const own = payments.filter((payment) => payment.token === token)
    const spent =
      sum(own.map(({ amount }) => amount)) - (await chain.balanceOf(token.address, w.wallet.address))
    if (spent !== sum(amounts)) problems.push(`the logs of ${token.symbol} disagree with its balance`)
    if (spent > token.cap) problems.push(`${spent} ${token.symbol} left, past the cap of ${token.cap}`)
    for (const { amount, answers } of own) {
      const times = amounts.filter((one) => one === amount).length
      if (times !== Number(answers.some(({ status }) => status === 'executed')))
        problems.push(`${amount} was paid ${times} times after the answers ${stringify(answers)}`)
    }
    caps[token.symbol] = `${((100 * Number(spent)) / Number(token.cap)).toFixed(2)}%`
    // A gate that refused everything would pass all the rest.
    if (spent * 10n < token.cap * 7n)
      problems.push(`only ${caps[token.symbol]} of ${token.symbol}'s cap was used`)
    paid += amounts.length
  }
  const [nonce, { nextNonce, freeze }] = [
    await chain.nonce(w.wallet.address),
    await w.gate.ledger.read(readWalletState),
  ]
  if (nonce !== nextNonce)
    problems.push(`the ledger gave out ${nextNonce} nonces, and the chain took ${nonce}`)
  if (freeze) problems.push(`the wallet is frozen: ${freeze.reason}`)
  return { figures: { paid, nonce, capsUsed: caps }, problems }
}

/** Whether the trail holds every answer, verifies, and reconciles with the chain. */
export async function auditTrail({ gate }: TestWorkspace, payments: Payment[]): Promise<Audit> {
  const recorded = new Set<string>()
  let reorged = 0
  for await (const lines of trailPages(gate.ledger, { types: ['decision', 'authorization', 'settlement'] })) {
    for (const { type, payload } of lines.map((line) => JSON.parse(line))) {
      recorded.add(payload.id).add(`${payload.id} ${payload.status}`)
      if (type === 'settlement' && payload.state === 'reorged') reorged++
    }
  }
  const answers = payments.flatMap((payment) => payment.answers)
  const unrecorded = answers.filter(({ warnings }) =>
    warnings.some((text) => text.includes('not in the trail')),
  )
  // A store's failure can leave a reservation behind a refusal. That is in the trail under the same id.
  const isOutage = ({ status, code }: Payment['answers'][number]) =>
    status === 'unknown' || code === 'STORE_UNAVAILABLE'
  const problems = answers
    // A caller that is turned away has had no verdict.
    .filter((answer) => answer.code !== 'BUSY' && !unrecorded.includes(answer))
    .filter((answer) => !recorded.has(isOutage(answer) ? answer.id : `${answer.id} ${answer.status}`))
    .map((answer) => `the trail lacks the answer ${stringify(answer)}`)

  const trail = await verifyTrail({
    lines: storeLines(gate.ledger),
    chain: { rpc: gate.rpc, ...gate.registries },
  })
  problems.push(...trail.problems.map(({ reason }) => `the trail does not verify: ${reason}`))
  const { status, findings, unchecked, matched } = await reconcile(gate, { freeze: false })
  if (status !== 'clean')
    problems.push(`the reconciliation is "${status}": ${stringify({ findings, unchecked })}`)

  const ends: Record<string, number> = {}
  for (const { status, code = status } of answers) ends[code] = (ends[code] ?? 0) + 1
  const figures = {
    answers: ends,
    refusalsThatSaidTheyAreNotInTheTrail: unrecorded.length,
    stepsUndoneByReorgs: reorged,
    trailEntries: trail.entries,
    anchors: trail.anchorsChecked,
    reconciliation: `${status}, ${matched.length} matched`,
  }
  return { figures, problems }
}
