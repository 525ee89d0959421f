import { max, min, within } from '../../base/index.ts'
import type { Granting, Log, LogPage } from '../../chain/index.ts'
import { type Past, recordSearch, type Search } from '../../ledger/index.ts'
import { PERMIT2 } from '../../model/index.ts'
import { grantEvents } from '../../protocols/index.ts'
import type { Gate } from '../wallet/index.ts'
import { scanRecent } from './recent-grants.ts'
import { contractsOf, type Job, owedBy, type Scan, searchFor, TASK } from './search.ts'
import { firstPage, pastUnknown, planPast, stepThrough } from './wallet-past.ts'

/** How many log queries a verdict or the watcher may spend, as a cross-check, on blocks that the ledger already explains. */
export const FEW_PAGES = 2

/** How long an action that may need no search waits for the logs of the whole chain. */
const GLANCE_MS = 2_000

/** The blocks, ends included, whose grants on these contracts are all known. */
export type Coverage = Pick<Search, 'from' | 'to' | 'contracts'>

/** Finds the wallet's grants, and marks them to be read live. It refuses a past that the node cannot show. */
export async function scanAllowances(gate: Gate, scan: Scan): Promise<Coverage> {
  const job = { ...scan, gate, deadline: Date.now() + scan.budgetMs }
  const search = await scanRecent(job)
  const { from, to, contracts } = search
  if (owedBy(search, scan.names).length === 0) return { from: 0n, to, contracts }
  if (gate.settings.scanFromBlock !== undefined) return { from, to, contracts }
  const unread = await searchPast(job, search)
  return { from: 0n, to: unread === undefined ? to : unread - 1n, contracts }
}

/** Works through the blocks before a search's start. Gives the first one that may still hide a grant, if any. */
async function searchPast(job: Job, search: Search): Promise<bigint | undefined> {
  const { gate, names, budgetMs, deadline } = job
  const toBlock = job.head.number
  const contracts = owedBy(search, names)
  const saved = String(search.owed?.contracts) === String(contracts) ? search.owed?.past : undefined
  // With no time budget, the past is tried only once. An action that needs it asks again with a budget.
  if (saved && budgetMs === 0) return 0n
  const last = search.from - 1n
  const save = (past: Past, logs: readonly Log[]): Promise<bigint | undefined> =>
    gate.ledger.write(async (tx) => {
      const current = await searchFor(tx, job)
      // Another process may have finished the search meanwhile, or started it again.
      const isDone = owedBy(current, names).length === 0
      if (isDone || current.from !== search.from) {
        await recordSearch(tx, gate.wallet, logs)
        return isDone ? undefined : 0n
      }
      const [first] = past.stretches
      const whole = [...new Set([...(current.whole ?? []), ...(first ? [] : contracts)])]
      await recordSearch(tx, gate.wallet, logs, { ...current, whole, owed: first && { contracts, past } })
      return first && min(first.fromBlock, last)
    })

  const events = grantEvents(names, contracts)
  const firstPageOf = (fromBlock: bigint, toBlock: bigint): Promise<LogPage | undefined> =>
    firstPage(gate.rpc, { ...events, fromBlock, toBlock })
  const asking = firstPageOf(0n, last)
  const page = await (budgetMs === 0 ? within(GLANCE_MS, asking, () => undefined) : asking)
  if (page?.toBlock === last) return save({ stretches: [], isOwn: false }, page.logs)
  // Permit2's events speak of every token.
  const tokens = contractsOf(names)
    .filter((address) => address !== PERMIT2 && (contracts.includes(address) || contracts.includes(PERMIT2)))
    .map((address): Granting => names.tokens.get(address) ?? { address, standard: 'erc20' })
  let past = await planPast(gate, tokens, max(toBlock, last))
  if (budgetMs === 0 || past.stretches.length === 0) return save(past, [])

  // A node that has dropped its oldest logs may still serve those that matter.
  const sample = page ?? (await firstPageOf(past.stretches[0]?.fromBlock ?? 0n, max(toBlock, last)))
  if (!sample) throw pastUnknown('the node does not serve its logs, or has dropped them')
  const pastSearch = { gate, events, tokens, last, span: sample.toBlock - sample.fromBlock + 1n }
  if (saved && (saved.isOwn || !past.isOwn)) past = saved
  for (;;) {
    const step = await stepThrough(pastSearch, past)
    past = step.past
    const unread = await save(past, step.logs)
    gate.onProgress?.({ task: TASK, done: unread ?? search.from, total: search.from })
    if (unread === undefined || past.stretches.length === 0 || Date.now() >= deadline) return unread
  }
}
